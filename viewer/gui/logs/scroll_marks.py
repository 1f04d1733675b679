"""A scroll bar that shows where the errors and the matches are."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollBar

from viewer.gui.logs.listing import SCROLL_MARKS
from viewer.gui.style import theme


class MarkedScrollBar(QScrollBar):
    """Errors are on its left edge and matches on its right, so that colour is not all that tells them apart."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.errors: list[int] = []
        self.matches: list[int] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        step = (self.height() - 3) / SCROLL_MARKS
        with QPainter(self) as painter:
            for marks, left, colour in ((self.errors, 0.0, "bad"), (self.matches, self.width() - 3.0, "accent")):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme().colour(colour))
                painter.drawRects([QRectF(left, round(mark * step), 3, 2) for mark in marks])
