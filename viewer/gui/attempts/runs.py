"""Folds a job's attempts into runs that ended the same way."""

import numpy as np
from numpy.typing import NDArray

SHORTEST_RUN = 3


def run_starts(outcome: NDArray[np.integer], cause: NDArray[np.integer]) -> NDArray[np.intp]:
    """Where each run begins, then the number of attempts. Fewer than three alike stay apart."""
    changes = np.ones(len(outcome), bool)
    changes[1:] = (outcome[1:] != outcome[:-1]) | (cause[1:] != cause[:-1])
    sizes = np.diff(np.flatnonzero(np.append(changes, True)))
    changes |= np.repeat(sizes < SHORTEST_RUN, sizes)
    return np.flatnonzero(np.append(changes, True))
