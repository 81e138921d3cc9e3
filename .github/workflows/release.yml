# A tag such as v0.1.0 drafts a release with a binary for each system. A run by hand only builds.
name: release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An old Ubuntu, so that the binaries run with an old glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable install --locked --profile dist --path . --root dist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(dist/bin/mcpgen --version)" = "mcpgen ${GITHUB_REF_NAME#v}"
      - name: Check that it writes the committed bytes, and makes a call
        run: |
          dist/bin/mcpgen generate specs --check
          dist/bin/mcpgen call shop_list_products specs --mock
      - name: Pack
        run: |
          cp LICENSE README.md mcpgen.schema.json dist/bin
          mv dist/bin "mcpgen-$TARGET"
          mkdir archives
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "archives/mcpgen-$TARGET.zip" "mcpgen-$TARGET"
          else
            tar -czf "archives/mcpgen-$TARGET.tar.gz" "mcpgen-$TARGET"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: archives

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum mcpgen-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes mcpgen-* SHA256SUMS
