"""The plain, read-only table that the dialogs share."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QTableWidget, QTableWidgetItem

from viewer.gui.widgets import plain_tip, visible


def make_plain(view: QTableView, name: str) -> None:
    view.setAccessibleName(name)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.verticalHeader().hide()
    view.verticalHeader().setMinimumSectionSize(1)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 8)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)


def table(name: str, headings: list[str], *, stretch: Sequence[int]) -> QTableWidget:
    made = QTableWidget(0, len(headings))
    make_plain(made, name)
    made.setHorizontalHeaderLabels(headings)
    made.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    made.horizontalHeader().setResizeContentsPrecision(100)
    for place in stretch:
        made.horizontalHeader().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
    return made


def fill(view: QTableWidget, rows: Sequence[Sequence[str]], *, widest: int = 300) -> None:
    view.setRowCount(len(rows))
    for number, texts in enumerate(rows):
        for place, text in enumerate(texts):
            item = QTableWidgetItem(visible(text))
            item.setToolTip(plain_tip(text))
            view.setItem(number, place, item)
    for place in range(view.columnCount()):
        if view.horizontalHeader().sectionResizeMode(place) != QHeaderView.ResizeMode.Stretch:
            view.resizeColumnToContents(place)
            view.setColumnWidth(place, min(view.columnWidth(place) + 14, widest))
