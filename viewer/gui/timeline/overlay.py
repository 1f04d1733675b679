"""What the user's own doing adds to a frame: the selected line, and a measured span."""

from viewer import wording
from viewer.timeline.axis import Frame
from viewer.timeline.lanes import ATTEMPT_ROW
from viewer.timeline.lettering import Lettering
from viewer.timeline.ruler import RULER_HEIGHT
from viewer.timeline.scene import SMALL_BOLD, Badge, Box, Rect, Scene, Stroke, Text


def mark_line(scene: Scene, frame: Frame, place: float, number: int | None) -> None:
    """A ring round its marker, or else a rule through all lanes that passes behind their words."""
    badge = next((each for each in scene.front if isinstance(each, Badge) and each.number == number), None)
    if badge:
        for grown, fill in ((4, "accent"), (2.2, "surface")):
            ring = badge.rect.grown(grown, grown)
            scene.back.append(Box(ring, fill, None, ring.width / 2))
    elif frame.shows(x := frame.x(place)):
        top, bottom = float(ATTEMPT_ROW), scene.height - RULER_HEIGHT
        rule = Rect(x - 2, top, 4, bottom - top)
        words = sorted(
            (each.rect for each in scene.front if isinstance(each, Text) and each.rect.meets(rule)),
            key=lambda rect: rect.y,
        )
        for start, end in zip(
            [top, *(rect.bottom for rect in words)], [*(rect.y for rect in words), bottom], strict=True
        ):
            if start < end:
                scene.back.append(Stroke(((x, start), (x, end)), "accent", 1.2))


def mark_span(scene: Scene, frame: Frame, lettering: Lettering, places: tuple[float, float]) -> None:
    if not (visible := frame.clip(*(frame.x(place) for place in sorted(places)))):
        return
    (left, right), bottom = visible, scene.height - RULER_HEIGHT
    scene.back.append(Box(Rect(left, bottom - 5, right - left, 5), "selection"))
    scene.front += [Stroke(((x, 0), (x, bottom)), "accent", 1.2) for x in (left, right)]
    scene.front.append(Stroke(((left, bottom), (right, bottom)), "accent", 2))
    words = lettering.shown(span_length(frame, places))
    half = lettering.measure(words, SMALL_BOLD) / 2 + 8
    x = min(max((left + right) / 2, half), scene.width - half)
    text = lettering.text(words, SMALL_BOLD, "on_tone", x, bottom - 1, 0.5)
    scene.front += [Box(text.rect.grown(7, 2), "accent", None, 8), text]


def span_length(frame: Frame, places: tuple[float, float]) -> str:
    seconds = abs(frame.axis.time(places[1]) - frame.axis.time(places[0]))
    return wording.duration(seconds) if seconds >= 1 else "under 1 s"
