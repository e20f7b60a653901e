# Publishes an archive for each system, under the names that `[package.metadata.binstall]` gives. It has not been run yet.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo install --locked --path . --target "$TARGET" --root dist
      - run: cp README.md LICENSE-APACHE LICENSE-MIT dist/bin
      - if: runner.os == 'Windows'
        run: 7z a "percept-$TARGET.zip" ./dist/bin/*
      - if: runner.os != 'Windows'
        run: cd dist/bin && tar czf "../../percept-$TARGET.tar.gz" -- *
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: percept-${{ matrix.target }}.*
          if-no-files-found: error

  publish:
    needs: [test, build]
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: for archive in percept-*; do sha256sum "$archive" >"$archive.sha256"; done
      - run: gh release create "$GITHUB_REF_NAME" percept-* --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
