"""Rewired links: every degree is kept, and which circRNA goes with which disease is lost."""

from dataclasses import replace

import numpy as np

from cdabench.arrays import generator, pair_order
from cdabench.data.dataset import Dataset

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
    links = np.column_stack([rows, columns])
    order = pair_order(links)
    return replace(
        dataset,
        name=f"{dataset.name} (rewired)",
        links=links[order],
        pmids=None if dataset.pmids is None else dataset.pmids[order],
        years=None if dataset.years is None else dataset.years[order],
    )
