name: Installers

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  windows:
    runs-on: windows-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: |
          choco install nsis --no-progress --yes
          echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - run: python installer/start.py build windows
      - run: build/windows/HydroFuzzy/HydroFuzzy.exe --self-test build/self-test
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist

  linux:
    # The archive needs a C library at least as new as the one that it was built with.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python installer/start.py build linux
      - run: sudo installer/check-linux.sh
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist
