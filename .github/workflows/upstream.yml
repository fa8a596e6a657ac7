# The libraries' own tests on the emulator, for one cell, shared among eight jobs. See ci/README.md.
name: Upstream tests
run-name: Upstream tests of ${{ inputs.cell }}

on:
  workflow_dispatch:
    inputs:
      cell:
        description: The cell's ID.
        type: string
        default: gfx803-rocm6.4-debian-no-asm
      minutes:
        description: Each job's budget for each library.
        type: string
        default: "30"

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  test:
    name: shard ${{ matrix.shard }}
    runs-on: ${{ vars.BUILD_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    permissions:
      contents: read
    env:
      CELL: ${{ inputs.cell }}
      MINUTES: ${{ inputs.minutes }}
      SHARD: ${{ matrix.shard }}/8
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - if: runner.environment == 'github-hosted'
        run: ci/make-room.sh
      - name: Pull the image, or build it
        run: ./inv build --cell "$CELL" --results out/records
      - name: Run this share of the tests
        run: ./inv emulate --cell "$CELL" --upstream --shard "$SHARD" --budget "$MINUTES" --results out/records
      # Also after a timeout: results are saved as they come.
      - if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: records-shard-${{ matrix.shard }}
          path: out/records
          overwrite: true
