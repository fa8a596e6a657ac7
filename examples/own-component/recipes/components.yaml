format: 1
name: saxpy
title: saxpy
needs: [hip]
programs: [saxpy]
checks:
  - name: saxpy
    summary: Our own kernel computes 2x + y.
    runs: quick
    command: [saxpy]
    expect: "^0 of 256 wrong$"
