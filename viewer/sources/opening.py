"""One copied file becomes sources: unpacked, decoded and searched for logs."""

from dataclasses import replace

from viewer.progress import Progress
from viewer.sources.decoding import decode
from viewer.sources.limits import Refused
from viewer.sources.model import Source
from viewer.sources.passages import find_passages
from viewer.sources.snapshot import Snapshot
from viewer.sources.sniffing import HEAD, refuse_foreign
from viewer.sources.spool import Spool


def skipped(source: Source, why: str) -> Source:
    return replace(source, text=Snapshot(b""), skipped=why)


class Opener:
    def __init__(self, spool: Spool, progress: Progress) -> None:
        self._spool = spool
        self._progress = progress

    def open(self, given: Source) -> list[Source]:
        head = given.text.read(0, HEAD)
        try:
            refuse_foreign(head)
            text, notes = decode(given.text, head, self._spool, self._progress)
            passages, repairs = find_passages(text, self._spool, self._progress)
        except Refused as refusal:
            return [skipped(given, str(refusal))]
        why = None if passages else "It holds no HTCondor log."
        return [replace(given, text=text, passages=passages, notes=(*notes, *repairs), skipped=why)]
