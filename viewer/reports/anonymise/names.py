"""The list of names that were found, each with its one stand-in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Address, ip_address, ip_network
from itertools import chain, count
from typing import Literal

from viewer.reports.anonymise.vocabulary import is_ordinary

Kind = Literal[
    "submit host", "execute host", "host", "domain", "organisation", "address", "user", "windows domain", "SID",
    "certificate", "folder", "word",
]  # fmt: skip
HOSTS = ("submit host", "execute host", "host")

# The first form that no real name has is used, so that a stand-in is never taken for another machine's real name.
_FORMS: dict[Kind, tuple[str, ...]] = {
    "submit host": ("submit{}", "access{}", "submithost{}"),
    "execute host": ("exec{}", "worker{}", "exechost{}"),
    "host": ("host{}", "machine{}", "otherhost{}"),
    "organisation": ("org{}", "organisation{}"),
    "user": ("user{}", "person{}", "someone{}"),
    "windows domain": ("DOMAIN{}", "WINDOMAIN{}"),
    "SID": ("S-1-5-21-0-0-0-{}",),
    "certificate": ("/CN=subject{}",),
    "folder": ("folder{}", "somefolder{}"),
    "word": ("word{}", "hidden{}"),
}
_FOR_DOCUMENTS = [ip_network(block) for block in ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "198.18.0.0/15")]
_PRIVATE = [ip_network(block) for block in ("10.254.0.0/16", "172.31.0.0/16", "192.168.0.0/16", "10.0.0.0/8")]
_SELF_ASSIGNED = ip_network("169.254.0.0/16")
_RUN = re.compile(r"[^\W\d_]+|\d+")


@dataclass(eq=False)
class Replacement:
    kind: Kind
    original: str
    stand_in: str = ""
    wanted: bool = True
    """False keeps the original."""
    used: bool = False
    implied: bool = False
    """Not seen by itself, only as a part of a longer domain."""


class Names:
    def __init__(self) -> None:
        self.known: dict[str, Replacement] = {}
        self._issued: set[str] = set()
        self._waiting: list[Replacement] = []
        self._supplies: dict[str, Iterator[str]] = {}
        self._by_first_run: dict[str, list[tuple[int, str]]] = {}
        self._anywhere: list[str] = []

    def get(self, name: str) -> Replacement | None:
        return self.known.get(_folded(name))

    def is_stand_in(self, name: str) -> bool:
        return _folded(name) in self._issued and _folded(name) not in self.known

    def add(self, kind: Kind, name: str, implied: bool = False) -> Replacement:
        key = _folded(name)
        if (entry := self.known.get(key)) is None:
            entry = self.known[key] = Replacement(kind, name, implied=implied)
            self._waiting.append(entry)
            if kind != "address" and not is_ordinary(name):
                self._index(key)
        entry.implied &= implied
        if kind == "word":
            # The user asked for it, so it goes even where it is ordinary, or a part of a longer word.
            self._anywhere.append(key) if len(key) >= 4 or not _RUN.search(key) else self._index(key)
        return entry

    def change(self, entry: Replacement, stand_in: str) -> None:
        entry.stand_in = stand_in
        self._issued.add(_folded(stand_in))

    def assign(self) -> None:
        """Give the new names their stand-ins: shorter domains first, since longer ones are built on them."""
        waiting, self._waiting = self._waiting, []
        for entry in sorted(waiting, key=lambda e: (e.implied, e.original.count(".") * (e.kind == "domain"))):
            self.change(entry, next(name for name in self._supply(entry) if self._is_free(name)))

    def occurrences(self, text: str) -> Iterator[tuple[int, int, Replacement]]:
        """Where the names that are not ordinary words stand, in any case: "jdoe" in "Owner_JDoe" and "jdoe2.log"."""
        folded = _folded(text)
        for run in _RUN.finditer(folded):
            for lead, key in self._by_first_run.get(run[0], ()):
                start = run.start() - lead
                if start >= 0 and folded.startswith(key, start) and _stands_alone(folded, start, start + len(key)):
                    yield start, start + len(key), self.known[key]
        for key in self._anywhere:
            for match in re.finditer(re.escape(key), folded):
                yield *match.span(), self.known[key]

    def _index(self, key: str) -> None:
        if run := _RUN.search(key):
            self._by_first_run.setdefault(run[0], []).append((run.start(), key))

    def _is_free(self, name: str) -> bool:
        return _folded(name) not in self.known and _folded(name) not in self._issued

    def _supply(self, entry: Replacement) -> Iterator[str]:
        if entry.kind == "address":
            return self._addresses(entry.original)
        if entry.kind == "domain":
            return self._domains(entry.original)
        if entry.kind not in self._supplies:
            taken = {re.sub(r"\d+$", "{}", key) for key in self.known}
            forms = _FORMS[entry.kind]
            form = next((form for form in forms if form.lower() not in taken), forms[-1])
            self._supplies[entry.kind] = map(form.format, count(1001 if entry.kind == "SID" else 1))
        return self._supplies[entry.kind]

    def _domains(self, domain: str) -> Iterator[str]:
        """A subdomain stays a subdomain, since HTCondor compares UID_DOMAIN with the end of a host's name."""
        labels = domain.split(".")
        for parent in (self.get(".".join(labels[cut:])) for cut in range(1, len(labels))):
            if parent and parent.stand_in and parent.kind == "domain":
                return (f"site{number}.{parent.stand_in}" for number in count(1))
        return chain(("example.org", "example.net", "example.com"), (f"site{n}.example.org" for n in count(1)))

    def _addresses(self, original: str) -> Iterator[str]:
        """A private address stays private and a link-local one link-local: either can be the fault."""
        address = ip_address(original)
        if not isinstance(address, IPv4Address):
            prefix = "fe80" if address.is_link_local else "fd00" if original.startswith(("fc", "fd")) else "2001:db8"
            return self._supplies.setdefault(prefix, (f"{prefix}::{n >> 16:x}:{n & 0xFFFF:x}" for n in count(0x10001)))
        private = address.is_private and not any(address in block for block in _FOR_DOCUMENTS)
        blocks = [_SELF_ASSIGNED] if address.is_link_local else _PRIVATE if private else _FOR_DOCUMENTS
        if (family := str(blocks[0])) not in self._supplies:
            real = [ip_address(entry.original) for entry in self.known.values() if entry.kind == "address"]
            unused_first = sorted(blocks, key=lambda block: any(each in block for each in real))
            self._supplies[family] = (str(host) for block in (*unused_first, _PRIVATE[-1]) for host in block.hosts())
        return self._supplies[family]


def _folded(text: str) -> str:
    # The Turkish dotted capital is the one letter whose lower case is longer, which would shift every position.
    return text.replace("İ", "i").lower()


def _stands_alone(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    if end - start < 4:
        return not before.isalnum() and not after.isalnum()
    return not (after.isdigit() if text[end - 1].isdigit() else after.isalpha() and text[end - 1].isalpha())
