"""The numbered markers of a job's timeline, their captions, and the arrows from cause to effect."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from viewer.timeline.axis import Frame
from viewer.timeline.bars import Lane, lane_of
from viewer.timeline.display import TimeDisplay
from viewer.timeline.job_plan import JobPlan
from viewer.timeline.lanes import ELSEWHERE, Lanes, Row
from viewer.timeline.lettering import Labels
from viewer.timeline.markers import Marker
from viewer.timeline.scene import SMALL, SMALL_BOLD, Badge, Box, Point, Rect, Spot, Stroke

if TYPE_CHECKING:
    from viewer.case import Line

_SIZE = 19
_INKS = {"cause": "bad", "consequence": "warning", "ok": "good", "note": "accent"}
_LONGEST_TIP = 400


def line_tip(line: Line, display: TimeDisplay) -> str:
    message = line.message.strip()
    message = message if len(message) <= _LONGEST_TIP else f"{message[:_LONGEST_TIP]}…"
    return f"{display.clock(line.time)}  {line.log.label}, written {line.written}\n{message}"


class Badges:
    def __init__(self, labels: Labels, plan: JobPlan, lanes: Lanes, frame: Frame, display: TimeDisplay) -> None:
        self.labels, self.scene = labels, labels.scene
        self.plan, self.lanes, self.frame, self.display = plan, lanes, frame, display
        self.placed: list[tuple[Marker, Rect, Row]] = []

    def draw_markers(self) -> None:
        by_row: dict[Row, list[tuple[float, Marker]]] = {}
        for marker in self.plan.markers:
            x = self.frame.x(self.plan.place(marker.line))
            row = self.lanes.rows.get(self._lane(marker)) or self.lanes.rows.get(ELSEWHERE)
            if row and self.frame.shows(x):
                by_row.setdefault(row, []).append((x, marker))
        for row, found in by_row.items():
            found.sort(key=lambda each: (each[0], each[1].number))
            found = found[: int((self.frame.right - self.frame.left) // (_SIZE + 1))]
            for x, (_, marker) in zip(self._fan_out([x for x, _ in found]), found, strict=True):
                self._badge(marker, Rect.around(x, row.middle, _SIZE), row)

    def draw_arrows(self, position: int) -> None:
        detail, drawn = self.plan.detail(position), list[float]()
        for link in self.plan.arrows(position):
            ends = [self._end(line, detail.lane_of(line)) for line in (link.cause, link.effect)]
            if ends[0] is None or ends[1] is None or ends[0][0][1] == ends[1][0][1]:
                continue
            (start, start_gap), (end, end_gap) = ends[0], ends[1]
            # A handshake is many messages; one arrow tells it as well.
            if end[0] < start[0] - 0.01 or (not link.failure and any(abs(x - start[0]) < 36 for x in drawn)):
                continue
            drawn += [start[0], end[0]]
            self._arrow(_towards(start, end, start_gap), _towards(end, start, end_gap), link.failure)

    def draw_captions(self, roles: tuple[str, ...], bars: list[Rect]) -> None:
        """Beside or above each marker where there is room. Only a cause may cover a bar, or be cut short."""
        focus = self.plan.focus
        chosen = [each for each in self.placed if each[0].role in roles]
        chosen.sort(key=lambda each: not each[0].attempt or self.plan.position(each[0].attempt) != focus)
        for marker, badge, row in chosen:
            words = "exited with status 0" if marker.role == "ok" else marker.caption
            tries = [(bars, 1.0), ([], 1.0), ([], 0.4)] if marker.role == "cause" else [(bars, 1.0)]
            for obstacles, least in tries:
                if self._caption(words, marker.role, badge, row, obstacles, least):
                    break

    def _lane(self, marker: Marker) -> Lane:
        if marker.attempt is None:
            return lane_of(marker.line.log)
        return self.plan.detail(self.plan.position(marker.attempt)).lane_of(marker.line)

    def _fan_out(self, xs: list[float]) -> list[float]:
        step, edge = _SIZE + 1, self.frame.left + _SIZE / 2 - 4
        for index, x in enumerate(xs):
            xs[index] = max(x, edge)
            edge = xs[index] + step
        edge = self.scene.width - _SIZE / 2 - 1
        for index in reversed(range(len(xs))):
            xs[index] = min(xs[index], edge)
            edge = xs[index] - step
        return xs

    def _badge(self, marker: Marker, rect: Rect, row: Row) -> None:
        self.scene.front.append(Badge(rect, marker.number, marker.role))
        self.scene.keys.add(f"role:{marker.role}")
        self.labels.reserve(rect)
        self.placed.append((marker, rect, row))

        def tip() -> str:
            return f"{marker.number}. {marker.caption}\n{line_tip(marker.line, self.display)}"

        self.scene.spots.append(Spot(rect, tip, marker.line, marker.attempt.index if marker.attempt else None))

    def _end(self, line: Line, lane: Lane) -> tuple[Point, float] | None:
        """Where an arrow meets a line, and how far short of that it stops."""
        for marker, rect, _ in self.placed:
            if marker.line == line:
                return rect.centre, _SIZE / 2 + 1.5
        x, row = self.frame.x(self.plan.place(line)), self.lanes.rows.get(lane)
        return ((x, row.middle), row.bar / 2) if row and self.frame.shows(x) else None

    def _arrow(self, start: Point, end: Point, failure: bool) -> None:
        ink, width = ("bad", 1.6) if failure else ("muted", 1.0)
        self.scene.back.append(Stroke((start, end), ink, width, dashed=not failure, arrow=True))
        self.scene.keys.add("failure" if failure else "message")
        pieces = 1 if abs(end[0] - start[0]) < 6 else max(int(abs(end[1] - start[1]) // 10), 1)
        across, down = (end[0] - start[0]) / pieces, (end[1] - start[1]) / pieces
        for piece in range(pieces):
            x, y = start[0] + across * piece, start[1] + down * piece
            self.labels.reserve(Rect(min(x, x + across) - 1, min(y, y + down), abs(across) + 2, abs(down)))

    def _caption(self, words: str, role: str, badge: Rect, row: Row, obstacles: list[Rect], least: float) -> bool:
        lettering, frame = self.labels.lettering, self.frame
        style = SMALL_BOLD if role in ("cause", "ok") else SMALL
        shown = lettering.shown(words)
        full = lettering.measure(shown, style)
        pad = 5 if role == "cause" else 0
        x = badge.centre[0]
        above = badge.y - style.height / 2 - 1
        # Each place: the height of the text, and the points that it may start at or end at.
        places = [(row.middle, badge.right + 5, badge.x - 5)]
        if above - style.height / 2 >= row.top - 3:
            places.append((above, badge.x, badge.right))
        for middle, start, end in places:
            strip = Rect(frame.left, middle - style.height / 2, self.scene.width - 4 - frame.left, style.height)
            for left, right in self.labels.free_stretches(strip, obstacles):
                if left <= start and right - start >= full * least + 2 * pad:
                    text = lettering.text(
                        lettering.elide(shown, style, right - start - 2 * pad), style, "", start + pad, middle
                    )
                elif right >= end and end - left >= full * least + 2 * pad:
                    text = lettering.text(
                        lettering.elide(shown, style, end - left - 2 * pad), style, "", end - pad, middle, 1
                    )
                elif middle == above and left <= x <= right and right - left >= full + 2 * pad:
                    text = lettering.text(
                        shown, style, "", min(max(x - full / 2, left + pad), right - full - pad), middle
                    )
                else:
                    continue
                if pad and not obstacles:
                    self.scene.front.append(Box(text.rect.grown(pad, 1.5), "bad_wash", None, 4))
                self.labels.add(text._replace(ink=_INKS[role]))
                self.labels.reserve(text.rect.grown(pad))
                return True
        return False


def _towards(start: Point, end: Point, distance: float) -> Point:
    length = math.dist(start, end)
    share = min(distance / length, 0.45)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
