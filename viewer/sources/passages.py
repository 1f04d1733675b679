"""The stretches of a text that hold records. Clean text is passed on untouched, and the rest is repaired."""

from collections.abc import Iterator

import numpy as np

from viewer.progress import Progress
from viewer.sources import limits
from viewer.sources.clean import clean_ad_form, is_clean_log, is_queue_log, starts_with_record
from viewer.sources.model import Passage
from viewer.sources.snapshot import Snapshot
from viewer.sources.spool import Spool

_SAMPLED_FROM = 1 << 20
_SAMPLES = 8
_SAMPLE = 16 << 10
_SCAN = 4 << 20
_DAMAGED_SHARE = 0.01
_TOO_LARGE_FOR_PROSE = 16 << 20


def find_passages(text: Snapshot, spool: Spool, progress: Progress) -> tuple[tuple[Passage, ...], list[str]]:
    """The passages, and notes on what was repaired."""
    whole = text.size <= _SAMPLED_FROM
    start = text.read() if whole else _whole_lines(text.read(0, 4 * _SAMPLE))
    if whole and is_clean_log(start):
        return (Passage(text),), []
    if is_queue_log(start):
        raise limits.Refused("It is the schedd's job queue log, which has no times to put on a timeline.")
    has_nuls = not whole and _scan(text, progress)
    if form := clean_ad_form(start, whole=whole):
        return (Passage(text, form=form),), []
    samples = [] if whole else [start, *_samples(text)]
    huge = text.size > _TOO_LARGE_FOR_PROSE
    sound = bool(samples) and (huge or starts_with_record(start)) and all(map(_is_sound, samples))
    if sound and not has_nuls:
        return (Passage(text),), []
    from viewer.sources.repair import holds_records, repair_text

    if huge and not has_nuls and not any(map(holds_records, samples)):
        raise limits.Refused(f"None of {len(samples)} samples from all over this large file holds an HTCondor log.")
    return repair_text(text, samples, spool, progress, only_nuls=sound)


def _whole_lines(piece: bytes) -> bytes:
    return piece[: piece.rfind(b"\n") + 1] or piece


def _samples(text: Snapshot) -> Iterator[bytes]:
    """Stretches from all over a large file, each from the start of a record where it has one."""
    for step in range(1, _SAMPLES + 1):
        start = (text.size - _SAMPLE) * step // _SAMPLES
        lines = _whole_lines(text.read(start, start + _SAMPLE)).splitlines(keepends=True)
        first = next((at for at, line in enumerate(lines) if at and starts_with_record(line)), None)
        yield b"".join(lines[first or 1 :])


def _is_sound(sample: bytes) -> bool:
    if is_clean_log(sample) or not sample.strip(b"\0"):
        return True
    from viewer.sources.repair import damaged_share

    return damaged_share(sample) <= _DAMAGED_SHARE


def _scan(text: Snapshot, progress: Progress) -> bool:
    """Whether a large file holds NULs, which no sample would find. Refuses one with an endless line."""
    has_nuls, unbroken = False, 0
    for start in range(0, text.size, _SCAN):
        progress.check()
        with text.view(start, start + _SCAN) as view:
            nuls = not np.frombuffer(view, dtype=np.uint8).min()
            broken = nuls or b"\n" in bytes(view[:4096]) or b"\n" in bytes(view)
        has_nuls |= nuls
        unbroken = 0 if broken else unbroken + _SCAN
        if unbroken >= limits.MAX_LINE_BYTES:
            raise limits.Refused(
                f"It has a line longer than the limit of {limits.size_in_words(limits.MAX_LINE_BYTES)}."
            )
    return has_nuls
