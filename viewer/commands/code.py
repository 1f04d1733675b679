"""`code`: what a number or a name in a log means."""

from argparse import Namespace

from viewer.commands import CommandError, console
from viewer.diagnosis.codes import look_up
from viewer.reports.plain import wrapped


def run(args: Namespace) -> int:
    query = " ".join(args.query)
    entries = look_up(query)
    if not entries:
        raise CommandError(f"No code matches '{query}'. Try a number, a name such as ENOENT, or words of its meaning.")
    for entry in entries:
        value = f"0x{entry.value % 2**32:08X}" if abs(entry.value) > 0xFFFFFF else str(entry.value)
        system = f" on {entry.system}" if entry.system else ""
        console.say([f"{entry.kind} {value}{system}  {entry.name}".rstrip()])
        console.say(wrapped(entry.meaning, console.width(), "    "))
    return 0
