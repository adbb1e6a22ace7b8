"""Which pairs are ranked: the unknown ones that the user asks about."""

from collections.abc import Mapping

import numpy as np

from cdabench.dataset.dataset import Dataset
from cdabench.errors import InputError
from cdabench.workflows.predict.confirmation import Pair, earliest_papers, placed_links
from cdabench.workflows.predict.ranking import Question

_NAMED = 20


def known_links(dataset: Dataset) -> dict[Pair, int]:
    """Return each link's earliest PMID, or 0, also under another row's or column's name.

    The papers' matrices keep a molecule's aliases in separate rows. Its link in one row is no
    discovery in the next, though every other database would confirm it.
    """
    own = ((pair, at) for at, pair in enumerate(map(tuple, dataset.links.tolist())))
    return earliest_papers(dataset, [*own, *placed_links(dataset, dataset)])


def ask(
    dataset: Dataset,
    pmids: Mapping[Pair, int],
    listed: list[int],
    row: int | None,
    column: int | None,
    top: int,
    seed: int,
) -> tuple[Question, list[Pair]]:
    """Return what is to be ranked, and the known links that are left out of it.

    With both a ``row`` and a ``column``, that pair is ranked among the column's. No ``listed`` rows
    means all.
    """
    one_pair = row is not None and column is not None
    rows = [row] if row is not None and not one_pair else listed
    pool = np.zeros(dataset.shape, dtype=bool)
    pool[rows or slice(None), slice(None) if column is None else column] = True
    known = sorted(pair for pair in pmids if pool[pair])
    for pair in known:
        pool[pair] = False
    left = pool.any()
    refused = [pair for pair in known if pair == (row, column) or not left]
    if refused:
        links = (
            f"{dataset.circrnas[i]} to {dataset.diseases[j]}"
            + f" (PMID {pmids[i, j]})" * bool(pmids[i, j])
            for i, j in refused[:_NAMED]
        )
        more = f", and {len(refused) - _NAMED} more" * (len(refused) > _NAMED)
        raise InputError(
            f"Nothing is left to rank: {dataset.name} already links {', '.join(links)}{more}. "
            "Only unknown pairs are ranked."
        )
    return Question(pool, top, seed, row if one_pair else None), known
