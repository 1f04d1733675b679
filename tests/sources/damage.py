"""The ways in which people and programs damage a log. Each takes its text and a seeded random generator."""

import html
import json
import re
import textwrap
from datetime import datetime

PROSE = "Hello,\n\nOur jobs misbehave, and I cannot see why. The log is below.\n\n"
SIGNATURE = "\nAny ideas?\n\nRegards,\nA. User\n-- \nExample Institute, phone 555 0100\n"
STAMP = re.compile(r"(?m)^\d\d/\d\d/\d\d \d\d:\d\d:\d\d")
RECORD = re.compile(r"\d\d/\d\d|\d{3} \(|\d{4}-\d\d|\d{10}")


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


def numbered(text, form):
    return "".join(form.format(number, line) + "\n" for number, line in enumerate(text.splitlines(), 95))


def in_mail(text, rng):
    return PROSE + text + SIGNATURE


def quoted(text, rng):
    mark = rng.choice(["> ", ">", "> > ", ">> ", "| "])
    return "A. User wrote:\n" + each_line(text, lambda line: mark + line)


def wrapped(text, rng):
    """At blanks, as a mail program does; a long word is left whole."""
    width = rng.choice([68, 72, 76, 78, 100])
    wrapper = textwrap.TextWrapper(width, expand_tabs=False, replace_whitespace=False)
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    return each_line(text, wrapper.fill)


def folded(text, rng):
    """At a column, as a terminal does."""
    width = rng.choice([72, 80, 100, 132])
    return each_line(text, lambda line: "\n".join(line[at : at + width] for at in range(0, len(line), width)))


def folded_and_trimmed(text, rng):
    return each_line(folded(text, rng), str.rstrip)


def wrapped_then_quoted(text, rng):
    return quoted(wrapped(text, rng), rng)


def quoted_then_wrapped(text, rng):
    return wrapped(each_line(text, lambda line: "> " + line), rng)


def folded_then_quoted(text, rng):
    return quoted(folded(text, rng), rng)


def doubled_blank_lines(text, rng):
    return text.replace("\n", "\n\n")


def wrapped_and_doubled(text, rng):
    return doubled_blank_lines(wrapped(text, rng), rng)


def non_breaking_spaces(text, rng):
    return text.replace(" ", "\u00a0") if rng.random() < 0.5 else text.replace("  ", "\u00a0 ")


def grep_prefixes(text, rng):
    return numbered(
        text, rng.choice(["{0}:{1}", "Log:{1}", "/var/log/condor/Log.old:{0}:{1}", "C:\\condor\\Log:{0}:{1}"])
    )


def line_numbers(text, rng):
    return numbered(text, rng.choice(["{:6}\t{}", "{:4} {}", "{} {}"]))


def indented(text, rng):
    indent = rng.choice(["  ", "    ", "\t"])
    return PROSE + each_line(text, lambda line: indent + line)


def diff_marks(text, rng):
    mark = rng.choice("+-")
    return each_line(text, lambda line: mark + line)


def collected(text, rng):
    prefix = rng.choice(["Mar  3 10:11:12 node7 condor_master[41]: ", "pool-1  | ", "2031-03-03T10:11:12.123456789Z "])
    return each_line(text, lambda line: prefix + line)


def fenced(text, rng):
    opening, closing = rng.choice(
        [("```\n", "\n```"), ("```text\n", "\n```"), ("```", "```"), ("It says: ```", "\n```")]
    )
    return f"{PROSE}{opening}{text.rstrip()}{closing}\nThat is all of it.\n"


def prompted(text, rng):
    prompt = rng.choice(["[root@node7 log]# ", "admin@node7:~$ ", "C:\\condor\\log>", "PS C:\\condor> "])
    return f"{prompt}cat Log\n{text}{prompt}\n"


def entities(text, rng):
    return text if "<c>" in text else html.escape(text)


def markdown_escapes(text, rng):
    return re.sub(r"([_*<>\[\]\\])", r"\\\1", text)


def written_line_ends(text, rng):
    return rng.choice([json.dumps, repr])(text) + "\n"


def padded(text, rng):
    return each_line(text, lambda line: line.ljust(160))


def unindented(text, rng):
    return each_line(text, lambda line: line.lstrip() if "\n...\n" in text else line)


def tabs_as_blanks(text, rng):
    return text.expandtabs(rng.choice([4, 8]))


def clipped_start(text, rng):
    return text[rng.choice([1, 2, 3] if RECORD.match(text) and text[2] in "/ 0" else [0]) :]


def two_on_a_line(text, rng):
    lines = text.splitlines()
    for at in sorted(rng.sample(range(1, len(lines)), min(3, len(lines) - 1)), reverse=True):
        if re.match(r"\d\d/\d\d|\d{3} \(", lines[at]):
            lines[at - 1 : at + 1] = [lines[at - 1] + rng.choice(["", " "]) + lines[at]]
    return "\n".join([*lines, ""])


def event_on_one_line(text, rng):
    return re.sub(
        r"(?m)^(0(?:0[5679]|1[23]) .*)\n((?:\t.*\n)+)",
        lambda event: f"{event[1]} {event[2].replace(chr(10), ' ')}\n",
        text,
    )


def elisions(text, rng):
    lines = text.splitlines()
    starts = [at for at, line in enumerate(lines) if RECORD.match(line)]
    for at in sorted(rng.sample(starts, min(2, len(starts))), reverse=True):
        lines.insert(at, rng.choice(["[...]", "<snip>", "...", "--", "[ 12 lines omitted ]"]))
    return "\n".join([*lines, ""])


def nul_runs(text, rng):
    lines = text.splitlines(keepends=True)
    lines.insert(rng.randrange(len(lines)), "\0" * rng.choice([7, 4096]))
    return "".join(lines) + "\0" * 100


def mixed_line_ends(text, rng):
    return "".join(line + rng.choice(["\n", "\r\n", "\r\r\n"]) for line in text.splitlines())


def restamped(text, rng):
    form = rng.choice(
        ["%d/%m/%y %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%Y/%m/%d %H:%M:%S", "%a %b %d %H:%M:%S %Y", "%d %b %Y %I:%M:%S %p",
         "%m/%d/%Y %I:%M:%S %p", "%Y%m%dT%H%M%S", "[%d/%b/%Y:%H:%M:%S]", "%m-%d-%Y %H:%M:%S"]
    )  # fmt: skip
    return STAMP.sub(lambda stamp: datetime.strptime(stamp[0], "%m/%d/%y %H:%M:%S").strftime(form), text)


DAMAGES = [
    in_mail, quoted, wrapped, folded, folded_and_trimmed, wrapped_then_quoted, quoted_then_wrapped, folded_then_quoted,
    doubled_blank_lines, wrapped_and_doubled, non_breaking_spaces, grep_prefixes, line_numbers, indented, diff_marks,
    collected, fenced, prompted, entities, markdown_escapes, written_line_ends, padded, unindented, tabs_as_blanks,
    clipped_start, two_on_a_line, event_on_one_line, elisions, nul_runs, mixed_line_ends, restamped,
]  # fmt: skip
