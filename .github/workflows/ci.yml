# SPDX-License-Identifier: BSD-2-Clause
# .ci/run is the whole check and installs what it needs. This file only gives it a Debian machine.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:bookworm
      options: --init # reaps the emulators that tests end
    steps:
      # Without Git the checkout is a plain archive, and the linters list their files with Git.
      - name: Install Git
        run: |
          apt-get update
          apt-get install -y --no-install-recommends git ca-certificates
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # ./run installs Renode with micromamba.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
