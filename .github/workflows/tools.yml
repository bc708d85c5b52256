name: tools

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  agentica:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is its base
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Generated files are current
        run: go tool agentica-gen check --format github ./...
      - name: No change breaks a tool
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: go tool agentica-gen diff --format github --base HEAD^ ./...
      - name: Tools are fit for a model
        if: ${{ !cancelled() }}
        run: go tool agentica-gen lint --format github ./...
