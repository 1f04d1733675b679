"""An unexpected error shows a dialog with details to copy, and the window lives on."""

import platform
import sys
import threading
import traceback
from types import TracebackType

from PySide6 import __version__ as qt_version
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QPlainTextEdit, QWidget

from viewer import __version__
from viewer.gui.theme import mono_font
from viewer.gui.widgets import Sheet, button, column, label


class ErrorDialog(Sheet):
    def __init__(self, details: str, parent: QWidget) -> None:
        super().__init__("Unexpected error", parent, 720, 420)
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setAccessibleName("Details of the error")
        self.details.setFont(mono_font())
        self.details.setPlainText(
            f"Condor Timeline {__version__}, Python {platform.python_version()}, PySide {qt_version},"
            f" {platform.system()} {platform.release()}\n\n{details}"
        )
        self.copy_button = button("Copy the details", self._copy)
        self.buttons.addButton(self.copy_button, QDialogButtonBox.ButtonRole.ActionRole)
        heading = label("Condor Timeline ran into a fault of its own", size=1.2, bold=True)
        advice = label(
            "Your logs and notes are unharmed, and you can go on working. If you report it, include the details;"
            " they may hold file names or log text.",
            wrap=True,
        )
        self.setLayout(column(heading, advice, self.details, self.buttons, margins=(16,), spacing=10))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.details.toPlainText())


class ErrorReporter(QObject):
    """Catches what any thread lets slip."""

    _caught = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._seen: set[str] = set()
        # Queued, since the error may have come from another thread or from the middle of painting.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.report
        threading.excepthook = lambda caught: self.report(caught.exc_type, caught.exc_value, caught.exc_traceback)

    def report(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if issubclass(kind, KeyboardInterrupt):
            QApplication.exit(130)
            return
        details = "".join(traceback.format_exception(kind, error, trace))
        if sys.stderr:
            sys.stderr.write(details)
        self._caught.emit(details)

    def _show(self, details: str) -> None:
        # A fault in painting would otherwise come back each time its dialog is closed.
        if details in self._seen:
            return
        self._seen.add(details)
        dialog = self._window.findChild(ErrorDialog)
        if dialog and dialog.isVisible():
            dialog.details.appendPlainText(details)
        else:
            ErrorDialog(details, self._window).show()
