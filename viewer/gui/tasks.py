"""The one way to work in the background and get the result back on the window's thread."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from viewer.progress import Cancelled, Progress


class Worker(QObject):
    """Runs one task at a time. A new task cancels the one before it, whose result is never delivered.

    Signals: `progressed(label, share)`, `busy_changed(bool)`.
    """

    progressed = Signal(str, float)
    busy_changed = Signal(bool)
    _arrived = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: Progress | None = None
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def start(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        """Without `failed`, an error is raised again on the window's thread, where the error dialog shows it."""
        if self._running:
            self._running.cancel()
        shown = ("", -1)

        def report(label: str, share: float) -> None:
            nonlocal shown
            if shown != (label, int(share * 200)):
                shown = (label, int(share * 200))
                self.hand_over(progress, lambda: self.progressed.emit(label, share))

        def finish(deliver: Callable[[Any], None], result: Any) -> None:
            self._running = None
            self.busy_changed.emit(False)
            deliver(result)

        def run() -> None:
            try:
                outcome = (done, work(progress))
            except Cancelled:
                return
            except Exception as error:
                outcome = (failed or _raise, error)
            self.hand_over(progress, lambda: finish(*outcome))

        self._running = progress = Progress(report)
        self.busy_changed.emit(True)
        # A daemon, so that a read from a share that never answers cannot keep the program from closing.
        threading.Thread(target=run, name="worker", daemon=True).start()

    def hand_over(self, progress: Progress, call: Callable[[], None]) -> None:
        """From inside a task: run `call` on the window's thread, unless the task is cancelled by then."""
        with suppress(RuntimeError):  # The window has closed.
            self._arrived.emit(progress, call)

    def cancel(self) -> None:
        """Takes effect at once; the thread winds down by itself."""
        if self._running:
            self._running.cancel()
            self._running = None
            self.busy_changed.emit(False)

    def _deliver(self, progress: Progress, call: Callable[[], None]) -> None:
        if progress is self._running:
            call()


def _raise(error: Exception) -> None:
    raise error
