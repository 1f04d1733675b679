"""Say why a fetch failed, and offer the other ways to get the logs."""

import sys
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from viewer.gui.theme import mono_font
from viewer.sources.live.fetch import Fetched
from viewer.wording import count


class _Offer(QWidget):
    """A line to copy, under the words that introduce it."""

    def __init__(self, introduction: str) -> None:
        super().__init__()
        self.line = QLineEdit(readOnly=True)
        self.line.setAccessibleName(introduction)
        self.line.setFont(mono_font())
        self.copy = QPushButton("Copy", autoDefault=False)
        self.copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.line.text()))
        self.row = QHBoxLayout()
        self.row.addWidget(self.line)
        self.row.addWidget(self.copy)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(QLabel(introduction, wordWrap=True))
        layout.addLayout(self.row)

    def offer(self, text: str | None) -> None:
        self.setVisible(text is not None)
        self.line.setText(text or "")
        self.line.setCursorPosition(0)


class FailureDialog(QDialog):
    """Signal: `share_chosen(str)`, a folder that the user wants opened."""

    share_chosen = Signal(str)

    def __init__(self, results: Sequence[Fetched], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Fetch logs")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 104)
        failed = [result for result in results if result.failure]
        self._failures = [result.failure for result in failed if result.failure]

        if len(results) > 1:
            headline = QLabel(f"Logs are missing from {len(failed)} of {count(len(results), 'host')}")
        else:
            headline = QLabel("Only some of the logs were fetched" if failed[0].files else "No log was fetched")
        font = headline.font()
        font.setBold(True)
        headline.setFont(font)
        self.hosts = QComboBox()
        self.hosts.setAccessibleName("Host")
        self.hosts.addItems([result.host for result in failed])
        self.sentence = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.command = _Offer("Run this on the central manager or on the host itself, then drop the file here:")
        self.share = _Offer("If the host runs Windows, its logs are usually in this folder:")
        if sys.platform == "win32":
            open_share = QPushButton("&Open", autoDefault=False)
            open_share.clicked.connect(lambda: self.share_chosen.emit(self.share.line.text()))
            self.share.row.addWidget(open_share)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)

        layout = QVBoxLayout(self)
        layout.setSpacing(self.fontMetrics().height() * 2 // 3)
        for widget in (headline, self.hosts, self.sentence, self.command, self.share):
            layout.addWidget(widget)
        layout.addStretch()
        layout.addWidget(buttons)
        buttons.setFocus()
        self.hosts.setVisible(len(results) > 1)
        self.hosts.currentIndexChanged.connect(self._show)
        self._show(0)
        self.resize(self.minimumWidth(), layout.heightForWidth(self.minimumWidth()))

    def _show(self, index: int) -> None:
        failure = self._failures[index]
        self.sentence.setText(failure.sentence)
        self.command.offer(failure.command)
        self.share.offer(failure.share)
