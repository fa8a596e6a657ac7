# Lint, tests and the evidence that needs no GPU. Forks' code runs here, so only on GitHub's own runners.
name: Checks

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    name: lint and tests
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: ci/make-room.sh
      - run: bash .ci/run

  evidence:
    name: evidence for ${{ matrix.arch }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        # The oldest target, one with hipBLASLt, and one with 32-wide waves.
        arch: [gfx803, gfx90a, gfx1030]
    permissions:
      contents: read
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: ci/make-room.sh
      - name: Build, inspect and rehearse
        run: ./inv build --arch "$ARCH" --results out/records
      - name: Compare with the shipped records
        if: ${{ !cancelled() }}
        run: ./inv gate --arch "$ARCH" --require rehearsed --results out/records --baseline results
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: records-${{ matrix.arch }}-${{ github.run_attempt }}
          path: out/records
