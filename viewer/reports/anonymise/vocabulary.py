"""Words that name nobody. A user or host called by one is replaced only where it plainly is the name."""

import re
from functools import cache

from viewer.resources import resource

# Accounts and domains that every pool has. Rules look for them, so they are never replaced.
_STANDARD = re.compile(
    r"""(?ix)
    condor | condor[_-]pool | condor-(?:reuse|run|slot|vm)[\w-]* | root | nobody\d* | system | administrators? | guest
    | daemon | (?:slot|vm|cod|glidein)[\d_]* | (?:submit|execute|negotiator)-side | family | child | parent | password
    | (?:un)?(?:authenticated|mapped\w*) | matchsession | anonymous\w* | condor_anonymous_user | unknown | undefined
    | null | none | unset | localhost | localdomain | local | builtin | nt\ authority | authority | workgroup | everyone
    | dedicatedscheduler | nice-user | ip\d* | x+ | public | default | all\ users | \d+
    """
)
# Names that HTCondor or the system makes up.
_GENERATED = re.compile(
    r"""(?ix)
    dir_\d+ | (?:cluster|proc|subproc|ickpt)\d*(?:\..*)? | x86(?:_64)? | win(?:32|64|nt\d*) | ipv[46] | lib(?:32|64)
    | condor_\w+(?:\.\w+)? | [a-z]\$ | admin\$ | [\d\W_]+ | system32 | python[\d.]*
    """
)
_EXAMPLES = re.compile(r"(?ms)^(?:example|near_miss) = ('''|\"\"\").*?\1|^source = [^\n]*")


def is_standard(name: str) -> bool:
    return bool(_STANDARD.fullmatch(name))


def is_ordinary(name: str) -> bool:
    return len(name) < 3 or name.lower() in _words() or bool(_GENERATED.fullmatch(name)) or is_standard(name)


@cache
def _words() -> frozenset[str]:
    """The words of HTCondor's messages and of our own, and every word that a rule looks for or says."""
    texts = [resource("ordinary-words.txt").read_text(encoding="utf-8")]
    texts += [_EXAMPLES.sub("", path.read_text(encoding="utf-8")) for path in resource("rules").rglob("*.toml")]
    return frozenset(re.findall(r"(?<![a-z\d])[a-z]{3,}(?![a-z\d])", "\n".join(texts).lower()))
