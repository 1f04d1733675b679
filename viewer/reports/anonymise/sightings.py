"""Finding names and addresses by their form, or by the words around them."""

import re
from collections.abc import Callable, Iterator
from ipaddress import ip_address
from typing import Literal, NamedTuple

from viewer.reports.anonymise.contexts import CONTEXTS, DNS, LABEL, USER
from viewer.reports.anonymise.vocabulary import is_ordinary

Form = Literal["address", "machine", "realm", "user", "windows domain", "SID", "certificate", "folder"]


class Sighting(NamedTuple):
    form: Form
    """A "machine" is a host's name, with or without its domain. A "realm" follows a user's @, and may be either."""
    start: int
    end: int


_IPV4 = re.compile(r"(?<!\d)(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
_IPV6 = re.compile(r"(?<![^\W_])[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){2,8}(?<!\w:)(?![^\W_]|\.\d)")
# In `addrs=`, and in Windows share names, the colons are dashes.
_DASHED_IPV6 = re.compile(r"(?<=\[)[0-9A-Fa-f-]{4,39}(?=[\]%])|(?<=\\)[0-9A-Fa-f-]{4,39}(?=\.ipv6-literal)")
_SID = re.compile(r"S-1-(?:5-21|12-1)(?:-\d{1,10}){3,4}")

# Endings that are not also the endings of files, as .sh, .py, .pl, .in and .so are.
_TOP_LEVEL = (
    "com org net edu gov mil int info io ai eu cern cloud internal intranet lan corp localdomain ar at au be bg br ca "
    "ch cl cn co cz de dk ee es fi fr gr hk hr hu ie il ir it jp kr lt lu lv mx nl no nz pt ro ru se sg si sk su th "
    "tr tw ua uk us za"
)
SECOND_LEVEL = ("ac", "co", "com", "edu", "gov", "net", "org", "res", "ernet", "go", "or", "ne")
_DOTTED = re.compile(rf"(?<![\w-])(?<!\w\.){LABEL}(?:\.{LABEL}){{1,9}}(?![\w-])")
_PUBLIC_ENDING = re.compile(
    rf"(?i)\.(?:{'|'.join(_TOP_LEVEL.split())}|(?:{'|'.join(SECOND_LEVEL)})\.[a-z]{{2}}|\w[\w-]*\.local)$"
)
_ATTRIBUTE = re.compile(r"(?i)(?:my|target|java|javax|system|microsoft|condor_config)\.")

_FIELD = r"(?:DC|C|ST|L|O|OU|CN|UID|USERID|E|Email|emailAddress|serialNumber|street|postalCode)="
_VALUE, _LAST_VALUE = r"[^\n\"<>=]{1,128}?", r"([^\n\"<>=,;()]{1,128})"
_SUBJECT = re.compile(
    rf"(?:/{_FIELD}{_VALUE}(?=/{_FIELD})){{0,12}}/{_FIELD}{_LAST_VALUE}"
    rf"|\b(?:{_FIELD}{_VALUE}, ?(?={_FIELD})){{1,12}}{_FIELD}{_LAST_VALUE}"
    rf"|\bCN ?= ?{_LAST_VALUE}"
)
_COMMON_NAME = re.compile(r"\b(?:CN|UID)=(?:host/|UID:)?([^\W\d][^/,=\d]{2,60})(?<! )(?= \d|[/,]|$)")

_SLASH = r"(?:\\{1,4}|/)"
_PART = r"[^\s\\/\"'<>|:*?,;=()]{1,255}"
# A folder's name can hold blanks where a backslash shows its end.
_BELOW = rf"(?P<below>(?:{_SLASH}(?:{_PART}(?: [\w&+-]{{1,40}}){{1,4}}(?=\\)|{_PART})){{0,40}})"
_HOMES = (
    r"/(?:[a-z]{0,6}home[a-z]?\d{0,3}|users?|u\d?)(?:/[a-z](?=/))?/",
    rf"{_SLASH}(?i:Users|Documents and Settings|DOCUME~1){_SLASH}",
    r"(?<![\w~])~(?=\w+/)",
)
_HOME_OWNER = r"\w[\w.~$'-]{0,40}(?: [\w.'-]{1,40}){1,3}(?=\\)|\w[\w.~-]{0,62}(?<!\.)"
_HOME = re.compile(rf"(?:{'|'.join(_HOMES)})(?P<user>{_HOME_OWNER}){_BELOW}")
_UNC = re.compile(rf"(?:(?<![\w:.\\/$)])(?:\\{{2,4}}|//)|\\UNC\\{{1,2}})(?P<machine>{DNS})(?=[\\/]\S){_BELOW}")
_WORKING_FOLDER = re.compile(r"(?i:iwd|directory|home=|pwd=)\W{0,5}\S*$")

_SUPER_USERS = re.compile(r"(?:super users : |Super Users:\n)([^\n]*(?:\n\t[^\n]*)*)")
_LISTED_USER = re.compile(rf"(?<=[ \t]){USER}(?=,|$)", re.MULTILINE)


def sightings(text: str, is_known_domain: Callable[[str], bool]) -> Iterator[Sighting]:
    yield from _addresses(text)
    yield from (Sighting("SID", *match.span()) for match in _SID.finditer(text))
    yield from _subjects(text)
    for pattern in CONTEXTS:
        for match in pattern.finditer(text):
            for group, name in match.groupdict().items():
                if name and not (group.endswith("_if_rare") and _is_message_word(name)):
                    form = group.removesuffix("_if_rare").replace("_", " ")
                    yield Sighting(form, *match.span(group))  # type: ignore[arg-type]
    for match in _SUPER_USERS.finditer(text):
        for user in _LISTED_USER.finditer(text, *match.span(1)):
            yield Sighting("user", *user.span())
    yield from _paths(text)
    for match in _DOTTED.finditer(text):
        if _ATTRIBUTE.match(match[0]):
            continue
        # A file can be named after a host, so the name may end before the dotted word does.
        labels = match[0].split(".")
        for name in (".".join(labels[:size]) for size in range(len(labels), 1, -1)):
            inside = (name[dot.end() :] for dot in re.finditer(r"\.", name))
            if (_PUBLIC_ENDING.search(name) and (name == match[0] or name.count(".") > 1)) or any(
                map(is_known_domain, inside)
            ):
                wildcard = text.endswith("*.", 0, match.start())
                yield Sighting("realm" if wildcard else "machine", match.start(), match.start() + len(name))
                break


def address_in(text: str) -> str | None:
    """The usual spelling of an address, unless it is none or one that every machine has."""
    try:
        address = ip_address(text.replace("-", ":"))
    except ValueError:
        return None
    common = address.is_loopback or address.is_unspecified or address.is_multicast or text.startswith("255.")
    # "ad::add" and "::ffff" are well-formed, but an address in use has a digit early on.
    return (
        None
        if common or (not any(map(str.isdigit, text[:4])) and text[:2].lower() not in ("fc", "fd"))
        else str(address)
    )


def _is_message_word(name: str) -> bool:
    """Also a knob's or a function's name, such as UID_DOMAIN or user_priv."""
    return (all(map(is_ordinary, name.split("_"))) and not any(map(str.isdigit, name))) or is_ordinary(name)


def _addresses(text: str) -> Iterator[Sighting]:
    for pattern in (_IPV4, _IPV6, _DASHED_IPV6):
        for match in pattern.finditer(text):
            found = match[0]
            if pattern is _IPV6 and not address_in(found):
                found = found.rpartition(":")[0]  # it may have a port after it
            if address_in(found) and not text.endswith(("Version: ", "ersion ", '"v'), 0, match.start()):
                yield Sighting("address", match.start(), match.start() + len(found))


def _subjects(text: str) -> Iterator[Sighting]:
    for match in _SUBJECT.finditer(text) if "CN" in text or "/O" in text else ():
        # Nothing marks where the last value ends, so it stops before the first word that reads as part of the message.
        start, end = match.span(match.lastindex or 0)
        for word in re.finditer(r"(?<= )\S+|'(?!\w)|:(?= |$)", text[start:end]):
            bare = word[0].strip(".:'")
            if not bare or (bare.islower() and is_ordinary(bare) and bare not in ("de", "la", "di", "da", "du", "of")):
                end = start + word.start()
                break
        subject = text[match.start() : end].rstrip(" .")
        yield Sighting("certificate", match.start(), match.start() + len(subject))
        for name in _COMMON_NAME.finditer(subject):
            if not all(map(is_ordinary, name[1].split())) and not _DOTTED.fullmatch(name[1]):
                yield Sighting("user", match.start() + name.start(1), match.start() + name.end(1))


def _paths(text: str) -> Iterator[Sighting]:
    """In a home folder or on a share every folder's name goes. The file's name stays: explanations turn on it."""
    forms: tuple[tuple[re.Pattern[str], Form], ...] = ((_HOME, "user"), (_UNC, "machine"))
    for pattern, form in forms:
        for match in pattern.finditer(text):
            # "/dir_9/user/notes" is no home folder.
            if not (match[0].startswith(("/u/", "/user/")) and not match["below"]):
                yield Sighting(form, *match.span(form))
            parts = list(re.finditer(r"[^\\/]+", match["below"]))
            whole = text[match.end() : match.end() + 1] in ("/", "\\") or (form == "machine" and len(parts) == 1)
            if not (whole or _WORKING_FOLDER.search(text, max(match.start() - 100, 0), match.start())):
                parts = parts[:-1]
            for part in parts:
                name, start = part[0].rstrip("."), match.start("below") + part.start()
                if not is_ordinary(name) and not name.startswith("."):
                    yield Sighting("folder", start, start + len(name))
