"""A file's lines by number, without holding them all."""

from bisect import bisect_left
from itertools import accumulate

from viewer.progress import Progress
from viewer.sources.snapshot import Snapshot

_BLOCK = 1 << 16
_LONGEST_SHOWN = 4000


class TextLines:
    """Keeps only how many line feeds each block holds."""

    def __init__(self, text: Snapshot, progress: Progress) -> None:
        self._text = text
        feeds = []
        for start in range(0, text.size, _BLOCK):
            progress.check()
            feeds.append(text.read(start, start + _BLOCK).count(b"\n"))
        self._before = [0, *accumulate(feeds)]
        self._count = self._before[-1] + (text.size > 0 and text.read(text.size - 1) != b"\n")
        self._block: tuple[int, list[int]] = (-1, [])

    def __len__(self) -> int:
        return self._count

    def line(self, index: int) -> str:
        start = 0
        if index:
            block = bisect_left(self._before, index) - 1
            if block != self._block[0]:
                pieces = self._text.read(block * _BLOCK, (block + 1) * _BLOCK).split(b"\n")
                self._block = (block, list(accumulate(len(piece) + 1 for piece in pieces)))
            start = block * _BLOCK + self._block[1][index - self._before[block] - 1]
        return (
            self._text.read(start, start + _LONGEST_SHOWN).partition(b"\n")[0].decode("utf-8", "replace").rstrip("\r")
        )
