# Runs .ci/run for each push and pull request, and before a release.
name: Test

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: rust:1.95-bookworm
      # The tests stop servers that are not their children, trace system calls and run a browser.
      options: --init --cap-add SYS_PTRACE --shm-size 1g
    steps:
      - uses: actions/checkout@v6
        with:
          # The upgrade tests build earlier releases from the history.
          fetch-depth: 0
          persist-credentials: false
      - name: Lint and test
        run: |
          git config --global --add safe.directory "$PWD"
          rustup component add clippy rustfmt
          .ci/run
