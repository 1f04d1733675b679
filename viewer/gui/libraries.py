"""Loads NumPy, pyqtgraph and all that needs them, after the window has appeared."""

import gc
import threading
from functools import cache

_LOCK = threading.Lock()


def load_libraries() -> None:
    """Call it before importing any of them. Two threads that import one package from different ends can deadlock."""
    with _LOCK:
        _load()


@cache
def _load() -> None:
    import numpy.ma  # noqa: F401 (np.unique would import it on the window's thread)

    import viewer.gui.sharing  # noqa: F401
    from viewer.gui.timeline import preload

    preload()
    gc.freeze()  # Modules live for ever, and looking through them would make each collection a visible pause.
