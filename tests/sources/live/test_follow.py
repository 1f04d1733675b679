import gzip
import os
import shutil
import tempfile
import zipfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from viewer.sources import read_sources
from viewer.sources.live import follow, growing
from viewer.sources.live.follow import HALF_LINE_WAIT_S, Follower
from viewer.sources.model import Pasted


class Daemon:
    """Writes numbered lines, and rotates as HTCondor does."""

    def __init__(self, path, lines=3, tail=b""):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.tail = path, tail
        self.old = path.with_name(path.name + ".old")
        self.written = []
        self._numbers = count()
        self.write(lines)

    def line(self):
        number = next(self._numbers)
        stamp = b"01/02/26 %02d:%02d:%02d" % (number // 3600 % 24, number // 60 % 60, number % 60)
        self.written.append(b"%s Line %d of %s%s\n" % (stamp, number, self.path.name.encode(), self.tail))
        return self.written[-1]

    def write(self, lines=1):
        self.append(b"".join(self.line() for _ in range(lines)))

    def append(self, data):
        with self.path.open("ab") as file:
            file.write(data)

    def rotate(self):
        self.write()
        self.path.replace(self.old)
        self.write()


class Watch:
    def __init__(self, *inputs):
        self.now = 0.0
        self.inputs = inputs
        self.sources = read_sources(inputs)
        self.restart()

    def restart(self):
        self.follower = Follower(self.inputs, self.sources, lambda: self.now)

    def poll(self):
        """Whether anything changed."""
        sources = self.follower.poll()
        self.sources = sources or self.sources
        assert len({source.name for source in self.sources}) == len(self.sources)
        return sources is not None

    def lines(self):
        self.poll()
        return sorted(line for source in self.sources for line in source.text.read().splitlines(keepends=True))

    def __getitem__(self, name):
        return next(source for source in self.sources if source.name == name)


def described(sources):
    return [(source.name, source.text.read(), source.path, source.folder, source.modified) for source in sources]


@pytest.fixture
def daemon(tmp_path):
    return Daemon(tmp_path / "logs" / "exec1" / "StartLog")


@pytest.fixture
def watch(daemon):
    return Watch(daemon.path.parents[1])


def test_only_a_changed_file_gets_a_new_source(daemon):
    Daemon(daemon.path.with_name("MasterLog"))
    watch = Watch(daemon.path.parent, Pasted("clipboard", b"01/02/26 10:00:00 Pasted\n"))
    before = list(watch.sources)
    assert not watch.poll()
    daemon.write()
    assert watch.poll()
    assert [source.name for source in before if source not in watch.sources] == ["StartLog"]
    assert not watch.poll()


def test_new_files_and_rotation_end_as_a_fresh_reading_does(daemon, watch):
    Daemon(daemon.path.with_name("StarterLog.slot1"))
    Daemon(daemon.path.parents[1] / "submit" / "ShadowLog")
    daemon.path.with_name("SchedLog.gz").write_bytes(gzip.compress(b"01/02/26 10:00:00 Packed\n"))
    watch.poll()
    daemon.rotate()
    watch.poll()
    assert described(watch.sources) == described(read_sources(watch.inputs))


def test_a_new_files_name_grows_only_where_it_would_clash(tmp_path):
    masters = [Daemon(tmp_path / host / "MasterLog") for host in ("submit", "exec1")]
    Daemon(tmp_path / "submit" / "XferStatsLog")
    watch = Watch(tmp_path / "submit", tmp_path / "exec1")
    masters[1].rotate()
    for name in ("StartLog", "XferStatsLog"):
        Daemon(tmp_path / "exec1" / name)
    watch.poll()
    names = {source.name for source in watch.sources if source.path.parent.name == "exec1"}
    assert names == {"exec1/MasterLog", "exec1/MasterLog.old", "StartLog", "exec1/XferStatsLog"}


def test_only_what_is_new_is_read_and_no_file_stays_open(daemon, monkeypatch):
    daemon.write(40_000)
    watch = Watch(daemon.path.parent)
    open_shared, read, files = follow.open_shared, [], []

    @contextmanager
    def counting(path):
        class Counter:
            def read(self, size):
                read.append(file.read(size))
                return read[-1]

            def seek(self, *where):
                return file.seek(*where)

        with open_shared(path) as file:
            files.append(file)
            yield Counter()

    monkeypatch.setattr(follow, "open_shared", counting)
    daemon.write()
    watch.poll()
    daemon.rotate()
    assert watch.lines() == sorted(daemon.written)
    assert 0 < sum(map(len, read)) < 50_000 < daemon.old.stat().st_size / 20
    assert all(file.closed for file in files)


def test_an_earlier_source_never_changes(daemon, watch, monkeypatch):
    monkeypatch.setattr(growing, "_IN_MEMORY", 100)
    earlier = []
    for _ in range(3):
        daemon.write(2)
        watch.poll()
        earlier.append((watch["exec1/StartLog"].text, b"".join(daemon.written)))
    daemon.path.write_bytes(daemon.line())
    watch.poll()
    for text, content in earlier:
        assert (text.size, text.read()) == (len(content), content)
        with text.view(5, text.size) as view:
            assert bytes(view) == content[5:]


def test_half_a_line_waits_for_its_end(daemon, watch):
    whole = list(daemon.written)
    line = daemon.line()
    daemon.append(line[:25])
    assert watch.lines() == whole
    daemon.append(line[25:])
    assert watch.lines() == daemon.written


def test_a_line_that_is_never_ended_is_shown_at_last(daemon, watch):
    daemon.append(b"01/02/26 10:00:00 Last wor")
    assert not watch.poll()
    watch.now += HALF_LINE_WAIT_S
    assert watch.lines()[-1] == b"01/02/26 10:00:00 Last wor"


def test_zeros_that_stand_for_bytes_on_their_way_are_read_again(daemon, watch):
    before, line = daemon.path.read_bytes(), daemon.line()
    daemon.append(bytes(len(line)))
    assert not watch.poll()
    daemon.path.write_bytes(before + line)
    os.utime(daemon.path, (1, 1))
    assert watch.lines() == daemon.written


def test_parts_that_are_rotated_away_are_kept_and_say_so(daemon, watch):
    for _ in range(3):
        daemon.rotate()
        watch.poll()
    assert watch.lines() == daemon.written
    kept = [source for source in watch.sources if source.path is None]
    assert [source.name for source in kept] == ["exec1/StartLog.old.kept1", "exec1/StartLog.old.kept2"]
    assert "no longer in the file" in kept[0].notes[-1]


def test_a_kept_part_keeps_a_first_line_that_another_log_also_has(daemon):
    master = daemon.path.with_name("MasterLog")
    master.write_bytes(daemon.written[0] + b"01/02/26 00:00:00 ** condor_master\n")
    watch = Watch(daemon.path.parent)
    daemon.path.write_bytes(daemon.line())
    watch.poll()
    assert watch["StartLog.kept1"].text.read() == b"".join(daemon.written[:3])


def test_a_jobs_growing_output_changes_nothing(daemon):
    output = daemon.path.with_name("job.out")
    output.write_bytes(b"step 1\n")
    watch = Watch(daemon.path.parent)
    output.write_bytes(b"step 1\nstep 2\n")
    assert not watch.poll()


def test_a_folder_that_was_empty_is_followed(tmp_path):
    watch = Watch(tmp_path)
    assert (watch.poll(), watch.follower.unreachable) == (False, ())
    Daemon(tmp_path / "StartLog")
    watch.poll()
    assert described(watch.sources) == described(read_sources([tmp_path]))


def test_an_archive_is_read_once_and_again_when_it_is_replaced(daemon):
    def pack(*names):
        with zipfile.ZipFile(daemon.path.with_name("logs.zip"), "w") as archive:
            for name in names:
                archive.writestr(f"submit/{name}", f"01/02/26 10:00:00 First line of {name}\n")

    pack("SchedLog")
    watch = Watch(daemon.path.parents[1])
    assert not watch.poll()
    pack("SchedLog", "ShadowLog")
    watch.poll()
    assert described(watch.sources) == described(read_sources(watch.inputs))
    watch.restart()
    assert not watch.poll()


def test_a_rotated_part_is_left_alone_since_windows_could_not_replace_it(daemon, watch, monkeypatch):
    daemon.rotate()
    watch.poll()
    touched = []
    for module, name in ((follow, "open_shared"), (os, "stat")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda path, real=real: touched.append(Path(path)) or real(path))
    daemon.write()
    assert watch.poll()
    watch.restart()
    assert not watch.poll()
    monkeypatch.undo()
    assert daemon.path in touched
    assert daemon.old not in touched


def test_a_single_file_is_followed_into_its_rotated_part(daemon):
    daemon.rotate()
    os.utime(daemon.old, (1, 1))
    watch = Watch(daemon.path)
    assert not watch.poll()
    daemon.rotate()
    assert watch.lines() == daemon.written[4:]


def test_a_file_that_is_cut_short_and_written_on_loses_nothing(daemon, watch):
    daemon.path.write_bytes(daemon.written[0])
    assert not watch.poll()
    daemon.write(5)
    assert watch.lines() == daemon.written


def test_a_file_that_is_copied_over_again_repeats_nothing(daemon, watch):
    daemon.write(3)
    content = daemon.path.read_bytes()
    for size in (0, 30, 90):
        daemon.path.write_bytes(content[:size])
        assert not watch.poll()
    daemon.path.write_bytes(content)
    assert watch.lines() == daemon.written


def test_the_event_logs_rewritten_header_does_not_make_it_another_file(tmp_path):
    header = b"008 (000.000.000) 2026-01-02 10:00:00 Global JobLog: ctime=1767348000 sequence=1 size=%-9d\n...\n"
    event = b"001 (007.000.000) 2026-01-02 10:00:01 Job executing on host: <192.0.2.1:9618>\n...\n"
    (tmp_path / "EventLog").write_bytes(header % 0 + event)
    watch = Watch(tmp_path)
    (tmp_path / "EventLog.old").write_bytes(header % 999 + event)
    (tmp_path / "EventLog").write_bytes(
        header.replace(b"sequence=1", b"sequence=2") % 0 + event.replace(b"007", b"008")
    )
    assert sum(b"(007.000.000)" in line for line in watch.lines()) == 1
    assert sum(b"(008.000.000)" in line for line in watch.lines()) == 1


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_log_in_another_encoding_repeats_nothing(tmp_path, encoding):
    lines = [f"01/02/26 10:00:{second:02} Zugriff für Müller verweigert\n" for second in range(30)]
    (tmp_path / "ShadowLog").write_bytes("".join(lines[:20]).encode(encoding))
    watch = Watch(tmp_path)
    assert not watch.poll()
    for length in (25, 30):
        (tmp_path / "ShadowLog").write_bytes("".join(lines[:length]).encode(encoding))
        assert watch.lines() == [line.encode() for line in lines[:length]]


@pytest.mark.parametrize("leaves_empty_folder", [False, True])
def test_a_share_that_goes_away_is_reported_and_caught_up_with(daemon, watch, tmp_path, leaves_empty_folder):
    share = watch.inputs[0]
    daemon.rotate()
    share.rename(tmp_path / "away")
    if leaves_empty_folder:
        share.mkdir()
    assert not watch.poll()
    assert watch.follower.unreachable == (share,)
    shutil.copytree(tmp_path / "away", share, dirs_exist_ok=True)
    assert watch.lines() == daemon.written
    assert watch.follower.unreachable == ()


def test_a_file_that_cannot_be_opened_is_tried_again(daemon, watch, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    daemon.write()
    with monkeypatch.context() as patch:
        patch.setattr(follow, "open_shared", refuse)
        assert not watch.poll()
    assert watch.follower.unreachable == (daemon.path,)
    assert watch.lines() == daemon.written


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from(["write", "half", "rotate", "dated", "truncate", "copytruncate", "restart"]), max_size=12),
    st.booleans(),
    st.sampled_from([b"", b"\r", b" " + b"x" * 900]),
)
def test_whatever_happens_every_line_is_there_once(steps, single_file, tail):
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(Path(folder, "StartLog"), tail=tail)
        watch = Watch(daemon.path if single_file else Path(folder))
        for number, step in enumerate(steps):
            if step == "half":
                line = daemon.line()
                daemon.append(line[:20])
                watch.poll()
                daemon.append(line[20:])
            elif step == "rotate":
                daemon.rotate()
            elif step == "dated":
                daemon.write()
                daemon.path.rename(f"{daemon.path}.20260102T1000{number:02}")
                watch.poll()
            elif step == "copytruncate":
                daemon.write()
                shutil.copy(daemon.path, f"{daemon.path}.1")
                watch.poll()
            elif step == "restart":
                watch.restart()
            if step.endswith("truncate"):
                daemon.path.write_bytes(b"")
            daemon.write()
            assert watch.lines() == daemon.written
