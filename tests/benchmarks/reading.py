"""How fast files become sources: python -m tests.benchmarks.reading [FOLDER…]

Without a folder it times 2,000 small logs, and the repair of a wrapped and quoted one.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from tests.sources import damage, samples
from viewer.parsing.transcribe import as_classic
from viewer.sources import Pasted, read_sources


def report(label, inputs, transcribe=False):
    best = (float("inf"), 0)
    for _ in range(3):
        wall, processor = time.perf_counter(), time.process_time()
        sources = read_sources(inputs)
        if transcribe:
            as_classic(sources[0].passages[0])
        best = min(best, (time.perf_counter() - wall, time.process_time() - processor))
        files, size = len(sources), sum(source.text.size for source in sources)
        del sources
    print(f"{label}: {files:,} files, {size / 1e6:,.0f} MB, {best[0]:.2f} s, {best[1]:.2f} s of CPU (best of 3)")


def main(folders):
    for folder in folders:
        report(folder, [folder])
    if folders:
        return
    with tempfile.TemporaryDirectory() as folder:
        for number in range(2000):
            path = Path(folder, f"host{number // 10}", f"StarterLog.slot{number % 10}")
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(samples.STARTER_LOG.encode() * 29)
        report("small clean logs", [folder])
    mail = damage.wrapped_then_quoted(samples.SHADOW_LOG, random.Random(0)) * 2000
    report("wrapped and quoted", [Pasted("mail", mail.encode())])
    large = samples.STARTER_LOG * 100_000
    report("day-first dates", [Pasted("log", large.replace("12/25/26", "25.12.2026").encode())])
    report("line numbers", [Pasted("log", damage.line_numbers(large, random.Random(0)).encode())])
    report("XML events", [Pasted("job.log", samples.XML_LOG.encode() * 10_000)], transcribe=True)


if __name__ == "__main__":
    main(sys.argv[1:])
