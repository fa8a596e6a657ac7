# A tag's own run would reach neither the cards nor Pages, which admit only the default branch.
# So it starts matrix.yml there. See ci/README.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  start:
    name: start the matrix
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: write # to enable and start a workflow
    steps:
      - shell: bash
        env:
          GITHUB_TOKEN: ${{ github.token }}
          BRANCH: ${{ github.event.repository.default_branch }}
          TAG: ${{ github.ref_name }}
        run: |
          matrix=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/workflows/matrix.yml
          api() { curl --silent --show-error --fail-with-body --oauth2-bearer "$GITHUB_TOKEN" "$@"; }
          # GitHub disables a workflow that has a schedule in a fork, and after 60 days without activity.
          api --request PUT "$matrix/enable"
          jq -n '{ref: env.BRANCH, inputs: {tag: env.TAG}}' | api --json @- "$matrix/dispatches"
