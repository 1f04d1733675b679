"""Replacing what identifies a site or a person, in such a way that the logs still join.

A name is found by its form or by the words around it (`sightings`), gets one stand-in (`names`), and is from then on
replaced wherever it stands. A name that is also an ordinary word (`vocabulary`) is replaced only where it was sighted,
so that a host called "submit" does not change "submit host" in a message.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from viewer.reports.anonymise.escapes import Unescaped
from viewer.reports.anonymise.names import HOSTS, Kind, Names, Replacement
from viewer.reports.anonymise.secrets import Secrets
from viewer.reports.anonymise.sightings import SECOND_LEVEL, Sighting, address_in, sightings
from viewer.reports.anonymise.vocabulary import is_ordinary, is_standard

if TYPE_CHECKING:
    from viewer.case import Case, Job

__all__ = ["Anonymiser", "Replacement"]

Found = tuple[int, int, Replacement]
_HOST_NAME = re.compile(r"\w[\w.-]*")
_PUBLIC_SITES = re.compile(
    r"(?i)(?:.*\.)?(?:htcondor\.(?:org|readthedocs\.io)|microsoft\.com|docker\.(?:io|com)|github\.com|ipv6-literal\.net)"
)
_LOG_NAMED_AFTER = re.compile(r"[A-Z]\w+Log\.(?:(?:slot|vm)[\d_]+\.)?(?=\w)")
_SIDES: dict[str, Kind] = {"submit": "submit host", "execute": "execute host"}
_WHOLE_CLAIM_IDS = re.compile(r"6\.(?:[0-8]\.|9\.[0-2]\b)")
_LINES_STUDIED = 3000


class Anonymiser:
    """Call it on any text. Secrets always go; names and addresses go while `enabled`."""

    def __init__(self, case: Case, job: Job | None = None, *, enabled: bool = True, words: Iterable[str] = ()) -> None:
        self.enabled = enabled
        self._names = Names()
        self._secrets = Secrets(any(_WHOLE_CLAIM_IDS.match(host.version or "") for host in case.hosts))
        used = {attempt.host for attempt in job.attempts[:200]} if job else set()
        # The job's own hosts and owner come first, to get the low numbers.
        for host in sorted(case.hosts, key=lambda host: host.index > 0 and host.name not in used):
            for name in (host.name, *host.addresses):
                if address := address_in(name):
                    self._names.add("address", address)
                elif _HOST_NAME.fullmatch(name):
                    list(self._machine(name, 0, _SIDES.get(host.side, "host")))
                elif not all(map(is_ordinary, name.split())):  # named after its folder, such as "Jo's PC"
                    self._names.add(_SIDES.get(host.side, "host"), name)
        for owner in filter(None, [job.owner if job else None, *case.job_table.owners]):
            list(self._user(owner.partition("@")[0], 0))
        for word in words:
            self.add_word(word)
        self.learn(_texts_to_study(case, job))

    def __call__(self, text: str) -> str:
        self._names.assign()
        if self.enabled and (whole := self._names.get(text)) and whole.kind in (*HOSTS, "user"):
            return self._stand_in(whole, text)
        view = Unescaped(text)
        edits = _without_overlaps(self._secrets.spans(view.text))
        if self.enabled:
            edits = _without_overlaps([*edits, *self._name_edits(view.text, edits)])
        pieces, done = [], 0
        for start, end, replacement in edits:
            pieces += [text[done : view.written_at(start)], replacement]
            done = view.written_at(end)
        return "".join(pieces) + text[done:]

    def learn(self, texts: Iterable[str]) -> None:
        """Look for names in text that is yet to be replaced, so that they go in the text before it too."""
        for text in texts:
            list(self._sighted(Unescaped(text).text))

    def add_word(self, word: str) -> None:
        if word.strip():
            self._names.add("word", word.strip()).wanted = True

    def change(self, replacement: Replacement, stand_in: str) -> None:
        """Raises ValueError, with the reason, for a stand-in that would keep the logs from joining."""
        if replacement.kind == "address":
            if not address_in(stand_in) or (":" in stand_in) != (":" in replacement.original):
                raise ValueError(f"An address needs another of its kind, such as {replacement.stand_in}.")
        elif not re.fullmatch(r"/CN=[\w.-]+" if replacement.kind == "certificate" else r"\w[\w.-]*", stand_in):
            raise ValueError(f"Use letters, digits, dots and dashes, as in {replacement.stand_in}.")
        for other in self._names.known.values():
            if other is not replacement and stand_in.lower() in (other.stand_in.lower(), other.original.lower()):
                raise ValueError(f"{stand_in} already means another name, and the two would be taken for one.")
        self._names.change(replacement, stand_in)

    @staticmethod
    def renamed(text: str, changes: Mapping[str, str]) -> str:
        """Text that was masked earlier, with some of its stand-ins exchanged."""
        dashed = {old.replace(":", "-"): new.replace(":", "-") for old, new in changes.items() if ":" in old}
        changes = {**dashed, **changes}
        if not changes:
            return text
        choices = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
        return re.sub(rf"(?:(?<![^\W_])|(?<=%..))(?:{choices})(?![^\W_])", lambda match: changes[match[0]], text)

    @property
    def replacements(self) -> list[Replacement]:
        """Those that have been met so far, and the user's own words. This list must never be part of an output."""
        self._names.assign()
        return [entry for entry in self._names.known.values() if entry.used or entry.kind == "word"]

    @property
    def secrets_removed(self) -> int:
        return len(self._secrets.removed)

    def _name_edits(self, text: str, secrets: list[tuple[int, int, str]]) -> Iterator[tuple[int, int, str]]:
        for start, end, _ in secrets:
            text = text[:start] + "." * (end - start) + text[end:]
        found = list(self._sighted(text))
        self._names.assign()
        done = 0
        for start, end, entry in sorted([*found, *self._names.occurrences(text)], key=lambda f: (f[0], -f[1])):
            if start >= done:
                done = end
                if entry.wanted:
                    yield start, end, self._stand_in(entry, text[start:end])
                entry.used = True

    def _stand_in(self, entry: Replacement, written: str) -> str:
        entry.used = True
        if not entry.wanted:
            return written
        return entry.stand_in.replace(":", "-") if entry.kind == "address" and "-" in written else entry.stand_in

    def _sighted(self, text: str) -> Iterator[Found]:
        for sighting in sightings(text, self._is_domain):
            yield from self._named(sighting, text[sighting.start : sighting.end])

    def _named(self, sighting: Sighting, name: str) -> Iterator[Found]:
        match sighting.form:
            case "address":
                yield from self._whole("address", address_in(name) or name, sighting.start, sighting.end)
            case "machine":
                yield from self._machine(name, sighting.start, "host")
            case "realm" if "." not in name and name.isupper():
                yield from self._whole("windows domain", name, sighting.start, sighting.end)
            case "realm":
                yield from self._machine(name, sighting.start, "host", may_be_domain=True)
            case "user":
                yield from self._user(name, sighting.start)
            case "windows domain" if "." in name:
                yield from self._machine(name, sighting.start, "host", may_be_domain=True)
            case kind:
                yield from self._whole(kind, name, sighting.start, sighting.end)

    def _whole(self, kind: Kind, name: str, start: int, end: int) -> Iterator[Found]:
        if name and not is_standard(name) and not self._names.is_stand_in(name):
            yield start, end, self._names.add(kind, name)

    def _user(self, name: str, start: int) -> Iterator[Found]:
        # An accounting group comes before the user's name: group_physics.jdoe.
        grouped = name.startswith(("group_", "nice-user.")) or any(map(self._names.is_stand_in, name.split(".")))
        parts = name.split(".") if grouped else name.removesuffix("$").split("\\")
        for part in parts:
            yield from self._whole("user", part, start, start + len(part))
            start += len(part) + 1

    def _machine(self, name: str, start: int, kind: Kind, may_be_domain: bool = False) -> Iterator[Found]:
        """A host and its domain are replaced apart, so that the short name and the full name still agree."""
        if _PUBLIC_SITES.fullmatch(name) or re.fullmatch(r"[\d.]+", name) or self._names.is_stand_in(name):
            return
        if lead := _LOG_NAMED_AFTER.match(name):
            start, name = start + lead.end(), name[lead.end() :]
        labels = name.split(".")
        is_host = self._is_host(labels[0]) or self._names.is_stand_in(labels[0]) or kind != "host"
        known = self._names.get(name)
        is_domain = len(labels) > 1 and (may_be_domain or len(labels) <= _registered_labels(labels))
        if is_host or not (is_domain or (known and known.kind == "domain")):
            yield from self._whole(kind, labels[0], start, start + len(labels[0]))
            start, labels = start + len(labels[0]) + 1, labels[1:]
        yield from self._domain(labels, start)

    def _domain(self, labels: list[str], start: int) -> Iterator[Found]:
        name = ".".join(labels)
        if not name or (len(labels) == 1 and is_ordinary(name)) or self._names.is_stand_in(name):
            return
        yield from self._whole("domain", name, start, start + len(name))
        registered = labels[-_registered_labels(labels) :]
        if len(registered) > 1 and not self._names.is_stand_in(".".join(registered)):
            self._names.add("domain", ".".join(registered), implied=True)
            if not is_ordinary(registered[0]):
                self._names.add("organisation", registered[0], implied=True)

    def _is_domain(self, name: str) -> bool:
        entry = self._names.get(name)
        return entry is not None and entry.kind == "domain"

    def _is_host(self, label: str) -> bool:
        entry = self._names.get(label)
        return entry is not None and entry.kind in HOSTS


def _registered_labels(labels: list[str]) -> int:
    """How many labels the organisation's own domain has: two in mit.edu, three in cam.ac.uk."""
    return 3 if len(labels) > 2 and labels[-2].lower() in SECOND_LEVEL and len(labels[-1]) == 2 else 2


def _without_overlaps(edits: Iterable[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """In order. Edits that overlap become one that covers both."""
    kept: list[tuple[int, int, str]] = []
    for start, end, replacement in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if kept and start < kept[-1][1]:
            kept[-1] = (kept[-1][0], max(end, kept[-1][1]), kept[-1][2])
        else:
            kept.append((start, end, replacement))
    return kept


def _texts_to_study(case: Case, job: Job | None) -> Iterator[str]:
    """One line of each shape is enough to meet the job's names before any text is replaced."""
    if job:
        firsts = np.sort(np.unique(job.lines.shapes(), return_index=True)[1])
        yield "\n".join(line.text for line in job.lines.take(firsts[:_LINES_STUDIED]))
    yield "\n".join(line.text for finding in case.findings[:200] for line in finding.evidence[:3])
    yield "\n".join(source.name for source in case.sources[:_LINES_STUDIED])
