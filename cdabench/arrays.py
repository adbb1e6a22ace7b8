"""Array types, and small helpers for read-only arrays, seeds and fingerprints."""

from __future__ import annotations

import hashlib
import json
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Texts = NDArray[np.object_]
type Pairs = Ints
"""Shape ``(k, 2)``: a circRNA's row, then a disease's column."""


def read_only[ArrayT: NDArray[Any]](array: ArrayT) -> ArrayT:
    """Lock ``array`` against writing and return it."""
    array.setflags(write=False)
    return array


def lock_arrays(instance: object) -> None:
    """Lock every array that is an attribute of ``instance``."""
    for value in vars(instance).values():
        if isinstance(value, np.ndarray):
            read_only(value)


def pair_order(pairs: Pairs) -> Ints:
    """Return the indices that sort pairs by row, then column."""
    return np.lexsort((pairs[:, 1], pairs[:, 0]))


def renumber(pairs: Pairs, rows: Ints | None, columns: Ints | None) -> Pairs:
    """Restate pairs for ``matrix[rows][:, columns]``, keeping their order.

    ``rows`` and ``columns`` are permutations; ``None`` leaves that side alone.
    """
    first = pairs[:, 0] if rows is None else np.argsort(rows)[pairs[:, 0]]
    second = pairs[:, 1] if columns is None else np.argsort(columns)[pairs[:, 1]]
    return np.column_stack([first, second])


def restrict(pairs: Pairs, rows: Ints | None, columns: Ints | None) -> Pairs:
    """Like :func:`renumber`, for any distinct rows and columns. Pairs outside them are dropped."""
    pairs = pairs.copy()
    for axis, chosen in enumerate((rows, columns)):
        if chosen is not None:
            pairs = pairs[np.isin(pairs[:, axis], chosen)]
            order = np.argsort(chosen)
            pairs[:, axis] = order[np.searchsorted(chosen, pairs[:, axis], sorter=order)]
    return pairs


def is_among(pairs: Pairs, others: Pairs) -> Bools:
    """Mark the pairs that are also in ``others``."""
    width = max(pairs.max(initial=0), others.max(initial=0)) + 1
    return np.isin(pairs[:, 0] * width + pairs[:, 1], others[:, 0] * width + others[:, 1])


def sort_pairs(pairs: Pairs) -> Pairs:
    """Return the pairs sorted by row, then column."""
    return pairs[pair_order(pairs)]


def incidence(pairs: Pairs, shape: tuple[int, int]) -> csr_array:
    """Return distinct pairs as a sparse 0/1 matrix."""
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=shape)


def fingerprint(*parts: object) -> str:
    """Hash arrays and JSON values to 16 hex digits, the same in every process."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind in "biuf":
            digest.update(repr(part.shape).encode())
            digest.update(np.ascontiguousarray(part, dtype="<f8").tobytes())
        else:
            plain = part.tolist() if isinstance(part, np.ndarray) else part
            digest.update(json.dumps(plain, sort_keys=True).encode())
        digest.update(b"\0")
    return digest.hexdigest()[:16]


def generator(*names: int | str) -> np.random.Generator:
    """Return a random generator that depends on ``names`` and on nothing else."""
    return np.random.default_rng(int(fingerprint(*names), 16))


def distinct_rows(matrix: NDArray[Any]) -> tuple[Ints, Ints]:
    """Return the first of each set of identical rows, in order, and the set of each row."""
    seen: dict[bytes, int] = {}
    earliest = [seen.setdefault(row.tobytes(), index) for index, row in enumerate(matrix)]
    return np.unique(earliest, return_inverse=True)


def mid_ranks(values: NDArray[Any]) -> Floats:
    """Rank values from 0.5 upwards. Equal values share the mean of their ranks."""
    _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - counts / 2)[levels]
    return ranks


def auc_from_ranks(ranks: Floats, labels: Bools) -> float:
    """The AUC of values that are given as their :func:`mid_ranks`; 0.5 if all labels are equal."""
    count = np.count_nonzero(labels)
    if not 0 < count < labels.size:
        return 0.5
    return float((ranks[labels].mean() - count / 2) / (labels.size - count))
