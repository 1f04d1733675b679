"""Archives and mails, made in memory."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import textwrap
import zipfile
from email.message import EmailMessage

import py7zr


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(content), 1_800_000_000
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def seven_zipped(files, **options):
    buffer = io.BytesIO()
    with py7zr.SevenZipFile(buffer, "w", **options) as archive:
        for name, content in files.items():
            archive.writestr(content, name)
    return buffer.getvalue()


ARCHIVERS = {
    "zip": zipped,
    "bzip2.zip": lambda files: zipped(files, zipfile.ZIP_BZIP2),
    "lzma.zip": lambda files: zipped(files, zipfile.ZIP_LZMA),
    "tar": tarred,
    "tar.gz": lambda files: gzip.compress(tarred(files)),
    "tar.bz2": lambda files: bz2.compress(tarred(files)),
    "tar.xz": lambda files: lzma.compress(tarred(files), preset=0),
    "7z": seven_zipped,
}


def mail(text, transfer="7bit", attachments=None, subtype="plain", charset="utf-8"):
    message = EmailMessage()
    message["From"], message["Subject"] = "a.user@example.org", "Jobs are held"
    message["Date"] = "Fri, 25 Dec 2026 10:00:00 +0000"
    message.set_content(text, cte=transfer, subtype=subtype, charset=charset)
    for name, content in (attachments or {}).items():
        message.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def flowed_mail(text):
    """RFC 3676 with DelSp, which may break a line anywhere."""
    lines = [" \n".join(line[at : at + 60] for at in range(0, len(line), 60)) for line in text.splitlines()]
    body = textwrap.indent("\n".join(lines), " ", lambda line: line.startswith((" ", ">")))
    return f"From: a.user@example.org\nContent-Type: text/plain; format=flowed; delsp=yes\n\n{body}\n".encode()


def outlook_message(text, attachments):
    """The least that MS-OXMSG asks for."""

    def storage(header, properties):
        entries = b"".join(struct.pack("<IIQ", tag, 6, len(value)) for tag, value in properties.items())
        streams = {f"__substg1.0_{tag:08X}": value for tag, value in properties.items()}
        return {"__properties_version1.0": header + entries, **streams}

    count = len(attachments)
    root = storage(struct.pack("<8x4I8x", 0, count, 0, count), {0x1000001F: text.encode("utf-16-le")})
    for number, (name, content) in enumerate(attachments.items()):
        properties = {0x3707001F: name.encode("utf-16-le"), 0x37010102: content}
        root[f"__attach_version1.0_#{number:08X}"] = storage(bytes(8), properties)
    return _compound_file(root)


def _compound_file(root):
    """MS-CFB version 3, for streams under 4,096 bytes, which all live in its mini stream."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, mini_stream, mini_table = [], bytearray(), []

    def chain(start, length):
        return [*range(start + 1, start + length), end]

    def add(name, content):
        entry = {"name": name, "type": 1, "right": free, "child": free, "start": 0, "size": 0}
        entries.append(entry)
        if isinstance(content, bytes):
            sectors = -(-len(content) // 64)
            entry.update(type=2, start=len(mini_table), size=len(content))
            mini_table.extend(chain(len(mini_table), sectors))
            mini_stream.extend(content.ljust(sectors * 64, b"\0"))
            return entry
        previous, link = entry, "child"
        for inner in content.items():
            previous[link] = len(entries)
            previous, link = add(*inner), "right"
        return entry

    add("Root Entry", root).update(type=5, start=1, size=len(mini_stream))
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ", entry["name"].encode("utf-16-le"), len(entry["name"]) * 2 + 2, entry["type"], 1,
            free, entry["right"], entry["child"], entry["start"], entry["size"],
        )
        for entry in entries
    )  # fmt: skip
    table, starts, body = [0xFFFFFFFD], [], b""
    for content in (bytes(mini_stream), struct.pack(f"<{len(mini_table)}I", *mini_table), directory):
        sectors = -(-len(content) // 512)
        starts.append(len(table))
        table += chain(len(table), sectors)
        body += content.ljust(sectors * 512, b"\0")
    header = struct.pack(
        "<8s16x5H6x10I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6,
        0, 1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], end, 0, 0,
    )  # fmt: skip
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + body
