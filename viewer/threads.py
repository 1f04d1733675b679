"""Use all cores for work that runs in NumPy or the kernel, without the interpreter's lock."""

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_THREADS = 100_000


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item], records: int) -> list[Result]:
    """`records` is the size of the largest item: on small ones, threads would only wait for each other."""
    if records < _WORTH_THREADS:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))
