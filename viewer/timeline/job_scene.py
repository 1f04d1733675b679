"""One frame of a job's timeline."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from viewer import wording
from viewer.case import OUTCOMES
from viewer.timeline.attempt_row import attempt_tip, columns, draw_attempt_row
from viewer.timeline.axis import Frame
from viewer.timeline.badges import Badges, line_tip
from viewer.timeline.bars import SUBMIT, Bar, Edge, Lane
from viewer.timeline.display import TimeDisplay
from viewer.timeline.job_plan import JobPlan
from viewer.timeline.lanes import ATTEMPT_ROW, ELSEWHERE, HEADING, Heading, Lanes, Row, shift_words
from viewer.timeline.lettering import Labels, Lettering
from viewer.timeline.looks import BAR_LOOKS
from viewer.timeline.memory import draw_memory
from viewer.timeline.ruler import draw_ruler, stretches
from viewer.timeline.scene import BODY, BOLD, SMALL, Box, Cells, Rect, Scene, Spot, Stroke

if TYPE_CHECKING:
    from viewer.case import Line

GUTTER = 72
RIGHT_MARGIN = 8
_WIDE_ENOUGH_FOR_DETAIL = 100
_FEW = 12


def plot_width(width: float) -> float:
    return max(width - GUTTER - RIGHT_MARGIN, 40)


def job_frame(plan: JobPlan, width: float, first: float = 0, last: float = 1) -> Frame:
    return Frame(plan.axis, first, last, GUTTER, GUTTER + plot_width(width))


def job_scene(plan: JobPlan, lanes: Lanes, frame: Frame, lettering: Lettering, display: TimeDisplay) -> Scene:
    return _JobDrawing(plan, lanes, frame, lettering, display).draw()


class _JobDrawing:
    def __init__(self, plan: JobPlan, lanes: Lanes, frame: Frame, lettering: Lettering, display: TimeDisplay) -> None:
        self.plan, self.lanes, self.frame, self.display = plan, lanes, frame, display
        self.scene = Scene(frame.right + RIGHT_MARGIN, lanes.height)
        self.labels = Labels(self.scene, lettering)
        self.lefts, self.rights = frame.xs(plan.start_places), frame.xs(plan.end_places)
        self.job_row = lanes.rows[Lane(SUBMIT, "job")]
        self.band: Rect | None = None
        self.bars: list[Rect] = []
        self.bar_labels: list[Callable[[], object]] = []

    def draw(self) -> Scene:
        plan, frame = self.plan, self.frame
        visible = (self.rights >= frame.left) & (self.lefts <= frame.right)
        wide = (self.rights - self.lefts >= _WIDE_ENOUGH_FOR_DETAIL) & bool(plan.opened)
        detailed = visible & (wide | (len(plan) <= _FEW))
        detailed[plan.opened] = True
        positions = np.flatnonzero(detailed).tolist()

        self._focus_band()
        draw_ruler(self.labels, frame, self.display, ATTEMPT_ROW + HEADING, self.lanes.bottom, self._key_places())
        for heading in self.lanes.headings:
            self._heading(heading)
        for row in self.lanes.rows.values():
            self.labels.write(row.name, BODY, "muted", 8, row.middle, GUTTER - 12)
        if len(plan):
            self.labels.write("Attempt", BODY, "muted", 8, 12.5, GUTTER - 12)
            draw_attempt_row(self.labels, plan, frame, self.display)
        self._waits()
        self._closed(visible & ~detailed)
        for position in positions:
            self._attempt(position)

        # From here on in order of importance, since a label that finds no room is left out.
        badges = Badges(self.labels, plan, self.lanes, frame, self.display)
        badges.draw_markers()
        for position in plan.opened:
            badges.draw_failures(position)
        badges.draw_captions(("cause",), self.bars)
        for position in plan.opened:
            badges.draw_messages(position)
        for write in self.bar_labels:
            write()
        for position in positions:
            detail = plan.detail(position)
            if memory := self.lanes.rows.get(Lane(detail.host, "memory")):
                draw_memory(self.labels, frame, memory, detail.attempt, self.lefts[position], self.rights[position])
        badges.draw_captions(("ok", "consequence", "note"), self.bars)
        return self.scene

    def _key_places(self) -> list[float]:
        plan = self.plan
        opened = sorted(plan.opened, key=lambda position: position != plan.focus)
        marked = sorted(
            plan.markers,
            key=lambda each: (each.role != "cause", not each.attempt or plan.position(each.attempt) != plan.focus),
        )
        ends = [float(places[position]) for position in opened for places in (plan.start_places, plan.end_places)]
        places = [plan.place(each.line) for each in marked]
        return [*places[:1], *ends, *places[1:], float(plan.axis.places[1]), float(plan.axis.places[-2])]

    def _focus_band(self) -> None:
        focus = self.plan.focus
        if (
            focus is not None
            and len(self.plan) > 1
            and (band := self.frame.clip(self.lefts[focus], self.rights[focus]))
        ):
            rect = Rect(band[0], ATTEMPT_ROW - 6, band[1] - band[0], self.lanes.bottom - ATTEMPT_ROW + 6)
            self.scene.back.append(Box(rect, "accent_wash"))
            self.band = rect

    def _heading(self, heading: Heading) -> None:
        scene, width, middle = self.scene, self.scene.width, heading.top + HEADING / 2
        band = Rect(0, heading.top + 1, width, HEADING - 2)
        scene.back.append(Box(band, "band"))
        under = len(scene.front)
        text = self.labels.write(heading.name, BOLD, "text", 8, middle, width * 0.45)
        if heading.side:
            text = self.labels.write(heading.side, SMALL, "muted", text.rect.right + 8, middle, width * 0.3)
        if host := heading.host:
            words = shift_words(host)
            offset = host.clock.offset_s
            ink = "warning" if host.logs and (offset is None or round(offset)) else "muted"
            text = self.labels.write(
                f"·  {words}" if heading.side else words,
                SMALL,
                ink,
                text.rect.right + 6,
                middle,
                width - text.rect.right - 12,
            )
            tip = "\n".join(filter(None, (host.name, host.clock.description, host.clock.conflict)))
            scene.spots.append(Spot(band._replace(width=text.rect.right), lambda: tip, host=host.index))
        # Arrows pass behind the words.
        scene.front.insert(under, Box(band._replace(width=min(text.rect.right + 4, width)), "band"))

    def _waits(self) -> None:
        plan, frame = self.plan, self.frame
        if not plan.waits and len(plan) > 1:
            self._bar(self.job_row, "waiting", self.lefts[0], self.rights[-1], [], lambda: "Between attempts")
        for wait in plan.waits:
            start, end = plan.axis.time(wait.first), plan.axis.time(wait.last)
            length = "" if wait.open_end and end - start < 1 else wording.duration(end - start)
            wordings = [f"{wait.state} {length}{'+' * wait.open_end}", wait.state] if length else [wait.state]
            tip = partial(self._span_tip, wait.state, start, end, wait.open_end)
            left, right = frame.x(wait.first), frame.x(wait.last)
            if right - left >= 3:
                self._bar(self.job_row, wait.state, left, right, wordings, tip, wait.line, open_end=wait.open_end)

    def _closed(self, closed: np.ndarray) -> None:
        """Attempts too narrow for detail are drawn from the table's columns alone."""
        plan, frame, row = self.plan, self.frame, self.job_row
        if not closed.any():
            return
        ran = closed & (plan.outcomes != OUTCOMES.index("refused"))
        cells = columns(frame, self.lefts[ran], self.rights[ran], np.ones(int(ran.sum()), np.uint8))
        rect = Rect(frame.left, row.middle - row.bar / 2, frame.right - frame.left, row.bar)
        self.scene.back.append(Cells(rect.grown(0, -row.bar / 6), cells, ("running/surface/65",)))
        self.scene.keys.add("running")
        for first, after in stretches(closed):
            left, right = max(self.lefts[first], frame.left), min(self.rights[after - 1], frame.right)
            self.bars.append(rect._replace(x=left, width=right - left))
            hosts = np.unique(plan.hosts[first:after])
            self._host_bar(left, right, hosts[hosts >= 0].tolist(), None)
            if shadow := self.lanes.rows.get(Lane(SUBMIT, "shadow")):
                room = Rect(left, shadow.middle - shadow.bar / 2, right - left, shadow.bar)
                self.scene.back.append(Box(room, None, "faint", min(3, room.width / 2), dashed=True))
                self.bars.append(room)
                wordings = [f"{wording.count(after - first, 'attempt')}, folded", "folded"]
                self.bar_labels.append(partial(self.labels.within, room.grown(-3), wordings, SMALL, "muted", "centre"))

    def _host_bar(self, left: float, right: float, hosts: list[int], attempt: int | None) -> None:
        if (row := self.lanes.rows.get(ELSEWHERE)) and hosts:
            names = [self.plan.case.hosts[host].name for host in hosts[:8]]
            wordings = [", ".join(names)] if len(hosts) <= 8 else []
            wordings += [wording.count(len(hosts), "host")] if len(hosts) > 1 else []
            tip = "\n".join(names + [f"and {len(hosts) - 8} more"] * (len(hosts) > 8))
            self._bar(row, "host", left, right, wordings, lambda: tip, attempt=attempt)

    def _attempt(self, position: int) -> None:
        plan, detail = self.plan, self.plan.detail(position)
        index = detail.attempt.index
        # Bars that lie on others are labelled first.
        under = len(self.bar_labels)
        for bar in detail.bars:
            if row := self.lanes.rows.get(bar.lane):
                left, right = self._x(bar.start, position), self._x(bar.end, position)
                start, end = detail.time(bar.start), detail.time(bar.end)
                tip = partial(self._span_tip, _name(bar), start, end, bar.open_end)
                line = None if isinstance(bar.start, str | float | int) else bar.start
                wordings = _wordings(bar, end - start)
                self._bar(row, bar.state, left, right, wordings, tip, line, index, bar.open_end)
        self.bar_labels[under:] = reversed(self.bar_labels[under:])
        if all(lane.host != detail.host for lane in self.lanes.rows) and plan.hosts[position] >= 0:
            self._host_bar(self.lefts[position], self.rights[position], [int(plan.hosts[position])], index)
        for line in detail.ticks:
            x, row = self.frame.x(plan.place(line)), self.lanes.rows.get(detail.lane_of(line))
            if row and self.frame.shows(x) and plan.axis.times[0] <= line.time <= plan.axis.times[-1]:
                rect = Rect(x - 0.75, row.middle - 5, 1.5, 10)
                self.scene.back.append(Box(rect, "muted"))
                self.scene.keys.add("line")
                self.bars.append(rect)
                self.scene.spots.append(Spot(rect.grown(3, 3), partial(line_tip, line, self.display), line, index))
        if band := self.frame.clip(self.lefts[position], self.rights[position]):
            rect = Rect(band[0], 0, band[1] - band[0], self.lanes.bottom)
            self.scene.spots.append(Spot(rect, partial(attempt_tip, plan.case, index, self.display), attempt=index))

    def _x(self, edge: Edge, position: int) -> float:
        if isinstance(edge, str):
            return float((self.lefts if edge == "start" else self.rights)[position])
        return self.frame.x(self.plan.axis.place(edge) if isinstance(edge, float | int) else self.plan.place(edge))

    def _bar(
        self,
        row: Row,
        state: str,
        left: float,
        right: float,
        wordings: list[str],
        tip: Callable[[], str],
        line: Line | None = None,
        attempt: int | None = None,
        open_end: bool = False,
    ) -> None:
        look = BAR_LOOKS[state]
        if look.thickness < 1 and right - left < 0.5:
            return
        if not (visible := self.frame.clip(left, max(right, left + 2))):
            return
        ends_in_view = visible[1] >= right - 0.01
        left, right = visible
        pointed = open_end and ends_in_view and right - left > 14
        box = look.box(left, right - 7 * pointed, row.middle, row.bar)
        self.scene.back.append(box)
        self.scene.keys.add(state)
        if pointed:
            points = ((right - 5, row.middle - 4), (right - 1, row.middle), (right - 5, row.middle + 4))
            self.scene.back.append(Stroke(points, "muted", 1.3))
            self.scene.keys.add("open")
        whole = Rect(left, row.middle - row.bar / 2, right - left, row.bar)
        self.bars.append(whole)
        self.scene.spots.append(Spot(whole, tip, line, attempt))
        if wordings:
            self.bar_labels.append(partial(self._label_bar, whole._replace(width=box.rect.width), state, wordings))

    def _label_bar(self, rect: Rect, state: str, wordings: list[str]) -> None:
        look, under = BAR_LOOKS[state], len(self.scene.front)
        thin = look.thickness < 1
        text = self.labels.within(rect.grown(-5), wordings, SMALL, look.ink, "centre" if thin or look.hatch else "left")
        if text is None and state == "host" and rect.width >= 40 and self.labels.is_free(rect.grown(-4, -2)):
            self.labels.write(wordings[0], SMALL, look.ink, rect.x + 4, rect.centre[1], rect.width - 8)
        if text and (thin or look.hatch):
            ground = "accent_wash" if self.band and self.band.holds(*text.rect.centre) else "surface"
            self.scene.front.insert(
                under, Box(text.rect.grown(3), look.fill if look.hatch and look.fill else ground, None, 3)
            )
        if state in ("transfer", "suspended"):
            self.labels.reserve(rect)

    def _span_tip(self, name: str, start: float, end: float, open_end: bool) -> str:
        length = wording.duration(end - start) if end - start >= 1 else "under 1 s"
        ending = "\nNo line shows its end." if open_end else ""
        return f"{name[:1].upper()}{name[1:]}\n{self.display.span(start, end)} ({length}){ending}"


def _name(bar: Bar) -> str:
    if bar.state == "transfer":
        return f"{bar.name} transfer".strip()
    if bar.state in ("process", "program"):
        return f"{bar.lane.kind} {bar.name}".strip()
    return bar.name or (bar.state if bar.state in ("starting", "ending") else BAR_LOOKS[bar.state].word)


def _wordings(bar: Bar, seconds: float) -> list[str]:
    """From the fullest to the shortest."""
    length = wording.duration(seconds) + "+" * bar.open_end
    if bar.state == "uncovered":
        return [bar.name, "no log"]
    if bar.state == "process":
        return [bar.name] if bar.name else []
    if bar.state == "program":
        return [f"{bar.name}, {length}", length] if bar.name else [length]
    name = _name(bar)
    return [f"{name} {length}"] * (seconds >= 1) + [name] + [bar.name] * bool(bar.name)
