"""The screen that an input must pass before a model gets it.

Beside the structural tests, a probe measures how well the input alone predicts the links of rows
that are held out. An input that was computed from the links predicts far better than biology does.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from cdabench.arrays import Floats, Ints, distinct_rows, generator, incidence
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import InputTable, Side
from cdabench.dataset.leak_checks import BLOCK_COLUMNS, Probe, Screening, screen
from cdabench.errors import UnsupportedProtocolError
from cdabench.metrics.matched import matches
from cdabench.metrics.resamples import clusterings, weighted_auc
from cdabench.metrics.ties import Tolerance
from cdabench.protocols.fold import Fold
from cdabench.protocols.options import SplitOptions
from cdabench.protocols.splits import Split, make_split
from cdabench.stats import ALPHA, MIN_LINKS

LIMIT = 0.6
"""An input is refused if the probe's whole confidence interval lies above this."""
MAX_ROWS = 2000
MAX_TEST_LINKS = 1000
"""More rows, and more test links in a fold, are sampled. This bounds the time and the memory."""
FILLER_SHARE = 0.25
"""A row of features that this share of all rows repeat is taken to stand for missing values."""
MAX_FAMILY_ROWS = 20
"""A larger family is not held out together, as a label that so many rows share may itself leak."""


def screen_input(table: InputTable, dataset: Dataset) -> Screening:
    """Test an input against all links of a dataset.

    The inputs of a synthetic dataset are meant to predict, so there the probe refuses nothing.
    """
    structural = screen(table, dataset.links, dataset.shape)
    found = probe(table, dataset)
    evidence = [structural.evidence]
    if found and found.low > LIMIT and not dataset.synthetic:
        evidence.append(
            f"it alone predicts held-out links with a matched AUC of {found}, "
            f"above the limit of {LIMIT:.2f}"
        )
    return Screening(structural.figures, ", and ".join(filter(None, evidence)), found)


def probe(table: InputTable, dataset: Dataset) -> Probe | None:
    """Return the ``matched_auc`` of a ridge regression from an input to held-out rows' links.

    Rows for which the input is empty take no part. Returns ``None`` if too few links are left.
    """
    split = _cold_split(dataset, table.side)
    rows = np.intersect1d(_filled_rows(table), dataset.links[:, table.axis])
    if split is None or len(rows) < 2:
        return None
    rows = np.sort(generator("probe").permutation(rows)[:MAX_ROWS])
    kernel = _kernel(table, rows)
    clusters = clusterings(split)[0]
    groups = _groups(dataset, table.axis)
    parts = []
    count = 0
    for whole in split.folds:
        fold = _narrowed(whole, rows, groups, table.axis)
        if len(fold.test.links) < 2:
            continue
        scores = _ridge(kernel, rows, fold, table.axis)
        tolerance = Tolerance.suiting(np.sort(scores[tuple(fold.test.links.T)]))
        # The first column weighs all links alike. The others are the bootstrap's resamples.
        weights = np.insert(clusters.weights(fold).astype(np.float32), 0, 1, axis=1)
        for block in matches(scores, fold, whole.candidates(), tolerance):
            parts.append(weighted_auc(weights, block))
            count += int(block.matched.any(axis=1).sum())
    if count < MIN_LINKS:
        return None
    wins, total = np.sum(parts, axis=0)
    values = wins[total > 0] / total[total > 0]
    low, high = np.quantile(values[1:], [ALPHA / 2, 1 - ALPHA / 2])
    return Probe(float(values[0]), float(low), float(high), count)


@lru_cache(maxsize=2)
def _cold_split(dataset: Dataset, side: Side) -> Split | None:
    options = SplitOptions(
        dataset=dataset.name, protocol=f"cold-{side}", validation=0, negatives=0.1
    )
    try:
        return make_split(options, dataset)
    except UnsupportedProtocolError:
        return None


def _filled_rows(table: InputTable) -> Ints:
    """Return the rows of which the input says something."""
    values = table.values
    if table.shape == "text":
        filled = values != ""
    elif table.shape == "similarity":
        filled = np.count_nonzero(values, axis=1) > (values.diagonal() != 0)
    else:
        _, kinds = distinct_rows(values)
        counts = np.bincount(kinds)
        is_filler = (counts >= FILLER_SHARE * len(values)) & (len(counts) > MIN_LINKS)
        filled = values.any(axis=1) & ~is_filler[kinds]
    return np.flatnonzero(filled & table.known)


def _kernel(table: InputTable, rows: Ints) -> Floats:
    """Return the inner products of the rows, with standardised columns and a mean diagonal of 1.

    The rows of a similarity count as features, and a text as one 0/1 column for each value.
    """
    values = table.values
    if table.shape == "text":
        texts = np.unique(values[rows], return_inverse=True)[1]
        values = np.zeros((len(values), texts.max() + 1), dtype=bool)
        values[rows, texts] = True
    kernel = np.zeros((len(rows), len(rows)))
    for start in range(0, values.shape[1], BLOCK_COLUMNS):
        block = values[rows, start : start + BLOCK_COLUMNS].astype(np.float64)
        block = block[:, np.ptp(block, axis=0) > 0]
        block /= np.abs(block).max(axis=0)  # Without this, extreme values overflow when squared.
        block -= block.mean(axis=0)
        block /= block.std(axis=0)
        kernel += block @ block.T
    return kernel / max(kernel.diagonal().mean(), 1)


def _groups(dataset: Dataset, axis: int) -> Ints:
    """Number the rows so that a family, such as the circRNAs of one host gene, shares a number.

    One paper often reports several of them, so an honest input would gain by telling which they
    are.
    """
    alone = np.arange(dataset.shape[axis])
    if axis:
        return alone
    _, numbers, sizes = np.unique(dataset.families()[1], return_inverse=True, return_counts=True)
    return np.where(sizes[numbers] > MAX_FAMILY_ROWS, -1 - alone, numbers)


def _narrowed(fold: Fold, rows: Ints, groups: Ints, axis: int) -> Fold:
    """Keep the links of ``rows``, and train on no row that is in a test row's group.

    A test link whose other end has no training link could only tie, which would hide a leak.
    """
    train, test = (x[np.isin(x[:, axis], rows)] for x in (fold.train.links, fold.test.links))
    train = train[~np.isin(groups[train[:, axis]], groups[test[:, axis]])]
    test = test[np.isin(test[:, 1 - axis], train[:, 1 - axis])]
    test = fold.rng("probe").permutation(test)[:MAX_TEST_LINKS]
    return replace(
        fold, train=replace(fold.train, links=train), test=replace(fold.test, links=test)
    )


def _ridge(kernel: Floats, rows: Ints, fold: Fold, axis: int) -> Floats:
    """Score the rows of the test links, by a fit to training rows whose links each sum to 1."""
    from scipy.linalg import solve

    links = incidence(fold.train.links, fold.shape)
    links = (links.T.tocsr() if axis else links)[rows]
    degrees = links.sum(axis=1)
    train = np.flatnonzero(degrees)
    test = np.flatnonzero(np.isin(rows, fold.test.links[:, axis]))
    penalised = kernel[np.ix_(train, train)] + np.eye(len(train))
    weights = solve(penalised, kernel[np.ix_(train, test)], assume_a="pos")
    # This equals centring the targets, which would make them dense.
    weights -= weights.mean(axis=0)
    scores = np.zeros(fold.shape)
    own = scores.T if axis else scores
    own[rows[test]] = (weights.T / degrees[train]) @ links[train]
    return scores
