name: tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    # Nothing is pinned, so a weekly run finds what a new release of a dependency breaks.
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.x"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/data
          key: benchmarks
      - run: bash .ci/run
        env:
          DRBM_EDU_DATA: ${{ runner.temp }}/data
          CHROMIUM: google-chrome
