name: Test, build and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # run.py installs the libraries that Qt needs only when it runs as root.
      - run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 \
            libxkbcommon-x11-0
      - run: .ci/run

  windows:
    runs-on: windows-2025
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: choco install nsis --no-progress --yes
      - name: Test
        run: python run.py test -q
      - name: Build, and sign a release if there is a certificate
        env:
          PFX: ${{ github.ref_type == 'tag' && secrets.SIGN_CERTIFICATE_BASE64 || '' }}
          SIGN_PASSWORD: ${{ github.ref_type == 'tag' && secrets.SIGN_PASSWORD || '' }}
          SIGN_TIMESTAMP: ${{ vars.SIGN_TIMESTAMP }}
        run: |
          if ($env:PFX) {
            $env:SIGN_CERTIFICATE = Join-Path $env:RUNNER_TEMP certificate.pfx
            [IO.File]::WriteAllBytes($env:SIGN_CERTIFICATE, [Convert]::FromBase64String($env:PFX))
          }
          python packaging/build.py
      - name: Install, use and uninstall
        env:
          CONDOR_TIMELINE_CHECK_INSTALLER: "1"
        run: build/venv/Scripts/python -m pytest -v tests/installed
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          if-no-files-found: error
          path: |
            dist/CondorTimeline-*
            dist/SHA256SUMS.txt

  release:
    if: github.ref_type == 'tag'
    needs: [linux, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - name: Attach the downloads to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.ref_name }}
        run: |
          [ -f "CondorTimeline-${TAG#v}-setup.exe" ] || { echo "$TAG is not the version in viewer/__init__.py."; exit 1; }
          sha256sum --check SHA256SUMS.txt
          gh release view "$TAG" >/dev/null 2>&1 || gh release create "$TAG" --verify-tag --generate-notes
          gh release upload "$TAG" CondorTimeline-* SHA256SUMS.txt --clobber
