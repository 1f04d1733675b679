"""Saying what to install where Qt cannot load. Only the window and the commands that draw come here."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from viewer.commands import CommandError

_APT_LINE = (
    "sudo apt-get install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_X11_LIBRARIES = (
    "libxcb-cursor.so.0",
    "libxcb-icccm.so.4",
    "libxcb-keysyms.so.1",
    "libxcb-shape.so.0",
    "libxkbcommon-x11.so.0",
)


@contextmanager
def explained_import() -> Iterator[None]:
    """Around the first import of viewer.gui."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("PySide6", "shiboken6", "pyqtgraph"):
            raise
        raise CommandError(f"{error.name} is not installed. Run: pip install PySide6-Essentials pyqtgraph") from error
    except ImportError as error:
        if ".so" in str(error) and sys.platform == "linux":
            raise _lacking(str(error).partition(":")[0]) from error
        if "DLL" in str(error):
            raise CommandError(f"Qt could not be loaded ({error}). It needs Windows 10 or later.") from error
        raise


def check_x11_libraries() -> None:
    """Qt loads these only as the window opens, and aborts the process if one is missing."""
    for library in _X11_LIBRARIES if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError as error:
            raise _lacking(library) from error


def _lacking(library: str) -> CommandError:
    return CommandError(f"Qt needs {library}, which this system lacks. On Debian and Ubuntu, run:\n  {_APT_LINE}")
