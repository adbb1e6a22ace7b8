"""Which pairs are ranked: the unknown ones that the user asks about."""

import numpy as np

from cdabench.arrays import Bools, Ints
from cdabench.data.dataset import Dataset
from cdabench.errors import InputError
from cdabench.workflows.predict.confirmation import placed_links


def known_pairs(dataset: Dataset) -> Bools:
    """Mark the links, and the same links under another row's or column's name.

    The papers' matrices keep a molecule's aliases in separate rows. Its link in one row is no
    discovery in the next, though every other database would confirm it.
    """
    known = dataset.matrix()
    for pair, _ in placed_links(dataset, dataset):
        known[pair] = True
    return known


def asked_pairs(shape: tuple[int, int], rows: Ints | None, column: int | None) -> Bools:
    """Mark the pairs of these rows and this column; ``None`` means all."""
    asked = np.zeros(shape, dtype=bool)
    asked[slice(None) if rows is None else rows, slice(None) if column is None else column] = True
    return asked


def refuse_known(dataset: Dataset, known: Bools, row: int, column: int) -> None:
    """Raise if a single pair that was asked about is a link."""
    if known[row, column]:
        raise InputError(
            f"{dataset.name} already links {dataset.circrnas[row]} to {dataset.diseases[column]}. "
            "Only unknown pairs are ranked."
        )
