"""Normalising a graph and spreading labels over it.

Where a function takes ``counts``, its matrices have one row and column per group of identical
nodes, and ``counts`` says how many nodes each group has (see ``cdabench.Axis``). The result is
what the node x node matrices would give, again with one row per group.
"""

import numpy as np

from cdabench import Floats, Ints


def reciprocal(values: Floats) -> Floats:
    """Return ``1 / values``, with 0 in place of 1 / 0."""
    inverse: Floats = np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)
    return inverse


def normalise_rows(matrix: Floats, counts: Ints | None = None) -> Floats:
    """Scale each row to sum 1 over the nodes. A zero row stays zero."""
    sums = matrix.sum(axis=1) if counts is None else matrix @ counts
    return matrix * reciprocal(sums)[:, None]


def normalise_columns(matrix: Floats, counts: Ints | None = None) -> Floats:
    """Scale each column to sum 1 over the nodes. A zero column stays zero."""
    return normalise_rows(matrix.T, counts).T


def symmetric(similarity: Floats, counts: Ints | None = None) -> Floats:
    """Return ``D^-1/2 S D^-1/2``, where D holds the column sums. A zero sum gives zeros."""
    sums = similarity.sum(axis=0) if counts is None else counts @ similarity
    scale = np.sqrt(reciprocal(sums))
    normalised: Floats = similarity * scale
    normalised *= scale[:, None]
    return normalised


def propagate(weights: Floats, seeds: Floats, alpha: float, counts: Ints | None = None) -> Floats:
    """Return the limit of repeating ``Z = alpha W Z + (1 - alpha) seeds``."""
    from scipy.linalg import lu_factor, lu_solve

    # Splitting the counts over both sides keeps the diagonal dominant. The solver then needs no
    # row exchange, and the smallest scores are as accurate, relatively, as the largest.
    root = np.ones((len(weights), 1)) if counts is None else np.sqrt(counts)[:, None]
    system = np.multiply(weights, -alpha * root, order="F")
    system *= root.T
    system[np.diag_indices_from(system)] += 1
    solved: Floats = lu_solve(lu_factor(system, overwrite_a=True), seeds * root)
    return solved * ((1 - alpha) / root)


def propagate_both_ways(
    circrna_similarity: Floats,
    disease_similarity: Floats,
    seeds: Floats,
    alpha: float,
    counts: Ints,
) -> Floats:
    """Average propagation down the columns and along the rows of group x disease ``seeds``."""
    down = propagate(symmetric(circrna_similarity, counts), seeds, alpha, counts)
    along = propagate(symmetric(disease_similarity), seeds.T, alpha)
    return (down + along.T) / 2
