# Checks every pull request against the design's targets, and says what it changes.
# Set the repository variable STARBALANCE_GIT to the address of starbalance's source, and
# STARBALANCE_REV to the commit that you want.
name: balance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/starbalance
          key: starbalance-${{ runner.os }}-${{ vars.STARBALANCE_REV }}

      - name: Install starbalance
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          SOURCE: ${{ vars.STARBALANCE_GIT }}
          REV: ${{ vars.STARBALANCE_REV }}
        run: cargo install starbalance --locked --git "${SOURCE:?set STARBALANCE_GIT}" --rev "${REV:?set STARBALANCE_REV}"

      # The base may fail its own check, or have no scenarios yet.
      - name: Measure the base branch
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git worktree add "$RUNNER_TEMP/base" "$BASE"
          cd "$RUNNER_TEMP/base"
          starbalance check scenarios --rules rules.toml --out "$RUNNER_TEMP/baseline" > /dev/null || true

      - name: Check the balance
        run: |
          baseline=()
          if [ -f "$RUNNER_TEMP/baseline/manifest.json" ]; then baseline=(--baseline "$RUNNER_TEMP/baseline"); fi
          starbalance check scenarios --rules rules.toml --out balance-report "${baseline[@]}"

      - name: Show the summary
        if: always() && hashFiles('balance-report/summary.md') != ''
        run: cat balance-report/summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: balance-report
          path: balance-report
