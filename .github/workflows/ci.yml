name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Fetch the published files that the tests read
        run: envs/run python tests/fetch_published.py "$RUNNER_TEMP/published"
      - run: NEIGHBORWOOD_DATA="$RUNNER_TEMP/published" .ci/run
