"""Any text as UTF-8, with its lines where they were."""

import codecs
import re
from collections.abc import Iterator

from viewer.progress import Progress
from viewer.sources.snapshot import BLOCK, Snapshot
from viewer.sources.spool import Spool

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SAMPLED_FROM = 4 << 20
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_WESTERN = "cp1252"


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, by its mark or by where the NULs of mostly ASCII text fall."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if b"\0" not in head or len(head) < 8:
        return None
    columns = [head[start:2048:4] for start in range(4)]
    shares = [column.count(0) / len(column) for column in columns]
    shape = "".join("0" if share > 0.7 else "x" if share < 0.1 else "?" for share in shares)
    return {"x0x0": "utf-16-le", "0x0x": "utf-16-be", "x000": "utf-32-le", "000x": "utf-32-be"}.get(shape)


def decode(raw: Snapshot, head: bytes, spool: Spool, progress: Progress) -> tuple[Snapshot, list[str]]:
    """The text, which is `raw` itself where that is UTF-8 already, and notes on what was guessed."""
    notes = []
    if encoding := wide_encoding(head):
        raw = spool.keep(_from_wide(raw, encoding, progress))
        notes.append(f"Read as {encoding[:6].upper()}.")
    else:
        if head.startswith(codecs.BOM_UTF8):
            raw = raw.part(len(codecs.BOM_UTF8))
        if foreign := _foreign_lines(raw):
            encoding = guess_code_page(foreign)
            raw = spool.keep(_from_code_page(raw, encoding, progress))
            notes.append(f"It is not UTF-8; the code page {encoding} is a guess.")
    if b"\r" in head and b"\n" not in head and b"\n" not in raw.read(0, BLOCK)[:-2]:
        raw = spool.keep(piece.replace(b"\r", b"\n") for piece in _pieces(raw, progress))
        notes.append("Its lines end in carriage returns alone, and are counted at those.")
    return raw, notes


def guess_code_page(sample: bytes) -> str:
    # A few accents between ASCII letters are too little for statistics, and by far most often Western.
    if not re.search(rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]", sample) and len(_NOT_ASCII.findall(sample)) < 40:
        return _WESTERN
    import chardet

    # Without the ASCII that surrounds them, which would make every log look English.
    words = b" ".join(word for word in sample.split() if not word.isascii())
    try:
        name = codecs.lookup(chardet.detect(words[:20_000])["encoding"] or _WESTERN).name
        keeps_ascii = b"0:a/Z\\\n".decode(name) == "0:a/Z\\\n"
    except (LookupError, UnicodeError):
        return _WESTERN
    return name if keeps_ascii and name not in ("iso8859-1", "ascii", "utf-8") else _WESTERN


def _is_utf8(content: bytes) -> bool:
    try:
        # The end of a log may be cut in the middle of a character.
        return content.isascii() or codecs.utf_8_decode(content, "strict", False) is not None
    except UnicodeDecodeError:
        return False


def _foreign_lines(raw: Snapshot) -> bytes:
    if raw.size <= _SAMPLED_FROM:
        pieces = [raw.read()]
    else:
        starts = range(0, raw.size, raw.size // 8)
        pieces = [raw.read(start, start + 32_768).partition(b"\n")[2] for start in starts]
    lines = [
        line for piece in pieces if not _is_utf8(piece) for line in piece.split(b"\n") if not _is_utf8(line + b" ")
    ]
    # A stray byte is not worth a second copy of a large log.
    return b"" if raw.size > _SAMPLED_FROM and len(lines) < 10 else b"\n".join(lines)[:200_000]


def _pieces(raw: Snapshot, progress: Progress) -> Iterator[bytes]:
    for start in range(0, raw.size, BLOCK):
        progress.check()
        yield raw.read(start, start + BLOCK)


def _from_wide(raw: Snapshot, encoding: str, progress: Progress) -> Iterator[bytes]:
    # Files that were joined end to end have a mark at each seam.
    for text in codecs.iterdecode(_pieces(raw, progress), encoding, errors="replace"):
        yield text.replace("\ufeff", "").encode()


def _from_code_page(raw: Snapshot, encoding: str, progress: Progress) -> Iterator[bytes]:
    # Line by line, since a job's own messages can be UTF-8 in a log that is not.
    for block in raw.blocks():
        progress.check()
        lines = [block] if _is_utf8(block) else block.split(b"\n")
        yield b"\n".join(line if _is_utf8(line + b" ") else line.decode(encoding, "replace").encode() for line in lines)
