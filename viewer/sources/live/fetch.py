"""Fetch logs from the hosts of a live pool into a folder for each host."""

import ipaddress
import re
import socket
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from viewer.progress import Progress
from viewer.sources.live import fetchlog, lognames
from viewer.sources.live.fetchlog import Call, Daemon, Reason, Refusal
from viewer.sources.live.local import find_tool

TIME_LIMIT_S = 120.0
"""For each host."""
_HOSTS_AT_ONCE = 6
_DAEMONS: tuple[Daemon, ...] = ("master", "startd", "schedd")

_SENTENCES: dict[Reason, str] = {
    "bad-name": "Nothing was fetched",
    "not-installed": "HTCondor is not installed or not set up on this machine, so condor_fetchlog cannot be run",
    "denied": "{host} refused: fetching a log needs the ADMINISTRATOR right, from its ALLOW_ADMINISTRATOR",
    "unknown-host": "The pool's collector does not know {host}",
    "no-answer": "No answer came for {host}",
    "no-such-log": "{host} has no such log, or its daemon cannot read it",
    "cannot-write": "The logs of {host} could not be saved",
    "failed": "condor_fetchlog failed for {host}",
}


@dataclass(frozen=True)
class Failure:
    reason: Reason
    sentence: str
    command: str | None
    """To run on a machine that may ask, such as the central manager. None where a name was not safe to pass on."""
    share: str | None
    """Where the logs are on a Windows host with the default installation."""


@dataclass(frozen=True)
class Fetched:
    """What came from one host. There can be both files and a failure, if it stopped part of the way."""

    host: str
    folder: Path
    files: tuple[Path, ...] = ()
    failure: Failure | None = None


def fetch_hosts(
    hosts: Iterable[str],
    folder: Path,
    *,
    logs: Sequence[str] | None = None,
    pool: str | None = None,
    time_limit_s: float = TIME_LIMIT_S,
    progress: Progress | None = None,
) -> list[Fetched]:
    """Fetch into `folder`/HOST/, with rotated parts, several hosts at a time. Raises only Cancelled.

    `logs` are condor_fetchlog's names, such as "STARTER.slot1"; None is every log that tells of jobs. A bare
    "STARTER" is every slot's log.
    """
    progress = progress or Progress()
    shares = {re.sub(r"^(slot|vm)[\d_]+@", "", host): 0.0 for host in hosts}

    def fetch_one(host: str) -> Fetched:
        def report(label: str, share: float) -> None:
            shares[host] = max(shares[host], share)
            progress.stage(label, sum(shares.values()) / len(shares), 1.0)

        return _Visit(Call(host, "MASTER", pool), folder, time_limit_s, progress, report).fetch(logs)

    with ThreadPoolExecutor(_HOSTS_AT_ONCE) as workers:
        return list(workers.map(fetch_one, list(shares)))


class _Visit:
    """The fetches from one host, in turn."""

    def __init__(
        self, call: Call, parent: Path, time_limit_s: float, progress: Progress, report: Callable[[str, float], None]
    ) -> None:
        self._call = call
        self._folder = parent / lognames.folder_name(call.host)
        self._deadline = time.monotonic() + time_limit_s
        self._progress = progress
        self._report = report
        self._files: dict[str, Path] = {}
        self._answered = False
        self._made_folder = False

    def fetch(self, logs: Sequence[str] | None) -> Fetched:
        wanted = list(logs or lognames.DAEMON_LOGS)
        self._call = first = replace(self._call, log=wanted[0] if logs else "STARTD")
        failure = None
        try:
            for log in wanted:
                replace(first, log=log).arguments()
            self._fetch_all(wanted)
            if not self._files:
                raise Refusal("no-such-log", ", ".join(wanted))
        except Refusal as refusal:
            failure = _failure(refusal, first)
        except OSError as error:
            failure = _failure(Refusal("cannot-write", f"{self._folder}: {error.strerror or error}"), first)
        finally:
            if self._made_folder and not self._files:
                with suppress(OSError):
                    self._folder.rmdir()
        self._report(f"Finished with {first.host}", 1.0)
        return Fetched(first.host, self._folder, tuple(self._files.values()), failure)

    def _fetch_all(self, wanted: list[str]) -> None:
        if "STARTER" in wanted and "STARTD" not in wanted:
            wanted.insert(0, "STARTD")  # The tool cannot list a folder; the StartLog names the slots.
        for done, log in enumerate(wanted):  # The list grows on the way.
            self._report(f"Fetching {lognames.file_name(log)} from {self._call.host}", done / (len(wanted) + 1))
            self._fetch_with_rotated(log)
            if log == "STARTER":
                start_logs = [path for name, path in self._files.items() if name.split(".")[0] == "STARTD"]
                wanted += [name for name in lognames.starter_logs(start_logs) if name not in wanted]

    def _fetch_with_rotated(self, log: str) -> None:
        current = self._fetch_file(log)
        if current is None or log == "HISTORY":  # The daemon joins the rotated history files itself.
            return
        old = self._fetch_file(f"{log}.old")
        if old and lognames.beginning(old) == lognames.beginning(current):
            self._fetch_file(log)  # It was rotated between the two fetches, so we hold one part twice.
        part: Path | None = current
        while part:
            names = [name for name in lognames.dated_predecessors(log, part) if name not in self._files]
            part = next(filter(None, map(self._fetch_file, names)), None)

    def _fetch_file(self, log: str) -> Path | None:
        """None if the host has no such file. An earlier copy is replaced only by a whole new one."""
        tool = find_tool("condor_fetchlog")
        if tool is None:
            raise Refusal("not-installed")
        if not self._folder.is_dir():
            self._folder.mkdir(parents=True, exist_ok=True)
            self._made_folder = True
        with tempfile.TemporaryDirectory(prefix=".fetching-", dir=self._folder) as scratch:
            partial = Path(scratch, "log")
            try:
                self._ask_any_daemon(tool, log, partial)
            except Refusal as refusal:
                if refusal.reason != "no-such-log":
                    raise
                return None
            if not partial.stat().st_size:
                return None
            self._files[log] = partial.replace(self._folder / lognames.file_name(log))
        return self._files[log]

    def _ask_any_daemon(self, tool: Path, log: str, into: Path) -> None:
        """The master is asked first. Where it is down or unknown, the startd or the schedd may still answer."""
        calls = [self._call]
        if not self._answered:
            calls = [replace(self._call, host=_name_of(self._call.host), daemon=daemon) for daemon in _DAEMONS]
        silences = []
        for call in calls:
            try:
                with into.open("wb") as output:
                    fetchlog.run(tool, replace(call, log=log), output, self._deadline, self._progress)
            except Refusal as refusal:
                if refusal.reason not in ("unknown-host", "no-answer"):
                    self._call, self._answered = call, True
                    raise
                silences.append(refusal)
                if time.monotonic() >= self._deadline:
                    break
            else:
                self._call, self._answered = call, True
                return
        raise next((refusal for refusal in silences if refusal.reason == "no-answer"), silences[0])


def _name_of(host: str) -> str:
    """Old logs name a host only by its address, but the collector knows it only by its name."""
    try:
        return socket.gethostbyaddr(str(ipaddress.ip_address(host)))[0]
    except (OSError, ValueError):
        return host


def _failure(refusal: Refusal, call: Call) -> Failure:
    said = str(refusal).rstrip(".")
    sentence = _SENTENCES[refusal.reason].format(host=call.host) + (f" ({said})." if said else ".")
    if refusal.reason == "bad-name":
        return Failure(refusal.reason, sentence, None, None)
    command = f"condor_fetchlog {' '.join(call.arguments())} > {lognames.file_name(call.log)}"
    machine = call.host.rpartition("@")[2]
    if ":" in machine:
        machine = machine.replace(":", "-") + ".ipv6-literal.net"
    return Failure(refusal.reason, sentence, command, rf"\\{machine}\C$\condor\log")
