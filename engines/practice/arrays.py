"""Small array operations that the practice engine shares."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import logit

from engines.common.arrays import Flags, Floats, Ints

Label = TypeVar("Label", bound=Hashable)

_BATCH_CELLS = 500_000


def clipped_logit(chances: Floats) -> Floats:
    """Finite even for a chance of 0 or 1."""
    logits: Floats = logit(np.clip(chances, 1e-4, 1 - 1e-4))
    return logits


def batches(count: int, problems: int) -> Iterator[slice]:
    """Slices of the students, short enough that a table of them by every problem stays in the processor's cache."""
    size = max(1, _BATCH_CELLS // max(1, problems))
    return (slice(start, start + size) for start in range(0, count, size))


def starts_run(*keys: NDArray[Any]) -> Flags:
    """Whether each row differs from the one before it."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def positions_in_run(starts: Flags) -> Ints:
    """0 at the start of each run, then 1, 2 and so on."""
    rows = np.arange(len(starts))
    return rows - np.maximum.accumulate(rows * starts)


def one_hot(codes: Ints, width: int) -> csr_array:
    return csr_array((np.ones(len(codes), np.float32), codes, np.arange(len(codes) + 1)), shape=(len(codes), width))


def membership(labels: Sequence[Sequence[Label]]) -> tuple[list[Label], csr_array]:
    """The distinct labels in order of appearance, and a table with a 1 where a row has one."""
    columns: dict[Label, int] = {}
    rows = [[columns.setdefault(label, len(columns)) for label in dict.fromkeys(each)] for each in labels]
    indices = np.array([column for row in rows for column in row], np.int64)
    ends = np.cumsum([0, *map(len, rows)])
    return list(columns), csr_array((np.ones(len(indices), np.float32), indices, ends), (len(rows), len(columns)))


def scale_rows(table: csr_array, factors: Floats) -> csr_array:
    return table.multiply(factors[:, None]).tocsr().astype(table.dtype, copy=False)


def best_columns(values: Floats, count: int) -> list[list[int]]:
    """Each row's highest finite entries, best first."""
    count = min(count, values.shape[1])
    if not count:
        return [[] for _ in values]
    columns = np.sort(np.argpartition(-values, count - 1, axis=1)[:, :count], axis=1)
    best = np.take_along_axis(values, columns, 1)
    ranked = np.take_along_axis(columns, np.argsort(-best, axis=1, kind="stable"), 1)
    return [row[:finite] for row, finite in zip(ranked.tolist(), np.isfinite(best).sum(1).tolist(), strict=True)]
