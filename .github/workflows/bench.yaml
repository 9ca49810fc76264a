# Shared runners are noisy, so these figures show trends and fail nothing.
name: bench
on:
  schedule: [{cron: "17 3 * * 1"}]
  workflow_dispatch:
permissions: {contents: read}
defaults:
  run: {shell: bash}

jobs:
  bench:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: tools/buf/go.mod, cache-dependency-path: "**/go.sum"} # the newest Go that any module needs
      - run: go test -run '^$' -bench . -benchmem -count 6 -p 1 -timeout 40m ./... | tee go-bench.txt
      - run: for setup in dev sync three; do echo "== $setup"; scripts/bench "$setup"; done | tee fleetbus-bench.txt
      - run: sed 's/^/    /' fleetbus-bench.txt >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with: {name: benchmarks, path: "*-bench.txt"}
