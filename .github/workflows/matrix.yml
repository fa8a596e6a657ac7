# plan → build and push → validate on cards → gate → Pages and release assets. See ci/README.md.
# No event here may carry a fork's code, since `validate` runs on self-hosted machines.
name: Matrix

on:
  schedule:
    - cron: "17 2 * * *"
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

env:
  IMAGES: ${{ vars.IMAGE_REPOSITORY || format('ghcr.io/{0}', github.repository) }}
  MATRIX: ${{ vars.MATRIX_FILE || 'matrix.yaml' }}
  TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}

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
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Turn the matrix into jobs
        id: jobs
        env:
          RUNNERS: ${{ vars.GPU_RUNNERS }}
        run: ./inv ci-jobs --matrix "$MATRIX" --runners "$RUNNERS"

  build:
    name: build ${{ matrix.name }}
    needs: plan
    runs-on: ${{ vars.BUILD_RUNNER || 'ubuntu-24.04' }}
    # For source builds on a runner of your own. GitHub stops its own after 360.
    timeout-minutes: 1440
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.build) }}
    permissions:
      contents: read
      packages: write # to push the images
    env:
      CELLS: ${{ matrix.cells }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - if: runner.environment == 'github-hosted'
        run: ci/make-room.sh
      - name: Take the last images, which are not built again if their inputs are unchanged
        continue-on-error: true
        env:
          GFXFORGE_REGISTRY_USER: ${{ vars.REGISTRY_USER || github.actor }}
          GFXFORGE_REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: ./inv pull --cell "$CELLS" --from "$IMAGES" --latest
      - name: Build, inspect, rehearse and push
        env:
          GFXFORGE_REGISTRY_USER: ${{ vars.REGISTRY_USER || github.actor }}
          GFXFORGE_REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          status=0
          for cell in $CELLS; do
            ./inv build --cell "$cell" --results out/records &&
              ./inv push --cell "$cell" --to "$IMAGES" --suffix "$TAG" --results out/records || status=1
          done
          exit "$status"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: records-build-${{ strategy.job-index }}-${{ github.run_attempt }}
          path: out/records

  validate:
    # `ci-wait` finds these jobs by name.
    name: validate ${{ matrix.arch }}
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.outputs.on-cards != '' }}
    # A runner takes one job at a time, and a machine has one runner, so no card is ever shared.
    runs-on: [self-hosted, linux, "${{ matrix.arch }}"]
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.validate) }}
    permissions:
      contents: read
      packages: read # to pull the images
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: records-build-*
          path: out/built
      - name: Pull each image by its digest, and validate it
        env:
          CELLS: ${{ matrix.cells }}
          GFXFORGE_REGISTRY_USER: ${{ vars.REGISTRY_USER || github.actor }}
          GFXFORGE_REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          status=0
          for cell in $CELLS; do
            ./inv pull --cell "$cell" --from "$IMAGES" --results out/built &&
              ./inv validate --cell "$cell" --results out/records || status=1
          done
          exit "$status"
      # Also after a timeout: results are saved as they come.
      - if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: records-${{ matrix.arch }}-${{ github.run_attempt }}
          path: out/records

  gate:
    name: gate
    # Not `validate`: the job of a dead runner stays in the queue for a day.
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 340
    permissions:
      contents: read
      actions: read # to see the state of the jobs on cards
    outputs:
      written: ${{ steps.matrix.outcome == 'success' }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Wait for the cards
        if: needs.plan.outputs.on-cards != ''
        continue-on-error: true
        env:
          GITHUB_TOKEN: ${{ github.token }}
          TARGETS: ${{ needs.plan.outputs.on-cards }}
        run: ./inv ci-wait --targets "$TARGETS"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: records-*
          path: out/records
      - name: Fetch the last release's records
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: ./inv fetch --before "$TAG" --results out/baseline
      - name: Write the matrix
        id: matrix
        run: |
          mkdir -p out/records
          ./inv matrix --matrix "$MATRIX" --results out/records --results out/baseline --out site
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: site
          path: site
          overwrite: true
      - name: Gate
        run: ./inv gate --matrix "$MATRIX" --results out/records --baseline out/baseline

  # Failures belong in the matrix, so it is published whatever the gate says.
  pages:
    name: pages
    needs: gate
    if: >-
      !cancelled() && needs.gate.outputs.written == 'true' && vars.PAGES != 'off' &&
      (github.ref_type == 'tag' || github.event_name == 'schedule' ||
      github.ref_name == github.event.repository.default_branch)
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    concurrency: pages
    permissions:
      pages: write # to deploy
      id-token: write # to prove where the deployment comes from
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: site
          path: site
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          name: pages-${{ github.run_attempt }}
          path: site
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
        with:
          artifact_name: pages-${{ github.run_attempt }}

  release:
    name: release
    needs: gate
    if: ${{ !cancelled() && needs.gate.outputs.written == 'true' && github.ref_type == 'tag' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    concurrency: release-${{ github.ref_name }}
    permissions:
      contents: write # to make the release and attach its files
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: site
          path: site
      - name: Attach the matrix, as a pre-release if the gate is closed
        env:
          GITHUB_TOKEN: ${{ github.token }}
          CLOSED: ${{ needs.gate.result != 'success' && 'yes' || '' }}
        run: ./inv publish --tag "$TAG" --site site ${CLOSED:+--prerelease}
