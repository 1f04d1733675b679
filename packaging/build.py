"""Build the programs, the portable zip and the installer on Windows: python packaging/build.py

Needs a 64-bit Python 3.12 or newer, Visual Studio's C++ build tools and NSIS. On Debian, run .ci/windows instead.
"""

import subprocess
import sys
import sysconfig

import release

VENV = release.ROOT / "build" / "venv"
PYTHON = VENV / "Scripts" / "python.exe"


def run(*command):
    if subprocess.call(command, cwd=release.ROOT) != 0:
        sys.exit(f"Failed: {subprocess.list2cmdline(command)}")


def main():
    if sysconfig.get_platform() != "win-amd64" or sys.version_info < (3, 12):
        sys.exit(__doc__)
    release.find_makensis()
    run(sys.executable, "-m", "venv", VENV)
    # The editable install compiles the scanner. One left by an earlier build would hide a failure to do so.
    for stale in (release.ROOT / "viewer" / "parsing").glob("_kernel*.pyd"):
        stale.unlink()
    run(PYTHON, "-m", "pip", "install", "--editable", ".[dev]", "--requirement", "packaging/requirements.txt")
    run(PYTHON, "-m", "PyInstaller", "--noconfirm", "packaging/condor-timeline.spec")
    release.main()


if __name__ == "__main__":
    main()
