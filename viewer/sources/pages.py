"""The text of a saved web page or an HTML mail, line by line as a browser shows it.

html.parser takes <IP:4905> for a tag and needs quadratic time on some broken pages, so this finds the tags itself.
"""

import html
import re
from collections.abc import Iterator

from viewer.progress import Progress
from viewer.sources.extract import Extract

_TAG = re.compile(
    r"""<(?P<closing>/?)(?P<name>[a-z][a-z0-9-]{0,30}(?::[a-z]{1,20})?)(?:[\s/](?:[^<>"]|"[^"<]*"){0,2000})?>"""
    r"|(?P<comment><!--)|<[!?][^<>]{0,500}>",
    re.IGNORECASE,
)
_HIDDEN = {name: re.compile(f"</{name}", re.IGNORECASE) for name in ("script", "style", "title", "svg")}
_COMMENT_END = re.compile("-->")
_BLOCKS = frozenset({"p", "div", "li", "tr", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6", "table", "ul", "ol"})
_SET_OFF = frozenset({"pre", "blockquote", "hr", "textarea"})
# Style sheets can keep line ends too, so one that comes before a time or an event's line always counts.
_KEPT_BREAK = re.compile(r"\d{3} \(\d|\d[-\d/]{2,9}[ T]\d\d?:\d\d:|\.\.\.$")
_ENTITY = re.compile(r"&(?:\w{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")


def page_text(source: Extract, progress: Progress) -> Extract:
    page = _Page(source)
    preformatted = 0
    for step, (tag, text, at) in enumerate(_tokens("\n".join(source.lines))):
        if step % 4096 == 0:
            progress.check()
        name = tag.lstrip("/")
        if name == "br":
            page.end_line(at, even_empty=True)
        elif name in _BLOCKS or name in _SET_OFF:
            page.end_line(at)
            if name in _SET_OFF and name != "pre":
                page.end_line(at, even_empty=True)
            if name in ("pre", "textarea"):
                preformatted = max(0, preformatted + (1 if tag == name else -1))
                page.just_opened = tag == name
        elif name in ("td", "th"):
            page.write(" ", at, collapse=True)
        for offset, line in enumerate(text.split("\n")):
            if offset and (preformatted or _KEPT_BREAK.match(line)):
                page.end_line(at + offset - 1, even_empty=bool(preformatted) and not page.just_opened)
            elif offset:
                page.write(" ", at + offset - 1, collapse=True)
            page.write(line, at + offset, collapse=not preformatted)
    page.end_line(len(source.lines) - 1)
    return page.shown


def _tokens(markup: str) -> Iterator[tuple[str, str, int]]:
    """Each tag or "", the text after it, and the index of the line on which that text starts."""
    position = line = 0
    name = ""
    while tag := _TAG.search(markup, position):
        yield name, markup[position : tag.start()], line
        name = (tag["closing"] or "") + (tag["name"] or "").lower()
        end = tag.end()
        if closer := _COMMENT_END if tag["comment"] else None if tag[0].endswith("/>") else _HIDDEN.get(name):
            closed = closer.search(markup, end)
            end = len(markup) if not closed else closed.end() if tag["comment"] else closed.start()
        line += markup.count("\n", position, end)
        position = end
    yield name, markup[position:], line


class _Page:
    def __init__(self, source: Extract) -> None:
        self._origin = source.origin
        self._pieces: list[str] = []
        self._first = self._last = 0
        self.shown = Extract()
        self.just_opened = False
        """A line end straight after <pre> is not shown."""

    def write(self, text: str, at: int, *, collapse: bool) -> None:
        if collapse:
            text = re.sub(" +", " ", text)
            text = text.lstrip(" ") if not self._pieces or self._pieces[-1].endswith(" ") else text
        if not text:
            return
        self._first = self._first if self._pieces else at
        self._last = at if text.strip() or not self._pieces else self._last
        # Only with its semicolon: addresses hold "&noUDP" and "&sock".
        self._pieces.append(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
        self.just_opened = False

    def end_line(self, at: int, *, even_empty: bool = False) -> None:
        if self._pieces or even_empty:
            first, last = (self._first, self._last) if self._pieces else (at, at)
            text = "".join(self._pieces).rstrip(" ").replace("\u00a0", " ")
            self.shown.add(text, self._origin[first][0], self._origin[last][1])
        self._pieces = []
        self.just_opened = False
