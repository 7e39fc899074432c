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
      - uses: actions/checkout@v4
      - run: installer/quickstart.sh test -DTUNEWRIGHT_WERROR=ON
      - run: installer/quickstart.sh package
      - uses: actions/upload-artifact@v4
        with:
          name: debian
          path: build/release/packages/*.deb
          if-no-files-found: error
      # The other systems have no compiler for Linux devices.
      - uses: actions/upload-artifact@v4
        with:
          name: device-runners
          path: build/release/bin/tunewright-runner-linux-*
          if-no-files-found: error

  macos:
    needs: debian
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: installer/quickstart.sh test
      - uses: actions/download-artifact@v4
        with:
          name: device-runners
          path: build/release/bin
      - run: installer/quickstart.sh package
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: build/release/packages/*.dmg
          if-no-files-found: error

  windows:
    needs: debian
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v4
      - run: installer\quickstart.ps1 test
      - uses: actions/download-artifact@v4
        with:
          name: device-runners
          path: build/release/bin
      - run: installer\quickstart.ps1 package
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: |
            build/release/packages/*.exe
            build/release/packages/*.zip
          if-no-files-found: error

  msvc-runner:
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v4
      - run: cmake -S . -B build/msvc -DTUNEWRIGHT_RUNNER_ONLY=ON
      - run: cmake --build build/msvc --config Release
      - run: build\msvc\bin\Release\tunewright-runner.exe --version
