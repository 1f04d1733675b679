"""The lines of an event that say what the job used: CPU time, bytes and the table of resources."""

from collections.abc import Iterator

from viewer.parsing.transcribe.ad import Ad, Expression, unparse

_UNITS = {"Memory": "MB", "Disk": "KB", "Gpus": "Average", "GpusMemory": "MB", "TimeExecute": "s", "TimeSlotBusy": "s"}


def usage_lines(ad: Ad, indent: str = "\t\t") -> Iterator[str]:
    for span in ("Run", "Total"):
        for side in ("Remote", "Local"):
            if usage := ad.text(f"{span}{side}Usage"):
                yield f"{indent}{usage}  -  {span} {side} Usage"


def byte_lines(ad: Ad, who: str = "Job") -> Iterator[str]:
    for prefix, span in (("", "Run"), ("Total", "Total")):
        for way in ("Sent", "Received"):
            if (amount := ad.integer(f"{prefix}{way}Bytes")) is not None:
                yield f"\t{amount}  -  {span} Bytes {way} By {who}"


def resource_table(ad: Ad) -> Iterator[str]:
    names = {name[7:] for name, _ in ad if name.startswith("Request") and name != "Request"}
    names |= {name[:-5] for name, value in ad if name.endswith("Usage") and isinstance(value, int | float)}
    names = {name.removesuffix("Average") for name in names}
    rows = {
        f"{name} ({_UNITS[name]})" if name in _UNITS else name: (
            _cell(ad, f"{name}AverageUsage") or _cell(ad, f"{name}Usage"),
            _cell(ad, f"Request{name}"),
            _cell(ad, name),
            unparse(ad.get(f"Assigned{name}") or Expression()),
        )
        for name in sorted(names, key=str.lower)
    }
    if not rows:
        return
    used, asked, given = (max(least, *(len(row[at]) for row in rows.values())) for at, least in enumerate((8, 8, 9)))
    allocated = "Allocated" if any(row[2] for row in rows.values()) else ""
    assigned = "Assigned" if any(row[3] for row in rows.values()) else ""
    yield f"\tPartitionable Resources : {'Usage':>{used}} {'Request':>{asked}} {allocated:>{given}} {assigned}"
    for label, row in rows.items():
        yield f"\t   {label:<20} : {row[0]:>{used}} {row[1]:>{asked}} {row[2]:>{given}} {row[3]}"


def _cell(ad: Ad, name: str) -> str:
    value = ad.get(name)
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.2f}"
    return str(value) if isinstance(value, int) else ""
