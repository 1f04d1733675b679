"""The window's calls to Windows. Elsewhere they do nothing."""

import ctypes
import sys

_TOKEN_ELEVATION_TYPE = 18
_ELEVATION_FULL = 2
_OWN_PROCESS_TOKEN = -4


def is_elevated() -> bool:
    """True if run as administrator beside an Explorer that is not: Windows then blocks drops, and says nothing.

    With UAC off the elevation type is "default", Explorer has the same rights, and drops work.
    """
    if sys.platform == "win32":
        kind, size = ctypes.c_uint32(), ctypes.c_uint32()
        answered = ctypes.windll.advapi32.GetTokenInformation(
            ctypes.c_void_p(_OWN_PROCESS_TOKEN), _TOKEN_ELEVATION_TYPE, ctypes.byref(kind), 4, ctypes.byref(size)
        )
        return bool(answered) and kind.value == _ELEVATION_FULL
    return False


def claim_taskbar_icon() -> None:
    """Run from source, the window would otherwise be grouped under Python's icon."""
    if sys.platform == "win32" and not getattr(sys, "frozen", False):
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("CondorTimeline")
