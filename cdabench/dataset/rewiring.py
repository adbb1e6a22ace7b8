"""Null data, in which all is kept but which circRNA goes with which disease."""

from dataclasses import replace

import numpy as np

from cdabench.arrays import Ints, generator
from cdabench.dataset.dataset import Dataset

SWAPS_PER_LINK = 20


def rewire(dataset: Dataset, seed: int = 0) -> Dataset:
    """Swap the diseases of random pairs of links, never making a link twice.

    A link keeps its circRNA, paper and year. No model has real skill on the result.
    """
    rows, columns = dataset.links.T.tolist()
    present = set(zip(rows, columns, strict=True))
    draws = generator("rewire", seed).integers(len(rows), size=(2, SWAPS_PER_LINK * len(rows)))
    for a, b in zip(*draws.tolist(), strict=True):
        first, second = (rows[a], columns[b]), (rows[b], columns[a])
        if first not in present and second not in present:
            present ^= {(rows[a], columns[a]), (rows[b], columns[b]), first, second}
            columns[a], columns[b] = columns[b], columns[a]
    rewired = _with_diseases(dataset, np.array(columns), "rewired")
    return replace(rewired, origin=replace(dataset.origin, rewired_from=dataset.name))


def shuffle_papers(dataset: Dataset, seed: int = 0) -> Dataset:
    """Deal the diseases anew among whole blocks, each the links of one paper with one disease.

    Unlike :func:`rewire`, this keeps a paper's circRNAs together, so its links still succeed or
    fail as one. A link without a paper is a block of its own, and one that comes twice stays once.
    """
    alone = -1 - np.arange(len(dataset.links))
    papers = alone if dataset.pmids is None else np.where(dataset.pmids > 0, dataset.pmids, alone)
    keys = np.column_stack([papers, dataset.links[:, 1]])
    blocks, block_of = np.unique(keys, axis=0, return_inverse=True)
    dealt = generator("shuffle papers", seed).permutation(blocks[:, 1])
    return _with_diseases(dataset, dealt[block_of], "papers shuffled")


def _with_diseases(dataset: Dataset, columns: Ints, how: str) -> Dataset:
    pairs = np.column_stack([dataset.links[:, 0], columns])
    links, kept = np.unique(pairs, axis=0, return_index=True)
    return replace(
        dataset,
        name=f"{dataset.name} ({how})",
        links=links,
        pmids=None if dataset.pmids is None else dataset.pmids[kept],
        years=None if dataset.years is None else dataset.years[kept],
        external=None,
    )
