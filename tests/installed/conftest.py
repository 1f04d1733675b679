"""Checks of the built installer and of the program that it installs. They remove any installed copy."""

import os

import pytest

# They run only on request: .ci/windows and the release workflow set this.
if os.environ.get("CONDOR_TIMELINE_CHECK_INSTALLER"):
    from tests.installed.desktop import Window
    from tests.installed.installation import install, remove_installed_copies
else:
    collect_ignore_glob = ["*.py"]


@pytest.fixture(scope="session", autouse=True)
def clean_machine():
    remove_installed_copies()


@pytest.fixture(scope="module")
def installed():
    installation = install()
    yield installation
    installation.uninstall()


@pytest.fixture
def folder(tmp_path):
    """With a name that no single Windows code page can hold."""
    path = tmp_path / "Łódź logs (журнал) 日志"
    path.mkdir()
    return path


@pytest.fixture
def open_window(installed, tmp_path):
    windows = []

    def start(*arguments, command=None):
        windows.append(Window(command or [installed.window_program, *arguments], settings=tmp_path / "settings"))
        return windows[-1]

    yield start
    for window in windows:
        window.process.kill()
        window.process.wait()
