"""Resampling ``matched_auc`` over clusters of test links that are not independent.

A cluster has the same weight in every fold and model, so the resamples of two models on one
split are paired.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cdabench.arrays import Floats, Ints, Pairs, generator
from cdabench.metrics.matched import matches
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import RESAMPLES
from cdabench.protocols.fold import Fold
from cdabench.protocols.splits import Split


@dataclass(frozen=True, eq=False)
class Clustering:
    """The cluster (``labels``) of each tested link (``cells``, sorted), by one kind of unit."""

    unit: str
    cells: Ints
    labels: Ints

    @property
    def effective_count(self) -> float:
        """Kish's effective number of clusters, which is low when a few hold most links."""
        sizes = np.bincount(self.labels)
        return float(sizes.sum() ** 2 / (sizes**2).sum())

    def weights(self, fold: Fold) -> Ints:
        """Return how often each test link of ``fold`` is drawn in each resample."""
        labels = self.labels[np.searchsorted(self.cells, _cells(fold.test.links, fold.shape))]
        return _draws(self.unit, int(self.labels.max()) + 1)[labels]


@lru_cache(maxsize=8)
def clusterings(split: Split) -> tuple[Clustering, ...]:
    """Cluster by paper and by host gene (else circRNA), or by disease if those are held out."""
    if split.pooled:
        return ()
    dataset = split.dataset
    cells = np.unique(np.concatenate([_cells(f.test.links, f.shape) for f in split.folds]))
    circrnas, diseases = np.divmod(cells, dataset.shape[1])
    units: dict[str, Ints] = {}
    if split.options.protocol == "cold-disease":
        units["diseases"] = diseases
    elif dataset.side.host_genes is None:
        units["circRNAs"] = circrnas
    else:
        genes = dataset.side.host_genes[circrnas]
        numbers = np.unique(genes, return_inverse=True)[1]
        units["host genes"] = np.where(genes == "", -1 - circrnas, numbers)
    if split.options.protocol != "cold-disease" and dataset.pmids is not None:
        pmids = dataset.pmids[np.searchsorted(_cells(dataset.links, dataset.shape), cells)]
        units["papers"] = np.where(pmids > 0, pmids, -1 - cells)
    return tuple(
        Clustering(unit, cells, np.unique(labels, return_inverse=True)[1])
        for unit, labels in units.items()
    )


def resample(
    scores: Floats, fold: Fold, tolerance: Tolerance, clusters: tuple[Clustering, ...], value: float
) -> dict[str, list[float]]:
    """Return the fold's ``matched_auc`` in each resample; ``value`` where one has no match."""
    weights = np.hstack([each.weights(fold) for each in clusters]).astype(np.float32)
    lead, total = np.zeros((2, weights.shape[1]))
    every = np.arange(len(fold.test.links))
    for block in matches(scores, fold, fold.candidates(), tolerance, every):
        own, rivals = weights[block.links], weights[block.stratum]
        for sums, table in ((lead, block.outcome), (total, block.matched)):
            if table.any():
                products = own * (table.astype(np.float32) @ rivals)
                sums += products.sum(axis=0, dtype=np.float64) / len(block.stratum)
    values = 0.5 + np.divide(lead, 2 * total, out=np.full_like(lead, value - 0.5), where=total > 0)
    parts = np.split(values, len(clusters))
    return {each.unit: part.tolist() for each, part in zip(clusters, parts, strict=True)}


def _cells(pairs: Pairs, shape: tuple[int, int]) -> Ints:
    return pairs[:, 0] * shape[1] + pairs[:, 1]


@lru_cache(maxsize=4)
def _draws(unit: str, count: int) -> Ints:
    rng = generator("resample", unit)
    draws = np.empty((RESAMPLES, count), dtype=np.uint8)
    for row in draws:
        row[:] = np.bincount(rng.integers(count, size=count), minlength=count)
    return np.ascontiguousarray(draws.T)
