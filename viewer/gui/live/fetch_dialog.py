"""Ask which hosts to fetch logs from."""

from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from viewer.sources.live.fetch import TIME_LIMIT_S

_TICKED_AT_FIRST = 10
"""Of a large pool no host is ticked, so that pressing Enter does not set off hundreds of fetches."""


class FetchRequest(NamedTuple):
    hosts: tuple[str, ...]
    folder: Path
    logs: tuple[str, ...] | None = None
    pool: str | None = None
    time_limit_s: float = TIME_LIMIT_S


def default_folder() -> Path:
    return user_data_path("CondorTimeline", appauthor=False) / "fetched"


class FetchDialog(QDialog):
    def __init__(self, offered: FetchRequest, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Fetch logs")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 80)
        self._logs = offered.logs

        self.known = QListWidget()
        ticked = len(offered.hosts) <= _TICKED_AT_FIRST
        for host in offered.hosts:
            QListWidgetItem(host, self.known).setCheckState(
                Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
            )
        self.known.setMaximumHeight(self.fontMetrics().height() * min(4 + len(offered.hosts), 14))
        self.others = QLineEdit(placeholderText="Names, with spaces or commas between them")
        self.pool = QLineEdit(offered.pool or "", placeholderText="This machine's pool")
        self.time_limit = QSpinBox(minimum=5, maximum=3600, suffix=" s for each host", value=int(offered.time_limit_s))
        self.folder = QLineEdit(str(offered.folder))
        browse = QPushButton("&Browse…", autoDefault=False)
        browse.clicked.connect(self._browse)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.fetch = buttons.addButton("&Fetch", QDialogButtonBox.ButtonRole.AcceptRole)
        self.fetch.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        folder_row = QHBoxLayout()
        folder_row.addWidget(self.folder)
        folder_row.addWidget(browse)
        form = QFormLayout()
        form.addRow("&Hosts in this case:", self.known)
        form.setRowVisible(self.known, bool(offered.hosts))
        form.addRow("&Other hosts:" if offered.hosts else "H&osts:", self.others)
        form.addRow("Central &manager:", self.pool)
        form.addRow("&Time limit:", self.time_limit)
        form.addRow("Save in:", folder_row)
        layout = QVBoxLayout(self)
        what = "condor_fetchlog gets each host's logs, rotated parts included. You need the ADMINISTRATOR right there."
        layout.addWidget(QLabel(what, wordWrap=True))
        layout.addLayout(form)
        layout.addWidget(buttons)

        self.known.itemChanged.connect(self._check)
        self.others.textChanged.connect(self._check)
        self.folder.textChanged.connect(self._check)
        self._check()

    def request(self) -> FetchRequest:
        items = (self.known.item(row) for row in range(self.known.count()))
        hosts = [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]
        hosts += self.others.text().replace(",", " ").split()
        folder = Path(self.folder.text().strip())
        return FetchRequest(tuple(hosts), folder, self._logs, self.pool.text().strip() or None, self.time_limit.value())

    def _check(self) -> None:
        self.fetch.setEnabled(bool(self.request().hosts and self.folder.text().strip()))

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Save fetched logs in", self.folder.text()):
            self.folder.setText(str(Path(chosen)))
