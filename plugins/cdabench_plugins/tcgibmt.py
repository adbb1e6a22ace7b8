"""TCGIBMT: two channels of graph inference, then bounded low-rank completion."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator
from pydantic import Field

from cdabench import (
    Axis,
    Floats,
    Ints,
    Model,
    Published,
    Range,
    Size,
    TrainingView,
    distinct_rows,
    hookimpl,
)
from cdabench_plugins.shared.completion import Lumped, bounded_fit
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.fusion import cross_diffusion, local_steps
from cdabench_plugins.shared.neighbours import squared_distances, top_k, top_k_counts
from cdabench_plugins.shared.propagation import normalise_columns, propagate, symmetric

DAMPING = 0.85


@dataclass(frozen=True)
class _Graph:
    """A similarity with one row and column per group, and each node's group."""

    similarity: Floats
    group: Ints

    def global_channel(self) -> Floats:
        counts = np.bincount(self.group)
        steps = normalise_columns(self.similarity, counts)
        walks = propagate(steps, np.eye(len(counts)), DAMPING, counts)
        return symmetric(walks.T).T

    def local_channel(self, k: int) -> Floats:
        # Its rows sum to 1, so the authors' normalisation by row sums would change nothing.
        return local_steps(self.similarity, k, self.group).toarray()


class Tcgibmt(Model):
    """Propagation through a global and a local channel, refined by low-rank completion.

    On each side, a GIP kernel and a Laplacian kernel are fused by cross diffusion and weighted
    by shared neighbourhoods. The training links are propagated over both sides at once, through
    restart walks (global) and through nearest neighbours (local). The mean of the two is joined
    to the circRNA similarity, and that block is completed under a truncated rank penalty.

    The authors' program builds its similarities once, from all links. Here they come from the
    training links, which lowers the pooled AUC from about 0.93 to about 0.6. The defaults are the
    authors' for CircR2Disease, except that `fusion_neighbours` and `fusion_alpha` are those of
    their only fusion script, which is set up for other data. They leave tied neighbours to an
    unstable sort; here the earlier node of the shuffled view wins. If the block's rank is below
    `rank`, they also use singular vectors that only rounding error determines; we leave those out.

    The result depends on how ties fall, more so for large neighbourhoods: with
    `fusion_neighbours=20` and `fusion_alpha=0.1` the pooled AUC is 0.52 here, and 0.54 or 0.57 for
    the authors' program on shuffled rows or on the rows in file order.
    """

    name = "tcgibmt"
    version = 1
    citation = (
        "TCGIBMT, as defined by the program at github.com/Skyrocket-lty/TCGIBMT (ac8df92). "
        "We did not find its paper."
    )
    fidelity = "authors' code"
    published = (
        Published(
            {"auc_all": 0.9357, "aupr_all": 0.0838},
            "CircR2Disease, 533 x 89",
            "As quoted by the MHDA paper. The code uses 5 folds against all unknown pairs, and "
            "similarities from all links",
        ),
    )
    quick = {"passes": 1}
    search_space = {
        "fusion_neighbours": Range(3, 40, log=True),
        "local_neighbours": Range(3, 100, log=True),
        "alpha": Range(0.05, 0.5),
        "rank": Range(1, 40),
        "gamma": Range(0.06, 50.0, log=True),
    }

    fusion_neighbours: int = Field(7, ge=1)
    """The size of a neighbourhood in the fusion."""
    fusion_alpha: float = Field(0.5, gt=0, le=1)
    """The share of a fused kernel that is diffused in each round."""
    local_neighbours: int = Field(5, ge=1)
    """The size of a neighbourhood in the local channel."""
    alpha: float = Field(0.1, gt=0, le=0.9)
    """The share of a propagated score that comes from the neighbours."""
    rank: int = Field(20, ge=1)
    """The number of leading singular values that the completion spares."""
    passes: int = Field(2, ge=1)
    """The number of completions, each starting from the last one's result."""
    fit: float = Field(2.0, gt=0)
    """The weight of the non-zero entries in the completion (lambda)."""
    gamma: float = Field(0.06, ge=1e-6)
    """The shape of the rank penalty: near the rank when small, the nuclear norm when large."""
    mu: float = Field(15.0, ge=1e-3)
    """The solver's first penalty."""
    rho: float = Field(2.0, ge=1, le=100)
    """The factor by which that penalty grows in each round."""

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        circrnas, diseases = self._graph(view.circrnas), self._graph(view.diseases)
        _, first, counts = np.unique(circrnas.group, return_index=True, return_counts=True)
        links = view.sparse_links()[first].toarray()
        k = self.local_neighbours
        far = self._infer(circrnas.global_channel(), links, diseases.global_channel())
        near = self._infer(circrnas.local_channel(k), links, diseases.local_channel(k))

        joined = np.hstack([circrnas.similarity, (far + near) / 2])
        block = Lumped(joined, counts, np.concatenate([counts, view.diseases.counts]))
        values = block.values
        for _ in range(self.passes):
            values = self._complete(block, values)
        return block.expand(values)[circrnas.group, len(first) :]

    def _graph(self, axis: Axis) -> _Graph:
        k, group = self.fusion_neighbours, axis.group
        kernels = axis.group_similarity("gip"), np.exp(-np.sqrt(squared_distances(axis)) / 2)
        fused = cross_diffusion(
            [normalise_columns(kernel, axis.counts) for kernel in kernels],
            [local_steps(kernel, k, group) for kernel in kernels],
            group,
            diffused=self.fusion_alpha / 2,
            kept=(1 - self.fusion_alpha) / 2,
            rounds=1000,
            tolerance=1e-6,
        )
        # Only some of a group's identical nodes are chosen as neighbours, which splits the group.
        chosen_by = top_k(fused.T[:, group], k).T
        first, finer = distinct_rows(np.column_stack([group, np.packbits(chosen_by, axis=1)]))
        weights = top_k_counts(fused, k, group)[group[first]] + chosen_by[first] * axis.counts
        return _Graph((weights @ fused / 2)[:, group[first]], finer)

    def _infer(self, circrnas: Floats, links: Floats, diseases: Floats) -> Floats:
        scores, change = links, np.inf
        while change > 1e-10:
            previous = scores
            scores = self.alpha * (circrnas @ scores @ diseases) + (1 - self.alpha) * links
            change = np.abs(scores - previous).max()
        return scores

    def _complete(self, block: Lumped, known: Floats) -> Floats:
        leading = block.map_singular_values(known, self._leading)
        low_rank, multiplier, mu = known, np.zeros_like(known), self.mu
        for _ in range(500):
            bounded = bounded_fit(low_rank + (multiplier + leading) / mu, known, self.fit, mu)
            shrink = partial(self._shrink, mu=mu)
            low_rank = block.map_singular_values(bounded - multiplier / mu, shrink)
            multiplier += mu * (low_rank - bounded)
            mu *= self.rho
            if block.norm(low_rank - bounded) <= 1e-3 * block.norm(known):
                break
        return bounded

    def _leading(self, singular: Floats) -> Floats:
        # The vectors of a zero singular value are arbitrary, so they are never among the leading.
        nonzero = int(np.count_nonzero(singular > 1e-8 * singular[0]))
        return np.where(np.arange(len(singular)) < min(self.rank, nonzero), 1.0, 0.0)

    def _shrink(self, singular: Floats, mu: float) -> Floats:
        shrunk = np.zeros_like(singular)
        for _ in range(99):
            previous = shrunk
            slope = self.gamma * (1 + self.gamma) / (self.gamma + shrunk) ** 2
            shrunk = np.maximum(singular - slope / mu, 0)
            if np.sum((shrunk - previous) ** 2) < 1e-6:
                break
        return shrunk

    def memory(self, size: Size) -> int:
        return grouped_bytes(size, squares=22, blocks=18, node_rows=3)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Tcgibmt]
