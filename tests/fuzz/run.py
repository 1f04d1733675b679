"""Fuzz one target with atheris: python -m tests.fuzz.run TARGET FOLDER [libFuzzer's options]

FOLDER keeps the inputs that reached new code, and the findings.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["viewer"]):
    # These are otherwise imported when first needed, too late to be instrumented.
    import viewer.sources.mail
    import viewer.sources.outlook
    import viewer.sources.repair
    import viewer.sources.seven_zip
    from tests.fuzz.targets import TARGETS

    if "case" in sys.argv:
        import viewer.case  # noqa: F401

from tests.fuzz.seeds import seeds


def main():
    program, target, folder, *options = sys.argv
    inputs = Path(folder) / target
    inputs.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (inputs / f"seed-{number}").write_bytes(seed)
    defaults = ["-max_total_time=600", "-max_len=16384", "-timeout=60", f"-artifact_prefix={inputs}-"]
    atheris.Setup([program, str(inputs), *defaults, *options], TARGETS[target])
    atheris.Fuzz()


if __name__ == "__main__":
    main()
