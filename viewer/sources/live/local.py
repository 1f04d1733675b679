"""HTCondor on this machine: where its tools and its logs are."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

if sys.platform == "win32":
    NO_WINDOW = subprocess.CREATE_NO_WINDOW
else:
    NO_WINDOW = 0
"""Process flags that keep a console from flashing up over the window."""

_CONFIG_VAL_TIME_LIMIT_S = 10


def find_tool(name: str) -> Path | None:
    """One of HTCondor's programs, from PATH or from where HTCondor is installed."""
    on_path = [Path(folder) for folder in os.get_exec_path()]
    installed = [folder / part for folder in _release_folders() for part in ("bin", "sbin")]
    # Never the current folder, which may be one of logs that a stranger sent. Never a batch file either: cmd.exe
    # would read its arguments as a command line.
    file = f"{name}.exe" if sys.platform == "win32" else name
    for folder in on_path + installed:
        if folder.is_absolute() and (found := shutil.which(str(folder / file))):
            return Path(found)
    return None


def find_log_folder() -> Path | None:
    """The folder in which this machine's daemons keep their logs, if there is one."""
    return next((folder for folder in _possible_log_folders() if os.path.isdir(folder)), None)  # noqa: PTH112


def tool_environment() -> dict[str, str]:
    """The environment for HTCondor's tools, which must not load the libraries of a frozen build."""
    environment = dict(os.environ)
    if getattr(sys, "frozen", False):
        environment.pop("LD_LIBRARY_PATH", None)
        if original := environment.get("LD_LIBRARY_PATH_ORIG"):
            environment["LD_LIBRARY_PATH"] = original
    return environment


def _possible_log_folders() -> Iterator[Path]:
    if configured := _config_value("LOG"):
        yield Path(configured)
    for folder in _release_folders():
        yield folder / "log"
        yield folder / "local" / "log"
    if sys.platform != "win32":
        yield Path("/var/log/condor")
        yield Path("/var/lib/condor/log")


def _config_value(knob: str) -> str | None:
    tool = find_tool("condor_config_val")
    if tool is None:
        return None
    try:
        answer = subprocess.run(
            [tool, knob],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_CONFIG_VAL_TIME_LIMIT_S,
            env=tool_environment(),
            creationflags=NO_WINDOW,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return answer.stdout.decode("mbcs" if sys.platform == "win32" else "utf-8", "replace").strip() or None


def _release_folders() -> list[Path]:
    """Where HTCondor may be installed, the likeliest first."""
    folders = []
    if release := _registry_value("RELEASE_DIR"):
        folders.append(Path(release))
    for config in (os.environ.get("CONDOR_CONFIG"), _registry_value("CONDOR_CONFIG")):
        if config and Path(config).is_absolute():
            beside = Path(config).parent
            # Windows keeps the file at the top of the installation, and a tarball keeps it in etc.
            folders.append(beside.parent if beside.name == "etc" else beside)
    if sys.platform == "win32":
        folders.append(Path(os.environ.get("SYSTEMDRIVE", "C:") + "\\condor"))
    else:
        folders += [Path("/usr"), Path("/usr/local/condor"), Path("/opt/condor")]
    return folders


def _registry_value(name: str) -> str | None:
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            # A 32-bit release of HTCondor writes to another view of the registry.
            for view in (winreg.KEY_WOW64_64KEY, winreg.KEY_WOW64_32KEY):
                try:
                    with winreg.OpenKey(hive, r"Software\Condor", access=winreg.KEY_READ | view) as key:
                        return winreg.ExpandEnvironmentStrings(str(winreg.QueryValueEx(key, name)[0]))
                except OSError:
                    continue
    return None
