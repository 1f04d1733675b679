"""Paints a scene. The window, pictures and paper all go through here, so they agree."""

import math
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QPolygonF

from viewer.gui.theme import MONO, SANS, Theme, load_fonts
from viewer.gui.timeline.symbols import paint_badge, paint_shape
from viewer.timeline.ruler import stretches
from viewer.timeline.scene import Area, Badge, Box, Cells, Point, Rect, Scene, Stroke, Style, Symbol, Text

_HATCH_STEP = 6


@cache
def font(style: Style) -> QFont:
    load_fonts()
    made = QFont(MONO if style.mono else SANS)
    made.setPixelSize(style.size)
    made.setWeight(QFont.Weight.DemiBold if style.bold else QFont.Weight.Normal)
    # Without hinting, a text has the same width at every scale and on every device.
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A ligature would turn "file" into something that a search of the PDF does not find.
    made.setFeature(QFont.Tag("liga"), 0)
    return made


@lru_cache(maxsize=4096)
def measure(text: str, style: Style) -> float:
    return QFontMetricsF(font(style)).horizontalAdvance(text)


def paint_scene(painter: QPainter, scene: Scene, theme: Theme, *, vector: bool = False) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    for figure in scene.figures:
        match figure:
            case Box():
                _box(painter, figure, theme)
            case Text():
                painter.setFont(font(figure.style))
                painter.setPen(_colour(theme, figure.ink))
                painter.drawText(QPointF(figure.rect.x, figure.rect.centre[1] + figure.style.size * 0.35), figure.text)
            case Stroke():
                _stroke(painter, figure, theme)
            case Area():
                _fill(painter, figure.points, _colour(theme, figure.fill))
            case Badge():
                paint_badge(painter, QRectF(*figure.rect), figure.number, figure.role, theme)
            case Symbol():
                paint_shape(painter, QRectF(*figure.rect), figure.shape, _colour(theme, figure.ink))
            case Cells():
                (_cells_as_shapes if vector else _cells_as_image)(painter, figure, theme)


@cache
def _colour(theme: Theme, ink: str) -> QColor:
    """An ink is the name of a theme's colour, or a blend of two: "bad/surface/40" is 40 % of the first."""
    if "/" not in ink:
        return theme.colour(ink)
    first, second, percent = ink.split("/")
    one, other, share = theme.colour(first), theme.colour(second), int(percent) / 100
    pairs = ((one.red(), other.red()), (one.green(), other.green()), (one.blue(), other.blue()))
    red, green, blue = (round(a * share + b * (1 - share)) for a, b in pairs)
    return QColor(red, green, blue)


def _pen(colour: QColor, width: float, dashed: bool = False) -> QPen:
    pen = QPen(colour, width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if dashed:
        pen.setDashPattern([3, 2.5])
    return pen


def _box(painter: QPainter, box: Box, theme: Theme) -> None:
    rect = box.rect.grown(-0.5, -0.5) if box.edge and box.rect.width > 1 else box.rect
    if box.fill or box.edge:
        painter.setPen(_pen(_colour(theme, box.edge), 1, box.dashed) if box.edge else Qt.PenStyle.NoPen)
        painter.setBrush(_colour(theme, box.fill) if box.fill else Qt.BrushStyle.NoBrush)
        if box.radius:
            painter.drawRoundedRect(QRectF(*rect), box.radius, box.radius)
        else:
            painter.drawRect(QRectF(*rect))
    if box.hatch:
        painter.setPen(_pen(_colour(theme, f"{box.hatch}/{box.fill or 'surface'}/60"), 1))
        painter.drawLines(_hatching(rect))


def _hatching(rect: Rect) -> list[QLineF]:
    """Real lines: Qt's pattern brushes become bitmaps in SVG and PDF, and ignore the scale."""
    lines = []
    for step in range(1, int((rect.width + rect.height) / _HATCH_STEP) + 1):
        reach = step * _HATCH_STEP
        low, high = max(0, reach - rect.height), min(reach, rect.width)
        lines.append(QLineF(rect.x + low, rect.y + reach - low, rect.x + high, rect.y + reach - high))
    return lines


def _stroke(painter: QPainter, stroke: Stroke, theme: Theme) -> None:
    colour, points = _colour(theme, stroke.ink), stroke.points
    if stroke.arrow:
        (from_x, from_y), (x, y) = points[-2:]
        angle, length = math.atan2(y - from_y, x - from_x), 4 + 2.2 * stroke.width
        barbs = [(x - length * math.cos(angle + turn), y - length * math.sin(angle + turn)) for turn in (-0.45, 0.45)]
        _fill(painter, ((x, y), *barbs), colour)
        points = (*points[:-1], ((barbs[0][0] + barbs[1][0]) / 2, (barbs[0][1] + barbs[1][1]) / 2))
    painter.setPen(_pen(colour, stroke.width, stroke.dashed))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPolyline(QPolygonF([QPointF(*point) for point in points]))


def _fill(painter: QPainter, points: tuple[Point, ...], colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([QPointF(*point) for point in points]))


def _cells_as_image(painter: QPainter, cells: Cells, theme: Theme) -> None:
    colours = np.array([0, *(_colour(theme, ink).rgba() for ink in cells.inks)], np.uint32)
    pixels = np.ascontiguousarray(colours[cells.levels])
    rows, columns = pixels.shape
    image = QImage(pixels.data, columns, rows, columns * 4, QImage.Format.Format_ARGB32_Premultiplied)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawImage(QRectF(*cells.rect), image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _cells_as_shapes(painter: QPainter, cells: Cells, theme: Theme) -> None:
    rows, columns = cells.levels.shape
    width, height = cells.rect.width / columns, cells.rect.height / rows
    for level, ink in enumerate(cells.inks, 1):
        path = QPainterPath()
        for row in range(rows):
            for start, end in stretches(cells.levels[row] == level):
                path.addRect(cells.rect.x + start * width, cells.rect.y + row * height, (end - start) * width, height)
        if not path.isEmpty():
            painter.fillPath(path, _colour(theme, ink))
