name: Release
on:
  workflow_run:
    workflows: [CI]
    types: [completed]
    branches: [main]
concurrency: release
permissions:
  contents: write
  pull-requests: write
  id-token: write
jobs:
  release:
    if: github.event.workflow_run.conclusion == 'success' && github.event.workflow_run.event == 'push'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.workflow_run.head_sha }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci --ignore-scripts
      # Provenance needs each package to name the repository that it is built in.
      - run: npm pkg set --workspaces repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      # With changesets waiting, this opens a pull request that raises the versions. With none, it publishes.
      - uses: changesets/action@v1
        with:
          version: npm run version-packages
          publish: npm run release
          branch: main
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
          NPM_CONFIG_PROVENANCE: "true"
