"""Text to records: every log of a case as columns, with the facts that its messages state."""

from collections.abc import Sequence

import numpy as np

from viewer.parsing.kinds import split_by_kind
from viewer.parsing.log import ParsedLog
from viewer.parsing.scan import scan
from viewer.parsing.shapes import Shape, Shapes
from viewer.progress import Progress
from viewer.sources.model import Passage, Source


def parse(sources: Sequence[Source], progress: Progress) -> tuple[list[ParsedLog], list[Shape]]:
    passages = [(source, _classic(passage, progress)) for source in sources for passage in source.passages]
    shapes = Shapes()
    logs = []
    for found, (source, passage) in zip(scan([p.text for _, p in passages], shapes, progress), passages, strict=True):
        if len(found.records):
            present = np.zeros(len(shapes.all), bool)
            present[found.records.shape] = True
            log = ParsedLog(
                source, passage, "", found.records, found.facts, np.flatnonzero(present), found.records.offset
            )
            logs += split_by_kind(log, shapes.all)
    return logs, shapes.all


def _classic(passage: Passage, progress: Progress) -> Passage:
    if passage.form == "text":
        return passage
    from viewer.parsing.transcribe import as_classic

    return as_classic(passage, progress)
