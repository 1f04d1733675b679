"""A time axis that folds long quiet spans and spreads out the moments in which much happens.

A place is a position along the whole axis, from 0 to 1. Zooming and dragging choose a range of places.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_SHORTEST_FOLD_S = 45
_MOST_FOR_SPREADING = 0.7


@dataclass(frozen=True, eq=False)
class Axis:
    """Straight between knots. Where knots share a time, one moment is spread over a range of places."""

    times: Floats
    places: Floats
    folded: Flags
    """For each stretch between two knots: it is shorter than its time deserves."""

    def place(self, time: float, side: Literal["left", "right"] = "left") -> float:
        """`side` chooses the edge of a moment that is spread out; the margins at both ends do not count."""
        first, after = (int(np.searchsorted(self.times[1:-1], time, edge)) for edge in ("left", "right"))
        if first < after:
            return float(self.places[first + 1 if side == "left" else after])
        return float(np.interp(time, self.times, self.places))

    def first_places(self, times: Floats) -> Floats:
        """Like `place`, for many."""
        knots = np.minimum(np.searchsorted(self.times[1:-1], times) + 1, len(self.times) - 2)
        return np.where(self.times[knots] == times, self.places[knots], np.interp(times, self.times, self.places))

    def time(self, place: float) -> float:
        return float(np.interp(place, self.places, self.times))

    @property
    def closest(self) -> float:
        """The smallest range of places worth zooming in to: a few seconds where time is packed most tightly."""
        gaps, widths = np.diff(self.times), np.diff(self.places)
        useful = (gaps > 0) & (widths > 0)
        return float(np.clip(np.min(widths[useful] / gaps[useful], initial=1) * 4, 1e-8, 0.05))


@dataclass(frozen=True)
class Frame:
    """The range of places in view, and the pixels that it fills."""

    axis: Axis
    first: float
    last: float
    left: float
    right: float

    @property
    def scale(self) -> float:
        return (self.right - self.left) / (self.last - self.first)

    def x(self, place: float) -> float:
        return self.left + (place - self.first) * self.scale

    def xs(self, places: Floats) -> Floats:
        return self.left + (places - self.first) * self.scale

    def place(self, x: float) -> float:
        return self.first + (x - self.left) / self.scale

    def time(self, x: float) -> float:
        return self.axis.time(self.place(x))

    def shows(self, x: float) -> bool:
        return self.left - 0.01 <= x <= self.right + 0.01

    def clip(self, left: float, right: float) -> tuple[float, float] | None:
        if right < self.left or left > self.right:
            return None
        return max(left, self.left), min(right, self.right)


def fold(gaps: Floats, matters: Flags) -> tuple[Floats, Flags]:
    """How much room each gap between knots deserves, and which are folded. Those that do not matter get less."""
    weights = gaps.copy()
    telling = gaps[matters & (gaps > 0)]
    limit = max(_SHORTEST_FOLD_S, 8 * float(np.quantile(telling, 0.4))) if telling.size else _SHORTEST_FOLD_S
    folded = matters & (gaps > limit)
    fold_weight = max(1.4 * float(np.max(telling[telling <= limit], initial=0)), 8)
    weights[folded] = fold_weight * (1 + 0.2 * np.log10(gaps[folded] / limit))

    main = float(weights[matters].sum())
    longest = float(np.max(weights[matters], initial=0))
    longest_wait = max(0.45 * longest, min(longest, 8), 2) if main else fold_weight
    waits = ~matters & (gaps > 1.2 * longest_wait)
    weights[waits] = longest_wait * (1 + 0.1 * np.log10(gaps[waits] / longest_wait))
    rest = float(weights[~matters].sum())
    if main and rest > 0.8 * main:
        weights[~matters] *= 0.8 * main / rest
        waits = ~matters & (gaps > 0)
    return weights, folded | waits


def build_axis(
    times: Floats, weights: Floats, least: Floats, folded: Flags, width: float, margins: tuple[float, float]
) -> Axis:
    """Shares `width` pixels among the gaps by weight, but gives each its `least` as far as there is room.

    Knot i of `times` is knot i + 1 of the axis, which has a margin at each end.
    """
    room = max(width - sum(margins), 1)
    if (wanted := float(least.sum())) > room * _MOST_FOR_SPREADING:
        least = least * (room * _MOST_FOR_SPREADING / wanted)
    widths = least
    if weights.any():
        # Each round can only lower the scale, as more gaps fall back on their least.
        by_weight = weights > 0
        for _ in range(20):
            scale = (room - least[~by_weight].sum()) / weights[by_weight].sum()
            still = by_weight & (weights * scale >= least)
            if still.sum() == by_weight.sum():
                break
            by_weight = still
        widths = np.maximum(least, weights * scale)
    elif least.any():
        widths = least * (room * _MOST_FOR_SPREADING / least.sum())
    spare = max(room - float(widths.sum()), 0) / 2
    edges = np.cumsum(np.concatenate(([0, margins[0] + spare], widths, [margins[1] + spare])))
    return Axis(np.pad(times, 1, "edge"), edges / edges[-1], np.pad(folded, 1))
