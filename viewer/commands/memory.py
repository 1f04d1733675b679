"""Settings for a process that builds one case and ends. The window, which lives on, keeps the defaults."""

import atexit
import gc
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def prepare_for_one_case() -> None:
    gc.set_threshold(100_000)  # nearly all that a command makes lives until it ends
    atexit.register(gc.freeze)  # and need not be looked through then
    if sys.platform == "linux":
        import ctypes

        # Fresh memory costs more than most of the work done in it, so any thread may use again what another has freed.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            for setting, value in ((_ARENA_MAX, 1), (_MMAP_THRESHOLD, 32 << 20), (_TRIM_THRESHOLD, 1 << 30)):
                mallopt(setting, value)
