import os
from contextlib import ExitStack

import pytest

from tests.pool.harness import UNPACKED, Pool


@pytest.fixture
def start_pool(monkeypatch):
    """Starts a pool with these settings and puts its tools on PATH. It is stopped after the test."""
    if UNPACKED not in os.environ:
        pytest.skip("needs a real HTCondor pool: run .ci/pool")
    with ExitStack() as stack:

        def start(**settings):
            pool = stack.enter_context(Pool(**settings))
            monkeypatch.setenv("PATH", str(pool.tools()), prepend=os.pathsep)
            return pool

        yield start
