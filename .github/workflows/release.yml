# Builds and tries the packages on each platform. For a tag it makes a draft release, which a person
# publishes. Nothing goes to PyPI, npm or crates.io.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs the glibc that it was built with, and Debian 12's is older than the runners'.
          - { runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { runner: macos-15, container: "" }
          - { runner: macos-15-intel, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - if: runner.os == 'macOS'
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/package
      - run: scripts/test-packages
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.runner }}
          path: target/dist/

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      # Each job made the launcher for npm. Only one copy and its own checksum are kept.
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          path: built
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir dist
          for folder in built/*; do cp "$folder"/* dist; done
          if [ ! -f "dist/harness-verify-${GITHUB_REF_NAME#v}.tgz" ]; then
            echo "::error::The tag is not the version in Cargo.toml. Correct one of them."
            exit 1
          fi
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
