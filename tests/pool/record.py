"""Provoke faults in real pools and keep their logs as fixtures: `.ci/pool record [--older] [FAULT…]`.

It writes what it knows into answer.json: the fault, the release and the clocks. The "jobs" there are written by whoever
records, from the fault and from HTCondor's own records, never from what the viewer says.
"""

import argparse
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tests.pool.faults import FAULTS
from tests.pool.harness import CURRENT, OLDER, Pool

FIXTURES = Path(__file__).parents[1] / "fixtures" / "pool"
_SECRETS = re.compile(rb"(#\d+#\d+#)(?:\[[^\]]*\])?[0-9a-f]{16,}|(\b[0-9a-f]{1,4}#)[0-9a-f]{16,}")


def without_secrets(text):
    """Claim ids and transfer keys lose their secret part."""
    return _SECRETS.sub(lambda found: (found[1] or found[2]) + b"...", text)


def keep_logs(pool, folder, whole=False):
    kept = (
        (pool.submit, pool.submit.logs, ("SchedLog", "ShadowLog")),
        (pool.submit, pool.submit.home, ("job.log", "*.dagman.out")),
        *((host, host.logs, ("StartLog", "StarterLog.slot*")) for host in pool.hosts[1:]),
    )
    if whole:
        kept += tuple((host, host.logs, ("[!.]*",)) for host in pool.hosts)
        kept += ((pool.submit, pool.submit.condor / "spool", ("history",)),)
    for host in pool.hosts:
        shutil.rmtree(folder / host.name, ignore_errors=True)
        (folder / host.name).mkdir(parents=True)
    for host, source, patterns in kept:
        # A MasterLog matters only where the master was told something or a daemon ended.
        eventful = re.search("Handling|Got SIG|exited|died", host.text("MasterLog"))
        for pattern in patterns + (("MasterLog",) if eventful else ()):
            for path in source.glob(pattern):
                (folder / host.name / path.name).write_bytes(without_secrets(path.read_bytes()))


def record(name, suite):
    fault = FAULTS[name]
    with Pool(suite, fault.submit, fault.execute) as pool:
        try:
            fault.provoke(pool)
            with suppress(TimeoutError):  # A starter of 23.9 lingers after a failed transfer.
                pool.wait_until_quiet(40)
        finally:
            version = pool.submit.run("condor_version").split()[1]
            folder = FIXTURES / (name if suite == CURRENT else f"{name}-v{version.split('.')[0]}")
            keep_logs(pool, folder, fault.whole)
    file = folder / "answer.json"
    answer = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    answer |= {"injected": fault.provoke.__doc__, "htcondor": version, "offset_s": pool.offset_s}
    file.write_text(json.dumps(answer, indent=1) + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=f"any of {', '.join(FAULTS)}; the default is all")
    parser.add_argument("--older", action="store_true", help=f"use the HTCondor of Debian {OLDER}")
    arguments = parser.parse_args()
    suite = OLDER if arguments.older else CURRENT
    with ThreadPoolExecutor(6) as workers:
        runs = {name: workers.submit(record, name, suite) for name in arguments.faults or FAULTS}
        for name, run in runs.items():
            print(f"{name}: {run.exception() or 'recorded'}", flush=True)
    return int(any(run.exception() for run in runs.values()))


if __name__ == "__main__":
    raise SystemExit(main())
