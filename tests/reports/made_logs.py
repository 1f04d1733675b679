"""Small logs, written for these tests."""

from datetime import datetime, timedelta

START = datetime(2024, 5, 10, 15, 0, 0)
MISSING_INPUT = (
    "Error from slot1@wopr.nordlund.edu: SHADOW at 128.104.55.2 failed to send file(s) to <128.104.55.12:9618>: "
    "error reading from /home/jokafor/quasars/in.dat: (errno 2) No such file or directory"
)


def job_log(jobs=1, attempts=1, reason=MISSING_INPUT, failing=None):
    """Each of the first `failing` jobs is held and released `attempts` times; the others finish."""
    events = []

    def event(code, job, second, text):
        events.append((second, f"{code} ({job}.000.000) {START + timedelta(seconds=second)} {text}\n...\n"))

    for job in range(1, jobs + 1):
        event("000", job, 0, "Job submitted from host: <128.104.55.2:9618?alias=kestrel.nordlund.edu>")
        fails = failing is None or job <= failing
        for attempt in range(attempts if fails else 1):
            at = 10 + attempt * 1000
            if attempt:
                event("013", job, at - 5, "Job was released.\n\tvia condor_release (by user jokafor)")
            event("001", job, at, "Job executing on host: <128.104.55.12:9618?alias=wopr.nordlund.edu>")
            if fails:
                event("012", job, at + 60 + job, f"Job was held.\n\t{reason}\n\tCode 13 Subcode 2")
            else:
                event("005", job, at + 60, "Job terminated.\n\t(1) Normal termination (return value 0)")
    return "".join(text for _, text in sorted(events, key=lambda pair: pair[0]))


def saved(folder, text=None, name="job.log"):
    path = folder / name
    path.write_bytes((job_log() if text is None else text).encode())
    return path
