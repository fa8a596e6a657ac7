format: 1
suppressions:
  - kind: refused-call
    test: Host.Expects*
