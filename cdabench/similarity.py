"""Similarities between the rows of a sparse 0/1 matrix. Each returns a new dense matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cdabench.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

__all__ = ["cosine", "functional", "gip", "integrate", "jaccard"]


def _overlaps(profiles: csr_array) -> tuple[Floats, Floats]:
    shared: Floats = (profiles @ profiles.T).toarray().astype(np.float64, copy=False)
    return shared, shared.diagonal().copy()


def gip(profiles: csr_array, counts: Ints | None = None) -> Floats:
    """The Gaussian interaction profile kernel (MHDA, equations 2 to 5).

    ``counts`` says how many rows each profile stands for, which matters to the bandwidth.
    Two empty profiles have similarity 1.
    """
    kernel, sizes = _overlaps(profiles)
    kernel *= 2
    kernel -= sizes
    kernel -= sizes[:, None]
    kernel /= np.average(sizes, weights=counts) or 1.0
    return np.exp(kernel, out=kernel)


def jaccard(profiles: csr_array) -> Floats:
    """Shared links over links of either profile; 0 if either is empty."""
    shared, sizes = _overlaps(profiles)
    shared /= np.maximum(sizes[:, None] + sizes - shared, 1)
    return shared


def cosine(profiles: csr_array) -> Floats:
    """The cosine of two profiles; 0 if either is empty."""
    shared, sizes = _overlaps(profiles)
    shared /= np.sqrt(np.maximum(np.outer(sizes, sizes), 1))
    return shared


def functional(profiles: csr_array, disease_similarity: Floats) -> Floats:
    """The mean best match between two circRNAs' diseases (MHDA, equation 9).

    It is 0 if either circRNA has no disease, on the diagonal too.
    """
    sizes = np.diff(profiles.indptr)
    best = np.zeros(profiles.shape)
    for position in range(sizes.max(initial=0)):
        rows = np.flatnonzero(sizes > position)
        diseases = profiles.indices[profiles.indptr[rows] + position]
        best[rows] = np.maximum(best[rows], disease_similarity[diseases])
    one_way: Floats = profiles @ best.T
    both_ways = one_way + one_way.T
    both_ways /= np.maximum(sizes[:, None] + sizes, 1)
    return both_ways


def integrate(preferred: Floats, fallback: Floats) -> Floats:
    """Take ``preferred`` where it is positive, else ``fallback`` (MHDA, equations 10 and 11)."""
    return np.where(preferred > 0, preferred, fallback)
