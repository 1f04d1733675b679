"""Collect a text's blocks into whole columns. Fresh memory is slow, so each value is written to it only once."""

from typing import Any

import numpy as np

from viewer.parsing.records import Column


class GrowingColumn:
    def __init__(self, dtype: Any, unstated: int | None = None) -> None:
        """A column that is `unstated` throughout takes no memory. That must be its lowest value."""
        self._values: Column = np.empty(0, dtype)
        self._unstated = unstated
        self.size = 0

    def append(self, values: Column, share: float, shift: int = 0) -> None:
        """`share` is how much of the text has now been read, from which the final size is guessed."""
        start, stop = self.size, self.size + len(values)
        if self._unstated is None or (len(values) and values.max() != self._unstated):
            self._reserve(stop, share)
            self._values[start:stop] = values
            if shift:
                self._values[start:stop] += shift
        self.size = stop

    def widen(self, dtype: Any) -> None:
        if self._values.dtype != dtype:
            self._values = self._values[: self.size].astype(dtype)

    def whole(self) -> Column:
        if self._unstated is None:
            return self._values[: self.size]
        return np.broadcast_to(np.array(self._unstated, self._values.dtype), self.size)

    def _reserve(self, size: int, share: float) -> None:
        if size > len(self._values):
            # Room that is never written costs nothing, and growing a second time costs a copy.
            grown = np.empty(size if share >= 1 else int(size / share * 1.25), self._values.dtype)
            grown[: self.size] = self.whole()
            self._values, self._unstated = grown, None
