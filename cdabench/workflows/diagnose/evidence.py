"""One untrained rule for each shape of input, which turns the input into a score for every pair."""

from typing import Any

import numpy as np

from cdabench.arrays import Floats, incidence
from cdabench.dataset.inputs import InputTable
from cdabench.dataset.side import KNOWLEDGE, SideInputs
from cdabench.protocols.fold import Fold

WEIGHT = 0.5
"""What an input weighs beside the model, once both are standardised. It is not fitted."""
OF_HOST_GENES = frozenset({"host_genes", *KNOWLEDGE} - {"organs"})
HOST_GENE_SUM = "all on host genes"


def evidence(side: SideInputs, fold: Fold) -> dict[str, Floats]:
    """Return each input's standardised scores, and the sum of those that come from host genes."""
    side = side.for_training(fold.papers)
    found = {name: standardised(_scores(name, side[name], fold), fold) for name in side.available}
    if len(of_genes := [found[name] for name in found if name in OF_HOST_GENES]) > 1:
        found[HOST_GENE_SUM] = standardised(np.sum(of_genes, axis=0), fold)
    return found


def _scores(name: str, table: InputTable, fold: Fold) -> Floats:
    """A table of pairs is its own score. By any other input, similar rows vote for their links."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize, scale

    if table.shape == "pairs":
        return table.values
    matrix = incidence(fold.fitted.links, fold.shape)
    links = matrix.T if table.axis else matrix
    values: Any = table.values
    if table.shape == "similarity":
        votes = values @ links
    else:
        if name == "sequences":
            words = CountVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(values)
            values = normalize(words).toarray()
        elif table.shape == "text":
            kinds = np.unique(values, return_inverse=True)[1]
            known = np.flatnonzero(table.known)
            values = incidence(np.column_stack([known, kinds[known]]), (len(kinds), len(kinds)))
        if name == "sequences" or table.shape == "features":
            values = np.array(values, dtype=float)
            values[table.known] = scale(values[table.known])
        unit = normalize(values)
        votes = unit @ (unit.T @ links)
    dense: Floats = votes if isinstance(votes, np.ndarray) else votes.toarray()
    return dense.T if table.axis else dense


def standardised(scores: Floats, fold: Fold) -> Floats:
    """Give each disease's scores a mean of 0 and a standard deviation of 1.

    ``matched_auc`` compares scores only within a disease. Fitted links are left out of the mean and
    the deviation, because their scores can be of another size.
    """
    counted = np.ones(fold.shape, dtype=bool)
    counted[tuple(fold.fitted.links.T)] = False
    counted[:, ~counted.any(axis=0)] = True
    values = scores.astype(np.float64)
    size = np.abs(values).max(axis=0, where=counted, initial=0)
    values /= np.where(size > 0, size, 1)
    values -= values.mean(axis=0, where=counted)
    spread = values.std(axis=0, where=counted)
    # A column that varies only by rounding error is constant.
    return np.where(spread > 1e-6, values / spread.clip(min=1e-6), 0)
