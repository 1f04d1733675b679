"""Turns what was dropped or pasted into things to open."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData

from viewer.gui.libraries import load_libraries

if TYPE_CHECKING:
    from viewer.sources.model import Pasted

# A drive, a share or a POSIX root. Explorer's "Copy as path" adds the quotes.
_PATH = re.compile(r'"?((?:[A-Za-z]:[\\/]|\\\\|/)[^"\n]{0,4000})"?')


def can_open(content: QMimeData) -> bool:
    return content.hasUrls() or content.hasText()


def inputs_from(content: QMimeData) -> list[str | Pasted]:
    """Files if there are any, else text. A web link is not followed: it is only text."""
    if paths := [str(Path(url.toLocalFile())) for url in content.urls() if url.isLocalFile()]:
        return [*paths]
    text = content.text().strip()
    if not text:
        return []
    if len(text) < 100_000:
        named = [_PATH.fullmatch(line.strip()) for line in text.splitlines()]
        # grep's output starts with a path too, but goes on with a time.
        if all(named) and not re.search(r"\d:\d\d:\d\d", text):
            return [match[1] for match in named if match]
    load_libraries()
    from viewer.sources.model import Pasted

    return [Pasted("Pasted text", content.text().encode("utf-8", "replace"))]
