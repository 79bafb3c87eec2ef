name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: python:3.12-bookworm  # Debian, as root, so that .ci/run can install its tools
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # a test updates a board from the first release
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
