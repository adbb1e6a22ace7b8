"""Fusing two similarity kernels by letting each diffuse over the other's neighbourhoods.

Kernels have one row and column per group of identical nodes, and ``group`` gives each node's
group, as in ``cdabench.Axis``. For node x node kernels, pass ``np.arange(len(kernel))``.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cdabench import Floats, Ints
from cdabench_plugins.shared.neighbours import top_k_counts, top_k_with_ties
from cdabench_plugins.shared.propagation import normalise_columns, normalise_rows

if TYPE_CHECKING:
    from collections.abc import Sequence

    from scipy.sparse import csr_array


def kernel_fusion(
    first: Floats, second: Floats, group: Ints, *, k: int, alpha: float, rounds: int
) -> Floats:
    """Similarity kernel fusion (Jiang et al., MDA-SKF), as a symmetric group x group matrix.

    After cross diffusion, an entry keeps half its value for being among the ``k`` largest of its
    row, and half for its column. Entries that tie with the k-th count as among them.
    """
    starts = [normalise_columns(kernel, np.bincount(group)) for kernel in (first, second)]
    steps = [local_steps(start, k, group) for start in starts]
    fused = cross_diffusion(starts, steps, group, diffused=alpha, kept=1 - alpha, rounds=rounds)
    nodes = np.unique(group, return_index=True)[1]
    in_row = top_k_with_ties(fused[:, group], k)[:, nodes]
    in_column = top_k_with_ties(fused.T[:, group], k)[:, nodes].T
    # MDA-SKF mirrors the upper triangle of the weights, which makes them depend on node order.
    weighted = fused * np.mean([in_row, in_column], axis=0)
    symmetric: Floats = (weighted + weighted.T) / 2
    return symmetric


def local_steps(kernel: Floats, k: int, group: Ints) -> csr_array:
    """Return the chance of a step from a node to each group, among its ``k`` nearest nodes."""
    from scipy.sparse import csr_array

    return csr_array(normalise_rows(kernel * top_k_counts(kernel, k, group)))


def cross_diffusion(
    starts: Sequence[Floats],
    steps: Sequence[csr_array],
    group: Ints,
    *,
    diffused: float,
    kept: float,
    rounds: int,
    tolerance: float = 0.0,
) -> Floats:
    """Repeat ``P = diffused L Q L^T + kept Q0`` for two kernels at once, and return their mean.

    L is the kernel's own ``steps``, Q the other kernel and Q0 its start. It ends early once the
    summed squared change of each node x node kernel is below ``tolerance``.
    """
    counts = np.bincount(group)
    current = starts
    for _ in range(rounds):
        previous = current
        current = [
            diffused * (step @ (step @ other.T).T) + kept * start
            for step, other, start in zip(steps, previous[::-1], starts[::-1], strict=True)
        ]
        pairs = zip(current, previous, strict=True)
        if all(counts @ (new - old) ** 2 @ counts < tolerance for new, old in pairs):
            break
    return (current[0] + current[1]) / 2
