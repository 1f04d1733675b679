"""Turn dist/CondorTimeline into a portable zip, an installer and their checksums. Runs on Windows and on Linux."""

import hashlib
import os
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath

from sign import sign

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"
FOLDER = DIST / "CondorTimeline"
VERSION = runpy.run_path(str(ROOT / "viewer" / "__init__.py"))["__version__"]
FOLDER_LIMIT_MB = 160
INSTALLER_LIMIT_MB = 60


def find_makensis():
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    tool = shutil.which("makensis") or shutil.which("makensis", path=usual)
    return tool or sys.exit("The installer needs NSIS 3.08 or newer: winget install NSIS.NSIS")


def check_size(path, limit_mb):
    megabytes = sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file()) / 1e6
    print(f"{path.name}: {megabytes:.1f} MB", flush=True)
    if megabytes >= limit_mb:
        sys.exit(f"{path.name} must stay under {limit_mb} MB.")
    return megabytes


def removal_script(folder):
    """NSIS lines that remove each installed file by name, and each folder only if that leaves it empty."""
    lines = []
    for path in sorted(folder.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(folder))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def make_zip():
    return Path(shutil.make_archive(str(DIST / f"CondorTimeline-{VERSION}-portable"), "zip", DIST, FOLDER.name))


def make_installer(folder_mb):
    installer = DIST / f"CondorTimeline-{VERSION}-setup.exe"
    removal = ROOT / "build" / "remove-files.nsh"
    removal.parent.mkdir(exist_ok=True)
    removal.write_text(removal_script(FOLDER), encoding="utf-8")
    values = {
        "VERSION": VERSION,
        "FILES": FOLDER / "*",
        "SIZE_KB": round(folder_mb * 1e6 / 1024),
        "REMOVE_FILES": removal,
        "ICON": ROOT / "resources" / "icons" / "app.ico",
        "OUTPUT": installer,
        "PYTHON": sys.executable,
    }
    defines = [f"-D{name}={value}" for name, value in values.items()]
    if subprocess.call([find_makensis(), "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defines, HERE / "installer.nsi"]):
        sys.exit("NSIS could not make the installer.")
    sign(installer)
    check_size(installer, INSTALLER_LIMIT_MB)
    return installer


def write_checksums(paths):
    lines = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in paths]
    (DIST / "SHA256SUMS.txt").write_text("".join(lines), encoding="ascii", newline="\n")


def main():
    for old in DIST.glob("CondorTimeline-*"):
        old.unlink()
    for program in FOLDER.glob("*.exe"):
        sign(program)
    folder_mb = check_size(FOLDER, FOLDER_LIMIT_MB)
    with ThreadPoolExecutor() as pool:
        portable = pool.submit(make_zip)
        write_checksums([make_installer(folder_mb), portable.result()])
    print(f"The installer, the portable zip and their checksums are in {DIST}.")


if __name__ == "__main__":
    main()
