"""Resampling metrics over clusters of test links that are not independent.

A cluster has the same weight in every fold and model, so the resamples of two models on one
split are paired.
"""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from cdabench.arrays import Floats, Ints, Pairs, generator
from cdabench.metrics.evaluation import Evaluation
from cdabench.metrics.matched import Matches, matches, summaries
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import RESAMPLES, Undefined
from cdabench.protocols.fold import Fold
from cdabench.protocols.splits import Split

type Resampled = dict[str, dict[str, list[float]]]
"""For each metric and each unit of clustering, the value in each resample."""
NEGATIVE_GROUPS = 1000
"""Negatives are resampled in at most this many random groups, which bounds the memory."""


@dataclass(frozen=True, eq=False)
class Clustering:
    """The cluster (``labels``) of each tested link (``cells``, sorted), by one kind of unit."""

    unit: str
    cells: Ints
    labels: Ints

    @property
    def effective_count(self) -> float:
        """The effective number of clusters of all tested links."""
        return effective_count(self.labels)

    def clusters(self, fold: Fold) -> Ints:
        """Return the cluster of each test link of ``fold``."""
        return self.labels[np.searchsorted(self.cells, _cells(fold.test.links, fold.shape))]

    def weights(self, fold: Fold) -> Ints:
        """Return how often each test link of ``fold`` is drawn in each resample."""
        return _draws(self.unit, int(self.labels.max()) + 1)[self.clusters(fold)]


def effective_count(labels: Ints) -> float:
    """Return Kish's effective number of clusters, which is low when a few hold most links."""
    sizes = np.bincount(labels)
    return float(sizes.sum() ** 2 / (sizes**2).sum())


@lru_cache(maxsize=8)
def clusterings(split: Split) -> tuple[Clustering, ...]:
    """Cluster by paper and by family, such as the host gene, or by held-out disease."""
    if split.pooled:
        return ()
    dataset = split.dataset
    cells = np.unique(np.concatenate([_cells(f.test.links, f.shape) for f in split.folds]))
    circrnas, diseases = np.divmod(cells, dataset.shape[1])
    units: dict[str, Ints] = {}
    if split.options.protocol == "cold-disease":
        units["diseases"] = diseases
    else:
        unit, families = dataset.families()
        units[unit] = families[circrnas]
    if split.options.protocol != "cold-disease" and dataset.pmids is not None:
        pmids = dataset.pmids[np.searchsorted(_cells(dataset.links, dataset.shape), cells)]
        units["papers"] = np.where(pmids > 0, pmids, -1 - cells)
    return tuple(
        Clustering(unit, cells, np.unique(labels, return_inverse=True)[1])
        for unit, labels in units.items()
    )


def resample(
    scores: Floats, fold: Fold, evaluation: Evaluation, clusters: tuple[Clustering, ...]
) -> Resampled:
    """Resample each metric that the fold has. Its own value stands in where a resample has none."""
    weights = np.hstack([unit.weights(fold) for unit in clusters]).astype(np.float32)
    ratios = _matched(scores, fold, evaluation.tolerance, weights)
    ratios |= _against_negatives(scores, fold, evaluation.tolerance, weights)
    found = {}
    for name, (part, whole) in ratios.items():
        if not isinstance(value := evaluation.metrics[name], Undefined):
            values = np.divide(part, whole, out=np.full(len(part), value), where=whole > 0)
            by_unit = zip(clusters, np.split(values, len(clusters)), strict=True)
            found[name] = {by.unit: own.round(6).tolist() for by, own in by_unit}
    return found


def weighted_auc(weights: Floats, block: Matches) -> Floats:
    """Return a block's part of the numerator and denominator, for each column of weights."""
    own, rivals = weights[block.links], weights[block.stratum]
    lead, total = (
        np.einsum("ij,ij->j", own, table.astype(np.float32) @ rivals, dtype=np.float64)
        if table.any()
        else np.zeros(weights.shape[1])
        for table in (block.outcome, block.matched)
    )
    return np.array([lead + total, 2 * total]) / len(block.stratum)


def _matched(
    scores: Floats, fold: Fold, tolerance: Tolerance, weights: Floats
) -> dict[str, Floats]:
    """Return the numerator and denominator of each matched metric."""
    blocks = matches(scores, fold, fold.candidates(), tolerance)
    parts, in_top = summaries(blocks, fold, partial(weighted_auc, weights))
    top = np.array([np.nan_to_num(in_top), in_top >= 0]) @ weights
    return {name: np.sum(own, axis=0) for name, own in parts.items() if own} | {
        "matched_top_tenth": top
    }


def _against_negatives(
    scores: Floats, fold: Fold, tolerance: Tolerance, weights: Floats
) -> dict[str, Floats]:
    """The same for ``auc`` and ``aupr``. Negatives were drawn one by one, and are resampled so."""
    links, negatives = (scores[tuple(x.T)] for x in (fold.test.links, fold.test.negatives))
    groups = min(len(negatives), NEGATIVE_GROUPS)
    group_of = fold.rng("groups").permutation(len(negatives)) % groups
    drawn = fold.rng("resample").poisson(1, (groups, RESAMPLES)).astype(np.float32)
    drawn = np.tile(drawn, weights.shape[1] // RESAMPLES)
    low, high = tolerance.bounds(links)
    rivals = np.bincount(group_of).astype(np.float32) @ drawn
    at_least = _weight_from(low, negatives, group_of, drawn)
    above = _weight_from(np.nextafter(high, np.inf), negatives, group_of, drawn)
    found = _weight_from(low, links, np.arange(len(links)), weights)
    total = weights.sum(axis=0)
    beaten = (weights * (rivals - (at_least + above) / 2)).sum(axis=0, dtype=np.float64)
    precision = (weights * found / np.maximum(found + at_least, 1)).sum(axis=0, dtype=np.float64)
    return {"auc": np.array([beaten, total * rivals]), "aupr": np.array([precision, total])}


def _weight_from(bounds: Floats, values: Floats, group_of: Ints, weights: Floats) -> Floats:
    """Sum, for each bound, the weights of the values that reach it. A value has its group's."""
    from scipy.sparse import csr_array

    edges, edge_of = np.unique(bounds, return_inverse=True)
    passed = np.searchsorted(edges, values, side="right")
    counts = csr_array(
        (np.ones(len(values), np.float32), (passed, group_of)), (len(edges) + 1, len(weights))
    )
    sums: Floats = (counts @ weights)[::-1].cumsum(axis=0)[::-1][edge_of + 1]
    return sums


def _cells(pairs: Pairs, shape: tuple[int, int]) -> Ints:
    return pairs[:, 0] * shape[1] + pairs[:, 1]


@lru_cache(maxsize=4)
def _draws(unit: str, count: int) -> Ints:
    rng = generator("resample", unit)
    draws = np.empty((RESAMPLES, count), dtype=np.uint8)
    for row in draws:
        row[:] = np.bincount(rng.integers(count, size=count), minlength=count)
    return np.ascontiguousarray(draws.T)
