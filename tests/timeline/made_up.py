"""Job event logs with as many attempts and hosts as a test or a benchmark wants."""

from datetime import datetime, timedelta

from viewer.case import open_case
from viewer.sources.model import Pasted

START = datetime(2025, 3, 4, 9, 0, 0)
_USAGE = (
    "\t\tUsr 0 00:00:00, Sys 0 00:00:00  -  Run Remote Usage\n\t\tUsr 0 00:00:00, Sys 0 00:00:00  -  Run Local Usage\n"
)
ENDINGS = {
    "completed": ("005", f"Job terminated.\n\t(1) Normal termination (return value 0)\n{_USAGE}"),
    "evicted": ("004", f"Job was evicted.\n\t(0) Job was not checkpointed.\n{_USAGE}"),
    "exception": ("007", "Shadow exception!\n\tCan no longer talk to condor_starter <192.0.2.9:9618>\n"),
    "held": (
        "012",
        "Job was held.\n\tJob has gone over memory limit of 128 megabytes. Peak usage: 300 megabytes.\n"
        "\tCode 34 Subcode 0\n",
    ),
}


def event(code, job, second, text):
    stamp = START + timedelta(seconds=second)
    return second, f"{code} ({job:03}.000.000) {stamp:%Y-%m-%d %H:%M:%S} {text.rstrip(chr(10))}\n...\n"


def address(host):
    ip = f"10.1.{host // 250}.{host % 250 + 1}"
    return f"<{ip}:9618?addrs={ip}-9618&alias=node{host}.physics.example.edu&noUDP&sock=startd_1_a>"


def submitted(job, second):
    host = "<10.0.0.1:9618?addrs=10.0.0.1-9618&alias=ap.physics.example.edu&noUDP&sock=schedd_1_a>"
    return event("000", job, second, f"Job submitted from host: {host}")


def attempt(job, host, start, end, ending):
    code, text = ENDINGS[ending]
    return [event("001", job, start, f"Job executing on host: {address(host)}"), event(code, job, end, text)]


def case_of(events):
    text = "".join(text for _, text in sorted(events, key=lambda each: each[0]))
    return open_case([Pasted("job.log", text.encode())])


def one_job(endings, hosts=1, run_s=300, wait_s=60):
    """A job whose attempts end in the given ways, on `hosts` hosts in turn."""
    events, second = [submitted(1, 0)], wait_s
    for number, ending in enumerate(endings):
        events += attempt(1, number % hosts, second, second + run_s, ending)
        if ending == "held" and number < len(endings) - 1:
            events.append(event("013", 1, second + run_s + wait_s // 2, "Job was released.\n\tvia condor_release"))
        second += run_s + wait_s
    return case_of(events)


def long_attempt(suspensions):
    """One attempt that is suspended, and reports more memory, every 10 minutes."""
    events = [submitted(1, 0), *attempt(1, 0, 5, 600 * (suspensions + 1), "evicted")]
    for turn in range(1, suspensions + 1):
        events += [
            event("006", 1, 600 * turn - 9, f"Image size of job updated: 9\n\t{turn}  -  MemoryUsage of job (MB)"),
            event("010", 1, 600 * turn, "Job was suspended.\n\tNumber of processes actually suspended: 1"),
            event("011", 1, 600 * turn + 100, "Job was unsuspended."),
        ]
    return case_of(events)


def pool(hosts, rounds, down=range(0), outage=range(0)):
    """Each host runs a job every 10 minutes. The `down` hosts fail theirs in the rounds of the `outage`."""
    events = []
    for turn in range(rounds):
        for host in range(hosts):
            job, start = turn * hosts + host + 1, turn * 600 + host * 7 % 90
            ending = "exception" if host in down and turn in outage else "completed"
            events += [submitted(job, start), *attempt(job, host, start + 5, start + 590, ending)]
    return case_of(events)
