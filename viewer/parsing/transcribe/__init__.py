"""Events in XML, JSON and ClassAd form, and job ads, rewritten as the classic events that the scanner reads."""

from collections.abc import Iterator
from dataclasses import replace

from viewer.parsing.transcribe import classad_form, json_form, xml_form
from viewer.parsing.transcribe.ad import Ad
from viewer.parsing.transcribe.events import classic_lines
from viewer.parsing.transcribe.history import ATTRIBUTES, implied_events
from viewer.progress import Progress
from viewer.sources.draft import Draft
from viewer.sources.model import Passage

__all__ = ["as_classic"]

_LONG = 64 << 10
_IDENTITY = ("Cluster", "Proc", "EventTypeNumber")


def as_classic(passage: Passage, progress: Progress | None = None) -> Passage:
    """The same events as HTCondor writes them in a text log, pointing at the lines that they came from."""
    if passage.form == "text":
        return passage
    draft = Draft()
    for event in _events(passage, progress or Progress()):
        lines = classic_lines(event)
        if not lines:
            continue
        first, last = event.first, event.last
        if passage.origin is not None:
            first, last = int(passage.origin[first - 1, 0]), int(passage.origin[last - 1, 1])
        draft.add(lines[0], first, first)
        for line in lines[1:-1]:
            draft.add(line, first, last)
        draft.add(lines[-1], last, last)
    text, origin = draft.finish()
    return replace(passage, text=text, origin=origin)


def _events(passage: Passage, progress: Progress) -> Iterator[Ad]:
    start = passage.text.read(0, 4096).decode(errors="replace")
    blocks = _blocks(passage, progress)
    if xml_form.is_mine(start):
        ads = xml_form.read(blocks)
    elif json_form.is_mine(start):
        ads = json_form.read(blocks)
    else:
        long_history = passage.form == "history" and passage.text.size > _LONG and not start.lstrip().startswith("[")
        ads = classad_form.read(blocks, only=ATTRIBUTES if long_history else ())
    implied: list[Ad] = []
    for ad in ads:
        if "EventTime" in ad:
            yield ad
        else:
            implied += implied_events(ad)
    # An epoch file repeats a job's ad for each attempt, and a history file is in the order that jobs left.
    distinct = {(ad.text("EventTime"), *(ad.integer(name) for name in _IDENTITY)): ad for ad in implied}
    yield from sorted(distinct.values(), key=lambda ad: ad.text("EventTime"))


def _blocks(passage: Passage, progress: Progress) -> Iterator[str]:
    for block in passage.text.blocks():
        progress.check()
        yield block.decode(errors="replace")
