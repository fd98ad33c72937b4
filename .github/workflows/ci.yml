name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  dev:
    name: ${{ matrix.commands }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container:
      image: debian:12
      # bubblewrap and the Slurm test make namespaces of their own.
      options: --privileged
    strategy:
      fail-fast: false
      matrix:
        commands: [lint alone, lab sanitize, windows, lab package test, from-git]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - env:
          COMMANDS: ${{ matrix.commands }}
        run: |
          git config --global --add safe.directory "$PWD"
          export DOCTOR_ALLOWED_SKIPS=$RUNNER_TEMP/allowed-skips
          cat .ci/allowed-skips .github/allowed-skips >"$DOCTOR_ALLOWED_SKIPS"
          for command in $COMMANDS; do ./dev "$command"; done
      - if: contains(matrix.commands, 'package') && github.ref_type == 'tag'
        run: ./dev package aarch64
      - if: contains(matrix.commands, 'package')
        uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: dev
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
