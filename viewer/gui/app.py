"""Starts the window."""

import gc
import sys
from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from viewer import __version__
from viewer.gui.errors import ErrorReporter
from viewer.gui.style import icon
from viewer.gui.window import TITLE, MainWindow
from viewer.gui.windows_shell import claim_taskbar_icon
from viewer.resources import resource


def run(paths: Sequence[str], example: bool = False) -> int:
    application = QApplication.instance() or QApplication(sys.argv[:1])
    window = start([*paths, *([str(resource("example"))] if example else [])])
    ErrorReporter(window).install()
    return application.exec()


def start(paths: Sequence[str]) -> MainWindow:
    QApplication.setApplicationName(TITLE)
    QApplication.setApplicationVersion(__version__)
    QApplication.setWindowIcon(icon("app"))
    claim_taskbar_icon()
    # Qt calls into Python many times for one frame, and each call waits for a busy worker to yield: 5 ms by default.
    sys.setswitchinterval(0.0005)
    window = MainWindow()
    _collect_garbage_on_this_thread(window)
    window.show()
    # The window is painted before NumPy and pyqtgraph are loaded.
    QApplication.processEvents()
    window.prepare()
    if paths:
        window.opening.add(paths)
    return window


def _collect_garbage_on_this_thread(window: MainWindow) -> None:
    """Python collects on whichever thread happens to allocate, and a widget that dies on a worker takes Qt down."""
    gc.disable()
    limits = gc.get_threshold()

    def collect() -> None:
        counts = gc.get_count()
        if counts[0] > limits[0]:
            gc.collect(2 if counts[2] > 10 else 1 if counts[1] > 10 else 0)

    timer = QTimer(window, interval=250)
    timer.timeout.connect(collect)
    timer.start()
    # A case is full of cycles and may hold a gigabyte, so one that has been replaced cannot wait its turn.
    for replaced in (window.document.loaded, window.document.closed):
        replaced.connect(lambda: QTimer.singleShot(400, window, gc.collect))
