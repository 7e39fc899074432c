name: Build, test and package

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  debian:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v7
      - run: installer/quickstart.sh test -DTUNEWRIGHT_WERROR=ON
      - run: installer/quickstart.sh package
      - uses: actions/upload-artifact@v7
        with:
          name: debian
          path: build/release/packages/*.deb
          if-no-files-found: error
      # The other systems have no compiler for Linux devices.
      - uses: actions/upload-artifact@v7
        with:
          name: device-runners
          path: build/release/bin/tunewright-runner-linux-*
          if-no-files-found: error

  macos:
    needs: debian
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v7
      - run: installer/quickstart.sh test
      - uses: actions/download-artifact@v8
        with:
          name: device-runners
          path: build/release/bin
      - run: installer/quickstart.sh package
      - uses: actions/upload-artifact@v7
        with:
          name: macos
          path: build/release/packages/*.dmg
          if-no-files-found: error

  windows:
    needs: debian
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, windows-11-arm]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v7
      - run: installer\quickstart.cmd test
      - uses: actions/download-artifact@v8
        with:
          name: device-runners
          path: build/release/bin
      - run: installer\quickstart.cmd package
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: |
            build/release/packages/*.exe
            build/release/packages/*.zip
          if-no-files-found: error

  msvc-runner:
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v7
      - run: cmake -S . -B build/msvc -DTUNEWRIGHT_RUNNER_ONLY=ON
      - run: cmake --build build/msvc --config Release
      - run: build\msvc\bin\Release\tunewright-runner.exe --version
