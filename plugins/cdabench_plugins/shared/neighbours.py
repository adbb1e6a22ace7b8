"""The k largest entries of each row, with a fixed rule for ties.

Most circRNAs have the same links as many others, so ties decide most neighbourhoods. Values that
differ only by rounding error tie, and the lower column wins. The harness shuffles the view, so
that is a seeded random choice and says nothing about the order of the data file.
"""

import numpy as np

from cdabench import Axis, Bools, Floats, Ints

ROUNDING = 1e-11


def top_k(matrix: Floats, k: int) -> Bools:
    """Mark exactly ``k`` entries in each row, or all if it has fewer. The diagonal is eligible."""
    above, tied = _around_kth(matrix, k)
    places_left = k - above.sum(axis=1, keepdims=True)
    chosen: Bools = above | (tied & (tied.cumsum(axis=1, dtype=np.int32) <= places_left))
    return chosen


def top_k_with_ties(matrix: Floats, k: int) -> Bools:
    """Mark the entries that are at least as large as the k-th largest of their row."""
    above, tied = _around_kth(matrix, k)
    return above | tied


def top_k_counts(matrix: Floats, k: int, group: Ints) -> Floats:
    """Count how many of each row's ``k`` neighbours lie in each group.

    ``matrix`` has a column per group, and ``group`` gives each node's group.
    """
    rows, nodes = np.nonzero(top_k(matrix[:, group], k))
    counts = np.bincount(rows * matrix.shape[1] + group[nodes], minlength=matrix.size)
    return counts.reshape(matrix.shape).astype(np.float64)


def squared_distances(axis: Axis) -> Floats:
    """Return the squared Euclidean distances between the profiles of the axis's groups."""
    shared = (axis.profiles @ axis.profiles.T).toarray()
    distances: Floats = shared.diagonal() + shared.diagonal()[:, None] - 2 * shared
    return distances


def _around_kth(matrix: Floats, k: int) -> tuple[Bools, Bools]:
    position = max(matrix.shape[1] - k, 0)
    # np.partition is several times slower on rows that are mostly zeros.
    kth = np.sort(matrix, axis=1)[:, [position]]
    slack = ROUNDING * np.abs(kth)
    above = matrix > kth + slack
    return above, ~above & (matrix >= kth - slack)
