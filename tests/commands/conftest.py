from typing import NamedTuple

import pytest

from viewer.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch):
    """The command, in this process. A fault of its own fails the test instead of becoming a sentence."""
    monkeypatch.setenv("CONDOR_TIMELINE_DEBUG", "1")

    def call(*arguments):
        return Result(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return call
