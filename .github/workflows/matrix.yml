# plan → build and push → validate on cards → gate → moving tags, Pages and release assets. See ci/README.md.
# No event here may carry a fork's code, since `validate` runs on self-hosted machines.
name: Matrix
run-name: Matrix ${{ inputs.tag }}

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      tag:
        description: A tag to build and release. release.yml gives it when one is pushed.
        type: string
        default: ""

permissions: {}

defaults:
  run:
    shell: bash

env:
  IMAGES: ${{ vars.IMAGE_REPOSITORY || format('ghcr.io/{0}', github.repository) }}
  MATRIX: ${{ vars.MATRIX_FILE || 'matrix.yaml' }}
  TAG: ${{ inputs.tag }}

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
      too-large: ${{ steps.jobs.outputs.too-large }}
      expected-to-fail: ${{ steps.jobs.outputs.expected-to-fail }}
      commit: ${{ steps.commit.outputs.sha }}
      # A schedule always runs on the default branch.
      is-main: ${{ github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ inputs.tag && format('refs/tags/{0}', inputs.tag) || github.sha }}
          fetch-depth: 0
          persist-credentials: false
      - name: Admit only code that is on this branch
        id: commit
        run: |
          if ! git merge-base --is-ancestor HEAD "$GITHUB_SHA"; then
            echo "::error::The tag is not on this branch, so its code may not run on the cards. Merge it first."
            exit 1
          fi
          echo "sha=$(git rev-parse HEAD)" >>"$GITHUB_OUTPUT"
      - name: Turn the matrix into jobs
        id: jobs
        env:
          RUNNERS: ${{ vars.GPU_RUNNERS }}
          HOSTED: ${{ !vars.BUILD_RUNNER && (github.event.repository.private && 'private' || 'public') || '' }}
          LARGE: ${{ vars.LARGE_RUNNER }}
        run: ./inv ci-jobs --matrix "$MATRIX" --runners "$RUNNERS" --hosted "$HOSTED" --large-runner "$LARGE"

  build:
    name: build ${{ matrix.name }}
    needs: plan
    runs-on: ${{ matrix.runner || vars.BUILD_RUNNER || 'ubuntu-24.04' }}
    # For source builds on a runner of your own. GitHub stops its own after 360.
    timeout-minutes: 1440
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.build) }}
    permissions:
      contents: read
      packages: write # to push the images
      attestations: write # to store their provenance and SBOM
      id-token: write # to sign those
    env:
      CELLS: ${{ matrix.cells }}
    steps:
      - &check-out
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ needs.plan.outputs.commit }}
          persist-credentials: false
      - if: runner.environment == 'github-hosted'
        run: ci/make-room.sh
      - name: Take the last images, which are not built again if their inputs are unchanged
        continue-on-error: true
        env:
          GFXFORGE_REGISTRY_USER: ${{ vars.REGISTRY_USER || github.actor }}
          GFXFORGE_REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: ./inv pull --cell "$CELLS" --from "$IMAGES" --latest --sdk
      - name: Build, inspect, rehearse, emulate and push
        env:
          EXPECTED_TO_FAIL: ${{ needs.plan.outputs.expected-to-fail }}
          GFXFORGE_REGISTRY_USER: ${{ vars.REGISTRY_USER || github.actor }}
          GFXFORGE_REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: ci/build-cells.sh out/records
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          # A job that is run again replaces its records: the gate would count a mirror's bad minute for ever.
          name: records-build-${{ strategy.job-index }}
          path: out/records
          overwrite: true
      - name: List the packages of each new image
        id: sbom
        if: ${{ !cancelled() && hashFiles('out/records/*.push.*.json') != '' }}
        run: ci/install-tool.sh syft && ./inv ci-sbom --results out/records --out out/sbom
      - if: ${{ !cancelled() && steps.sbom.outputs.subjects != '' }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: sbom-${{ matrix.name }}-${{ github.run_attempt }}
          path: out/sbom
      # GitHub attests for a private repository only on its Enterprise plan.
      - name: Attest the SBOM
        if: ${{ !cancelled() && steps.sbom.outputs.sbom != '' && !github.event.repository.private }}
        uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-checksums: ${{ steps.sbom.outputs.subjects }}
          sbom-path: ${{ steps.sbom.outputs.sbom }}
      # Provenance names this run's commit, which would be false for a tag on an older one.
      - name: Attest the provenance
        if: >-
          !cancelled() && steps.sbom.outputs.subjects != '' && !github.event.repository.private &&
          needs.plan.outputs.commit == github.sha
        uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-checksums: ${{ steps.sbom.outputs.subjects }}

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
      - *check-out
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: records-build-*
          path: out/built
      - name: Pull each image by its digest, and validate it
        env:
          CELLS: ${{ matrix.cells }}
          EXPECTED_TO_FAIL: ${{ needs.plan.outputs.expected-to-fail }}
          GFXFORGE_REGISTRY_USER: ${{ vars.REGISTRY_USER || github.actor }}
          GFXFORGE_REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          status=0
          for cell in $CELLS; do
            ./inv pull --cell "$cell" --from "$IMAGES" --results out/built &&
              ./inv validate --cell "$cell" --results out/records ||
              [[ $? = 1 && " $EXPECTED_TO_FAIL " = *" $cell "* ]] || status=1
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
      actions: read # to see the state of the jobs on cards, and their earlier records
    outputs:
      written: ${{ steps.matrix.outcome == 'success' }}
    steps:
      - *check-out
      - name: Wait for the cards
        if: needs.plan.outputs.on-cards != ''
        continue-on-error: true
        env:
          GITHUB_TOKEN: ${{ github.token }}
          TARGETS: ${{ needs.plan.outputs.on-cards }}
          # A card that another repository's job holds looks like a dead runner. A release waits that out.
          QUEUED: ${{ inputs.tag && '300' || vars.CARD_WAIT || '20' }}
        run: ./inv ci-wait --targets "$TARGETS" --queued "$QUEUED"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: records-*
          path: out/records
      - name: Fetch the last release's records
        id: baseline
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: ./inv fetch --before "$TAG" --results out/baseline
      # For the matrix alone, so that a card's result does not leave it on a night when its runner is off.
      - name: Fetch each card's last night
        if: needs.plan.outputs.on-cards != ''
        continue-on-error: true
        env:
          GITHUB_TOKEN: ${{ github.token }}
          TARGETS: ${{ needs.plan.outputs.on-cards }}
        run: ./inv fetch --nights "$TARGETS" --results out/nights
      - name: Write the matrix
        id: matrix
        run: |
          mkdir -p out/records out/nights results/cards
          ./inv matrix --matrix "$MATRIX" --out site \
            --results out/records --results out/nights --results out/baseline --results results/cards
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: site
          path: site
          overwrite: true
      - name: Gate
        env:
          RELEASE: ${{ steps.baseline.outputs.release }}
          TOO_LARGE: ${{ needs.plan.outputs.too-large }}
        run: ./inv gate --matrix "$MATRIX" --optional "$TOO_LARGE" --results out/records ${RELEASE:+--baseline out/baseline}

  promote:
    name: move the targets' tags
    needs: [plan, gate]
    if: ${{ !cancelled() && needs.gate.result == 'success' && needs.plan.outputs.is-main == 'true' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    concurrency: moving-tags
    permissions:
      contents: read
      packages: write # to move the tags
    steps:
      - *check-out
      - run: ci/make-room.sh
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: records-*
          path: out/records
      - env:
          GFXFORGE_REGISTRY_USER: ${{ vars.REGISTRY_USER || github.actor }}
          GFXFORGE_REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          mkdir -p results/cards
          ./inv promote --matrix "$MATRIX" --to "$IMAGES" --results out/records --results results/cards

  # Failures belong in the matrix, so it is published whatever the gate says.
  pages:
    name: pages
    needs: [plan, gate]
    if: >-
      !cancelled() && needs.gate.outputs.written == 'true' && vars.PAGES != 'off' &&
      needs.plan.outputs.is-main == 'true'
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
      # A workflow's token cannot switch Pages on.
      - name: See whether Pages is switched on
        id: pages
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          code=$(curl --silent --show-error --retry 3 --oauth2-bearer "$GITHUB_TOKEN" --output /dev/null \
            --write-out '%{http_code}' "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/pages")
          echo "code=$code" >>"$GITHUB_OUTPUT"
          [ "$code" != 404 ] ||
            echo "::warning::The matrix is only in the artifact 'site'. Under Settings > Pages, choose GitHub Actions."
      - id: deploy
        if: steps.pages.outputs.code != '404'
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
        with:
          artifact_name: pages-${{ github.run_attempt }}

  release:
    name: release
    needs: [plan, gate]
    if: ${{ !cancelled() && needs.gate.outputs.written == 'true' && inputs.tag != '' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    concurrency: release-${{ inputs.tag }}
    permissions:
      contents: write # to make the release and attach its files
    steps:
      - *check-out
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: site
          path: site
      - name: Attach the matrix, as a pre-release if the gate is closed
        env:
          GITHUB_TOKEN: ${{ github.token }}
          CLOSED: ${{ needs.gate.result != 'success' && 'yes' || '' }}
        run: ./inv publish --tag "$TAG" --site site ${CLOSED:+--prerelease}
