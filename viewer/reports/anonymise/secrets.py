"""Claim secrets, transfer keys, tokens and passwords. These go whether or not names are replaced."""

import re
from collections.abc import Iterator

from viewer.reports.anonymise.vocabulary import is_ordinary

REMOVED = "..."
"""What HTCondor itself writes in place of a claim's secret, so the logs read as usual."""

_KEY = (
    r"(?i:pass(?:word|wd|phrase)|secret|token|cookie|credential|(?:api|access|secret|private|session|signing)[_-]?key)"
)
_VALUE = r"""(?:"(?P<double>[^"\n]{1,9999})"|'(?P<single>[^'\n]{1,9999})'|(?P<bare>[^\s"'&;<>=][^\s"'&<>]*))"""
_SESSION_POLICY = r"(?:\[[^\]\n]{0,2000}\])?"
# Whatever group took part is the secret.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        # <startd>#started#sequence#[session policy]key
        rf"#\d{{6,12}}#\d{{1,10}}#(?=[\[\w])({_SESSION_POLICY}[\w+/=]*)",
        rf"#(?=\[[A-Z]\w+=)({_SESSION_POLICY}[\w+/=]*)",
        r"""(?i:trans(?:fer)?[ _]?key)(?:"><s>|["':= ]{1,5})(?:[0-9a-f]{1,8}#(\w+)|([0-9A-Fa-f]{12,})\b)""",
        r"KEYPRINTF: \[\d+\] (\w+)",
        r"SessionKey:([^\s\"']+)",
        r"munge_token (\S+)",
        r"(MUNGE:[\w+/=]{20,}:?)",
        r"generated password (.{1,256}) does not meet",
        r"(?i:Authorization)[\"':= ]{1,5}(?:Bearer|Basic|token) ([\w.~+/=-]+)",
        r"Bearer ([\w.~+/=-]{16,})",
        r"(?<![\w-])(eyJ[\w-]{6,}(?:\.[\w-]+){1,4})",
        r"\b(hv[sbr]\.[\w-]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|hf_[A-Za-z]{30,})",
        r"\b(A[KS]IA[0-9A-Z]{16})\b",
        r"://[^\s/:@]{1,128}:([^\s/]{1,256})@",
        r"[?&](?i:authz|sig|signature|key|X-Amz-Signature|X-Amz-Credential|X-Goog-Signature)=([^\s\"'&<>]+)",
        r"(?i:net use) [^\n]{0,300}?/(?i:user):\S+ ([^\s/\"]+)",
        r"condor_store_cred [^\n]{0,200}?-p (\S+)",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s*([\w+/=\s\\]{1,9000})",
        rf"{_KEY}\"><s>([^<\n]+)",
        rf"{_KEY}\"?(?:=| = |: (?=[\"'])){_VALUE}",
        rf"(?:(?<![\w-])--?[\w-]{{0,20}}| /){_KEY}[ :]{_VALUE}",
    )
]
# In prose, what follows is taken for a secret only if it looks like one: "TOKEN: No token found." holds none.
_IN_PROSE = re.compile(rf"{_KEY}(?: is|:)? ['\"]?(?![/\\~.]|[A-Za-z]:[/\\])([^\s'\"()]{{6,256}})(?<![.,:;])")
_NO_SECRET = re.compile(r"(?i:true|false|undefined|none|null|yes|no|[01]|\.\.\.)[,;)]?")
_CLAIM_IN_6_6 = re.compile(r">#(\d{6,10})(?![\d#.])")
_CLAIM_IN_6_7 = re.compile(r">#\d{9,10}#(\d{1,10})(?![\d#.])")


class Secrets:
    def __init__(self, old_claims: bool) -> None:
        """`old_claims`: a release that logged whole claim ids wrote the logs."""
        self.removed: set[str] = set()
        self._claims = [_CLAIM_IN_6_6, _CLAIM_IN_6_7] if old_claims else [_CLAIM_IN_6_6]
        self._numbers: dict[str, str] = {}

    def spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        for pattern in _PATTERNS:
            for match in pattern.finditer(text):
                group = match.lastindex or 0
                if match[group] and not _NO_SECRET.fullmatch(match[group]):
                    self.removed.add(match[group])
                    yield *match.span(group), REMOVED
        for match in _IN_PROSE.finditer(text):
            if _looks_random(match[1]):
                self.removed.add(match[1])
                yield *match.span(1), REMOVED
        # These ids are the credential and also what joins the logs, so each gets a number of its own.
        for pattern in self._claims:
            for match in pattern.finditer(text):
                if match[1] not in self._numbers.values():
                    self.removed.add(match[1])
                    yield *match.span(1), self._numbers.setdefault(match[1], f"{len(self._numbers) + 1:010}")


def _looks_random(word: str) -> bool:
    mixed = re.search(r"\d", word) and re.search(r"[A-Za-z]", word)
    return bool(mixed) and not is_ordinary(word) and not re.match(r"[A-Z_]+:\d|\w+=|<", word)
