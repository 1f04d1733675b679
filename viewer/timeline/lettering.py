"""Text that is masked, fits its room and overlaps nothing."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NewType

from viewer.timeline.scene import Measure, Rect, Scene, Style, Text

Shown = NewType("Shown", str)
"""Text that has been through the mask. It must go through once, and whole: half a name would not be recognised."""

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_ADDRESS = re.compile(r"[\d.]+|.*:.*")


@dataclass(frozen=True)
class Lettering:
    measure: Measure
    mask: Callable[[str], str] | None = None

    def shown(self, text: str) -> Shown:
        return Shown(_UNPRINTABLE.sub(" ", self.mask(text) if self.mask else text))

    def elide(self, text: Shown, style: Style, room: float) -> Shown:
        if self.measure(text, style) <= room:
            return text
        kept = text[: self._fitting(text, style, room - self.measure("…", style))].rstrip()
        return Shown(f"{kept}…" if kept else "")

    def elide_host(self, name: Shown, style: Style, room: float) -> Shown:
        """A pool's hosts differ at the end of their address or of their first label, so that is what stays."""
        if " " in name or self.measure(name, style) <= room:
            return self.elide(name, style, room)
        own = name if _ADDRESS.fullmatch(name) else name.partition(".")[0]
        endings = (f"…{own[cut:].lstrip('.:')}" for cut in range(max(len(own) - int(room), 1), len(own)))
        return Shown(next((each for each in chain([own], endings) if self.measure(each, style) <= room), ""))

    def wrap(self, text: str, style: Style, room: float, most_lines: int | None = None) -> list[Shown]:
        """Masks it, and breaks it at its line feeds, at blanks, and within a word that is longer than a line."""
        lines: list[Shown] = []
        for paragraph in (self.mask(text) if self.mask else text).split("\n"):
            rest = _UNPRINTABLE.sub(" ", paragraph.expandtabs(4)).rstrip()
            while rest:
                if len(lines) == most_lines:
                    lines[-1] = self.elide(Shown(f"{lines[-1]} …"), style, room)
                    return lines
                end = max(1, self._fitting(rest, style, room))
                if end < len(rest) and (blank := rest.rfind(" ", 0, end + 1)) > end // 3:
                    end = blank
                lines.append(Shown(rest[:end].rstrip()))
                rest = rest[end:].lstrip()
        return lines

    def text(self, text: Shown, style: Style, ink: str, x: float, middle: float, anchor: float = 0) -> Text:
        """`anchor` is the share of the text that lies left of `x`."""
        width = self.measure(text, style)
        return Text(Rect(x - width * anchor, middle - style.height / 2, width, style.height), text, style, ink)

    def _fitting(self, text: str, style: Style, room: float) -> int:
        low, high = 0, min(len(text), int(room))
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if self.measure(text[:middle], style) <= room else (low, middle - 1)
        return low


class Labels:
    """Places labels on a scene in order of importance; one that finds no free room is left out."""

    def __init__(self, scene: Scene, lettering: Lettering) -> None:
        self.scene = scene
        self.lettering = lettering
        self._taken: list[Rect] = []

    def reserve(self, rect: Rect) -> None:
        self._taken.append(rect)

    def is_free(self, rect: Rect) -> bool:
        inside = rect.x >= 0 and rect.right <= self.scene.width and rect.y >= 0 and rect.bottom <= self.scene.height
        return inside and not any(map(rect.meets, self._taken))

    def add(self, text: Text) -> Text:
        self.scene.front.append(text)
        self.reserve(text.rect)
        return text

    def write(self, text: str, style: Style, ink: str, x: float, middle: float, room: float) -> Text:
        """In a place that is known to be free, cut to `room`."""
        shown = self.lettering.elide(self.lettering.shown(text), style, room)
        return self.add(self.lettering.text(shown, style, ink, x, middle))

    def write_host(self, name: str, style: Style, ink: str, x: float, middle: float, room: float) -> Text:
        shown = self.lettering.elide_host(self.lettering.shown(name), style, room)
        return self.add(self.lettering.text(shown, style, ink, x, middle))

    def within(
        self, rect: Rect, wordings: Sequence[str], style: Style, ink: str, align: Literal["left", "centre"] = "left"
    ) -> Text | None:
        """The first of `wordings` that fits into a free stretch of `rect`."""
        if rect.width < 12:
            return None
        middle = rect.centre[1]
        stretches = self.free_stretches(Rect(rect.x, middle - style.height / 2, rect.width, style.height))
        for wording in wordings:
            shown = self.lettering.shown(wording)
            width = self.lettering.measure(shown, style)
            for left, right in stretches:
                if width <= right - left:
                    x = left if align == "left" else min(max(rect.centre[0] - width / 2, left), right - width)
                    return self.add(self.lettering.text(shown, style, ink, x, middle))
        return None

    def free_stretches(self, row: Rect, also: Iterable[Rect] = ()) -> list[tuple[float, float]]:
        wide = row.grown(4)
        stretches, left = [], row.x
        for other in sorted(filter(wide.meets, (*self._taken, *also))):
            stretches.append((left, min(other.x - 4, row.right)))
            left = max(left, other.right + 4)
        stretches.append((left, row.right))
        return [(left, right) for left, right in stretches if right > left]
