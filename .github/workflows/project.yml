# ROCm CI for another project, which calls this with `uses`. See docs/project-ci.md.
name: ROCm CI for a project

on:
  workflow_call:
    inputs:
      targets:
        description: Targets or card names, as a list.
        type: string
        required: true
      build:
        description: The shell commands that build the project. $GPU_TARGETS is the target.
        type: string
        required: true
      inspect:
        description: The file or directory that holds the device code afterwards.
        type: string
        default: build
      test:
        description: The shell commands that test it on a card. Elsewhere they are rehearsed, whatever their exit code.
        type: string
        default: ""
      rehearse:
        description: Shell commands to rehearse in place of `test`. Their exit code counts.
        type: string
        default: ""
      emulate:
        description: Where there is no card, run `test` on the emulator. Its exit code counts.
        type: boolean
        default: false
      suppressions:
        description: A file in the project of the findings that are not to fail the tests.
        type: string
        default: ""
      no-kernels:
        description: The tests need not launch a kernel.
        type: boolean
        default: false
      runners:
        description: The targets that have a self-hosted runner, as a list.
        type: string
        default: ""
      rocm:
        description: ROCm versions, as a list.
        type: string
        default: default
      components:
        description: The components that the image has besides the toolchain, as a list.
        type: string
        default: toolchain
      packages:
        description: Debian packages to add to the image, as a list.
        type: string
        default: ""
      python:
        description: Give the commands a Python virtual environment.
        type: boolean
        default: false
      pytorch:
        description: Requirements to install there from PyTorch's index for the image's ROCm, such as `torch`.
        type: string
        default: ""
      images:
        description: Where gfxforge's images are published. By default, ghcr.io under its repository. `none` builds them.
        type: string
        default: ""
      mirror:
        description: A Debian mirror or snapshot for the images that are built.
        type: string
        default: ""
    secrets:
      token:
        description: For a private gfxforge, a token that may read its contents.
        required: false

permissions: {}

defaults:
  run:
    shell: bash

# Inputs reach the shell as variables, never as part of a script.
env:
  BUILD: ${{ inputs.build }}
  INSPECT: ${{ inputs.inspect }}
  TEST: ${{ inputs.test }}
  REHEARSE: ${{ inputs.rehearse }}
  EMULATE: ${{ inputs.emulate && 'yes' || '' }}
  SUPPRESSIONS: ${{ inputs.suppressions }}
  NO_KERNELS: ${{ inputs.no-kernels && 'yes' || '' }}
  PACKAGES: ${{ inputs.packages }}
  WITH_PYTHON: ${{ inputs.python && 'yes' || '' }}
  PYTORCH: ${{ inputs.pytorch }}
  MIRROR: ${{ inputs.mirror }}

jobs:
  plan:
    name: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      build: ${{ steps.jobs.outputs.build }}
      validate: ${{ steps.jobs.outputs.validate }}
      on-cards: ${{ steps.jobs.outputs.on-cards }}
    steps:
      - &check-out-gfxforge
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          token: ${{ secrets.token || github.token }}
          path: gfxforge
          persist-credentials: false
      - id: jobs
        env:
          TARGETS: ${{ inputs.targets }}
          ROCM: ${{ inputs.rocm }}
          COMPONENTS: ${{ inputs.components }}
          RUNNERS: ${{ inputs.runners }}
        run: gfxforge/inv ci-jobs --arch "$TARGETS" --rocm "$ROCM" --only "toolchain,$COMPONENTS" --runners "$RUNNERS"

  rehearse:
    name: without a GPU, ${{ matrix.name }}
    needs: plan
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.build) }}
    permissions:
      contents: read
    steps:
      - *check-out-gfxforge
      - &check-out-project
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          path: project
          submodules: recursive
          persist-credentials: false
      - if: runner.environment == 'github-hosted'
        run: gfxforge/ci/make-room.sh
      - name: Build, inspect, and rehearse or emulate
        env: &cells
          CELLS: ${{ matrix.cells }}
          IMAGES: ${{ inputs.images || format('ghcr.io/{0}', job.workflow_repository) }}
        run: gfxforge/ci/project.sh project junit
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: junit-${{ matrix.name }}-${{ job.check_run_id }}
          path: junit

  card:
    name: on a card, ${{ matrix.arch }}
    needs: [plan, rehearse]
    # Only events whose code comes from someone who may write to the repository.
    if: >-
      !cancelled() && needs.plan.outputs.on-cards != '' && inputs.test != '' &&
      (contains(fromJSON('["push", "schedule", "workflow_dispatch", "release"]'), github.event_name) ||
      (github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository))
    runs-on: [self-hosted, linux, "${{ matrix.arch }}"]
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.validate) }}
    permissions:
      contents: read
    steps:
      - *check-out-gfxforge
      - *check-out-project
      - name: Build, inspect and test
        env: *cells
        run: rm -rf junit && gfxforge/ci/project.sh project junit --on-card
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: junit-card-${{ matrix.arch }}-${{ job.check_run_id }}
          path: junit
