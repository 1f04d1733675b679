"""Paths, archives, mail and pasted text become UTF-8 passages that keep their original line numbers."""

from viewer.sources.model import Passage, Pasted, Source
from viewer.sources.reading import read_snapshot, read_sources

__all__ = ["Passage", "Pasted", "Source", "read_snapshot", "read_sources"]
