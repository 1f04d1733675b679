"""Records and the facts that they state, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]
NO_NUMBER = -(1 << 62)  # exit statuses can be negative
_FEW_KINDS, _FEW_VALUES = 12, 5000


def absent(size: int, dtype: Any = np.int32) -> Column:
    """A column of -1 that takes no memory. It cannot be written to."""
    return np.broadcast_to(np.array(-1, dtype), size)


def is_constant(column: Column) -> bool:
    return len(column) > 0 and column.strides == (0,)


def among(values: Column, *wanted: int) -> Column:
    """Like `np.isin` for small non-negative numbers, and far quicker."""
    if not wanted or len(wanted) > _FEW_KINDS or len(values) < _FEW_VALUES:
        table = np.zeros(256, bool)
        table[list(wanted)] = True
        return table.take(values)
    found: Column = values == int(wanted[0])
    for other in wanted[1:]:
        found |= values == int(other)
    return found


def joined(columns: Sequence[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    if all(is_constant(column) and column[0] == columns[0][0] for column in columns):
        return np.broadcast_to(columns[0][0], sum(map(len, columns)))
    return np.concatenate(columns)


@dataclass(slots=True)
class Table:
    """Columns of equal length."""

    def columns(self) -> list[Column]:
        return [getattr(self, field.name) for field in fields(self)]

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def take(self, rows: Column | slice) -> Self:
        return type(self)(*(column[rows] for column in self.columns()))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(joined, zip(*(part.columns() for part in parts), strict=True)))


@dataclass(slots=True)
class Records(Table):
    offset: Column
    """Where the record starts in its passage's text."""
    line: Column
    """Its first line in that text, from 0."""
    written: Column
    """Its stamp in seconds, read as if it were UTC."""
    pid: Column
    job: Column
    slot: Column
    shape: Column


@dataclass(slots=True)
class Facts(Table):
    row: Column
    kind: Column
    pid: Column
    number: Column
    """A status, code or signal, or the hash of an owner's name."""
    is_signal: Column
    address: Column
    """The hash of an address (upper half the socket, lower half the machine) or of a DAG node's name."""
