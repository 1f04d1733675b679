"""The columns that the scanner writes for one block of text. They are used again, and so stay in the cache."""

from typing import NamedTuple

import numpy as np

from viewer.parsing.records import Column

_SHORTEST_RECORD = 11


class Workspace(NamedTuple):
    """_kernel.c knows the fields by their order and width."""

    offset: Column
    line: Column
    written: Column
    pid: Column
    job: Column
    slot: Column
    shape: Column
    """Counted within the block."""
    row: Column
    kind: Column
    fact_pid: Column
    number: Column
    is_signal: Column
    address: Column
    hash_of_shape: Column
    first_of_shape: Column
    message: Column
    """Where each record's header ends."""
    first_variable: Column
    variables: Column
    """How far into its message each variable part starts."""

    @property
    def room(self) -> int:
        """The most bytes that a block may have."""
        return (len(self.offset) - 2) * _SHORTEST_RECORD


def workspace_for(size: int) -> Workspace:
    rows = size // _SHORTEST_RECORD + 3
    records, facts, others = (
        ("i8", "i4", "f8", "i4", "i8", "i4", "i4"),
        ("i4", "u1", "i4", "i8", "?", "i8"),
        ("i8", "i4", "i8", "i8"),
    )
    columns = [np.empty(rows, dtype) for dtype in (*records, *facts, *others)]
    return Workspace._make([*columns, np.empty(rows * _SHORTEST_RECORD // 2, np.uint16)])
