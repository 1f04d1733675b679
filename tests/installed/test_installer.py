import os
import subprocess
import winreg
from pathlib import Path

import pytest

from tests.installed.installation import APPS_ENTRY, BUILT, files_in, install, registry_value, run_installer
from viewer import __version__
from viewer.case.casefile import SUFFIX

USER, MACHINE = winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE
SHORTCUT = r"Microsoft\Windows\Start Menu\Programs\Condor Timeline.lnk"
ACCESS_DENIED, IN_USE = 5, 32


def traces(hive):
    """What the installer leaves outside its folder."""
    case_type = registry_value(hive, rf"Software\Classes\{SUFFIX}")
    return {
        "version": registry_value(hive, APPS_ENTRY, "DisplayVersion"),
        "shortcut": Path(os.environ["APPDATA" if hive == USER else "PROGRAMDATA"], SHORTCUT).exists(),
        "folder menu": registry_value(hive, r"Software\Classes\Directory\shell\CondorTimeline"),
        "background menu": registry_value(hive, r"Software\Classes\Directory\Background\shell\CondorTimeline"),
        "case file": case_type and registry_value(hive, rf"Software\Classes\{case_type}\shell\open\command"),
    }


@pytest.mark.parametrize(
    ("options", "hive", "other_hive", "place"),
    [("", USER, MACHINE, r"%LOCALAPPDATA%\Programs"), ("/AllUsers", MACHINE, USER, "%PROGRAMFILES%")],
    ids=["one user", "all users"],
)
def test_it_installs_silently_and_leaves_nothing_behind(options, hive, other_hive, place):
    installed = install(options, hive)
    try:
        assert installed.folder == Path(os.path.expandvars(place), "Condor Timeline")
        assert files_in(installed.folder) == files_in(BUILT) | {"uninstall.exe"}
        assert traces(hive) == {
            "version": __version__,
            "shortcut": True,
            "folder menu": "Open with Condor Timeline",
            "background menu": "Open with Condor Timeline",
            "case file": f'"{installed.window_program}" "%1"',
        }
        assert not any(traces(other_hive).values())
        assert __version__ in installed.run("--version").stdout.decode()
    finally:
        installed.uninstall()
    assert not any(traces(hive).values())
    assert not installed.folder.exists()


def test_an_upgrade_waits_for_the_program_stays_in_place_and_spares_the_users_files(folder):
    installed = install(f"/AllUsers /D={folder}", MACHINE)
    try:
        assert installed.folder == folder
        own = {"notes.txt", "_internal/viewer/mine.txt"}
        for name in own:
            (folder / name).write_text("mine", encoding="ascii")
        (folder / "THIRD-PARTY-LICENSES.txt").write_text("old", encoding="ascii")
        everything = files_in(folder)

        waiting = [installed.console_program, "explain", "-"]
        with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT):
            assert run_installer() == IN_USE
        assert run_installer(f"/D={folder / 'notes.txt' / 'not a folder'}") == ACCESS_DENIED
        assert files_in(folder) == everything

        assert install(hive=MACHINE).folder == folder
        assert files_in(folder) == everything
        assert (folder / "THIRD-PARTY-LICENSES.txt").read_bytes() == (BUILT / "THIRD-PARTY-LICENSES.txt").read_bytes()
        assert not any(traces(USER).values())
    finally:
        installed.uninstall()
    assert files_in(folder) == own
