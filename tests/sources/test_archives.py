import bz2
import gzip
import io
import lzma
import tarfile

import pytest

from tests.sources import containers
from tests.sources.samples import EVENT_LOG, SHADOW_LOG, STARTER_LOG
from viewer.sources import limits

FILES = {"submit/ShadowLog": SHADOW_LOG.encode(), "submit/job.log": EVENT_LOG.encode(), "ö/Log": STARTER_LOG.encode()}
EACH_ARCHIVE = pytest.mark.parametrize("pack", containers.ARCHIVERS.values(), ids=containers.ARCHIVERS)


@EACH_ARCHIVE
def test_members_become_sources(read, pack):
    sources = read(pack(FILES), "logs")
    assert {source.name: source.passages[0].text.read() for source in sources} == {
        f"logs/{name}": content for name, content in FILES.items()
    }
    assert sources[0].folder == sources[1].folder != sources[2].folder


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_log_keeps_its_name(read, compress):
    [source] = read(compress(SHADOW_LOG.encode("utf-16")), "ShadowLog.old.gz")
    assert (source.name, source.text.read()) == ("ShadowLog.old.gz", SHADOW_LOG.encode())


@EACH_ARCHIVE
def test_an_archive_that_is_cut_anywhere_says_so(read, pack):
    packed = pack(FILES)
    end = len(packed.rstrip(b"\0"))
    for size in (end // 4, end // 2, end - 9):
        told = [f"{source.skipped} {source.notes}" for source in read(packed[:size])]
        assert any("cut short" in sentence for sentence in told), size


def test_the_sound_part_of_a_cut_gzip_is_read(read):
    log = "".join(f"12/25/26 09:00:01 message {number}\n" for number in range(5000)).encode()
    [source] = read(gzip.compress(log)[:-3000])
    assert source.passages
    assert log.startswith(source.text.read())


def test_encrypted_archives_say_so(read):
    plain = containers.zipped({"Log": b"x"})
    flags = plain.index(b"PK\x01\x02") + 8
    marked = plain[:flags] + b"\x01" + plain[flags + 1 :]
    hidden = containers.seven_zipped(FILES, password="p", header_encryption=True)
    for packed in (marked, hidden, containers.seven_zipped(FILES, password="p")):
        [source] = read(packed)
        assert source.skipped.startswith("It is protected by a password.")


def test_names_and_links_reach_no_file(read, tmp_path):
    outside = tmp_path / "written"
    buffer = io.BytesIO(containers.tarred({str(outside): b"x", "../../up": SHADOW_LOG.encode()}))
    with tarfile.open(fileobj=buffer, mode="a") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        archive.addfile(link)
    sources = read(buffer.getvalue())
    assert not outside.exists()
    assert [source.name for source in sources[1:]] == ["input/up", "input/link"]
    assert sources[2].skipped == "It is a link or a device in the archive, not a file."


@EACH_ARCHIVE
def test_the_limits_of_size_and_count_are_named(read, pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    assert [source.skipped for source in read(pack(FILES))] == ["It holds more than the limit of 2 files."]
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1 << 20)
    [source] = read(gzip.compress(pack({"zeros": bytes(2 << 20)})))
    assert source.skipped == "It unpacks to more than the limit of 1 MB."


def test_the_limit_of_the_ratio_is_named(read, monkeypatch):
    monkeypatch.setattr(limits, "FREE_UNPACKED_BYTES", 1 << 20)
    [source] = read(bz2.compress(bytes(4 << 20)))
    assert source.skipped == "It unpacks to more than the limit of 1,000 times its size."


def test_nesting_up_to_its_limit(read):
    packed = SHADOW_LOG.encode()
    for _ in range(limits.MAX_NESTING):
        packed = containers.zipped({"inner": packed})
    assert read(packed)[0].passages
    assert read(gzip.compress(packed))[0].skipped == "It has archives within archives beyond the limit of 5 levels."


def test_an_office_document_is_not_listed_part_by_part(read):
    [source] = read(containers.zipped({"[Content_Types].xml": b"<x/>", "word/document.xml": b"<x/>"}))
    assert source.skipped.startswith("It is an Office document.")
