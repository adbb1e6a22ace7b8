"""The splitters. Each gives every link a role, fold by fold."""

import heapq
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from cdabench.arrays import Bools, Ints
from cdabench.data.dataset import Dataset
from cdabench.errors import UnsupportedProtocolError
from cdabench.protocols.assignment import Assignment, Role

PARTS = 5
"""Folds of the protocols that hold out whole groups. One part in this many also validates."""
MIN_LINKS_PER_FOLD = 2
FIRST_PMID_CUTOFF = 3000
"""A cut-off below this is a year."""


def random_links(dataset: Dataset, rng: Generator, *, folds: int) -> Iterator[Assignment]:
    """Deal the links into ``folds`` folds."""
    _require(len(dataset.links), MIN_LINKS_PER_FOLD * folds, "links")
    for roles in _grouped(np.ones(len(dataset.links), dtype=np.int64), folds, rng):
        yield Assignment(roles)


def leave_one_out(dataset: Dataset, rng: Generator) -> Iterator[Assignment]:
    """Hold out each link in turn."""
    _require(len(dataset.links), MIN_LINKS_PER_FOLD * PARTS, "links")
    sizes = np.ones(len(dataset.links), dtype=np.int64)
    for link in range(len(sizes)):
        yield Assignment(_roles(sizes, np.arange(len(sizes)) == link, rng))


def cold_circrnas(dataset: Dataset, rng: Generator) -> Iterator[Assignment]:
    """Hold out whole rows."""
    degrees = np.bincount(dataset.links[:, 0], minlength=dataset.shape[0])
    _require(np.count_nonzero(degrees), PARTS, "circRNAs with a link")
    for roles in _grouped(degrees, PARTS, rng):
        yield Assignment(roles[dataset.links[:, 0]], rows=roles)


def cold_diseases(dataset: Dataset, rng: Generator) -> Iterator[Assignment]:
    """Hold out whole columns."""
    degrees = np.bincount(dataset.links[:, 1], minlength=dataset.shape[1])
    _require(np.count_nonzero(degrees), PARTS, "diseases with a link")
    for roles in _grouped(degrees, PARTS, rng):
        yield Assignment(roles[dataset.links[:, 1]], columns=roles)


def by_study(dataset: Dataset, rng: Generator) -> Iterator[Assignment]:
    """Hold out whole papers. A link with no PMID may come from any of them, so it is unused."""
    if dataset.pmids is None:
        raise UnsupportedProtocolError("it has no PMIDs, so its links cannot be grouped by paper")
    papers, paper_of, sizes = np.unique(dataset.pmids, return_inverse=True, return_counts=True)
    _require(np.count_nonzero(papers), PARTS, "papers")
    for roles in _grouped(np.where(papers > 0, sizes, 0), PARTS, rng):
        yield Assignment(np.where(dataset.pmids > 0, roles[paper_of], Role.UNUSED))


def temporal(dataset: Dataset, _rng: Generator) -> Iterator[Assignment]:
    """Test on the links from the cut-off on. Undated links are unused."""
    dates, cutoff = dates_and_cutoff(dataset)
    roles = np.select([dates == 0, dates >= cutoff], [Role.UNUSED, Role.TEST], Role.TRAIN)
    past = roles == Role.TRAIN
    _require(np.count_nonzero(roles == Role.TEST), MIN_LINKS_PER_FOLD, f"links from {cutoff} on")
    # PMIDs order the links within a year, so that a fifth can be cut off. A link without one
    # counts as the last of its year.
    order = dates[past].astype(np.int64) * 10**10
    if dataset.pmids is not None:
        order += np.where(dataset.pmids[past] > 0, dataset.pmids[past], 10**10 - 1)
    _require(len(np.unique(order)), 2, f"dates before {cutoff}")
    roles[past] = np.where(order >= _latest_fifth(order), Role.VALIDATION, Role.TRAIN)
    yield Assignment(roles)


def external(dataset: Dataset, rng: Generator, *, is_test: Bools) -> Iterator[Assignment]:
    """Test on the marked links of two joined datasets."""
    _require(np.count_nonzero(is_test), MIN_LINKS_PER_FOLD, "new links in the test dataset")
    _require(np.count_nonzero(~is_test), PARTS, "links")
    yield Assignment(_roles(np.ones(len(dataset.links), dtype=np.int64), is_test, rng))


def dates_and_cutoff(dataset: Dataset) -> tuple[Ints, int]:
    """Return each link's year, else PMID, and the first of them that is in the future.

    Without a cut-off of the dataset's own, the future is the latest fifth of the links.
    """
    by_year = dataset.cutoff < FIRST_PMID_CUTOFF if dataset.cutoff else dataset.years is not None
    dates = dataset.years if by_year else dataset.pmids
    if dates is None:
        missing = ("years" if by_year else "PMIDs") if dataset.cutoff else "years or PMIDs"
        raise UnsupportedProtocolError(f"it has no {missing}, so its links cannot be dated")
    _require(len(np.unique(dates[dates > 0])), 2, "different dates")
    return dates, dataset.cutoff or _latest_fifth(dates[dates > 0])


def _latest_fifth(dates: Ints) -> int:
    """Return the date that comes nearest to starting the last fifth, leaving some before it."""
    values, counts = np.unique(dates, return_counts=True)
    from_here_on = np.cumsum(counts[::-1])[::-1]
    return int(values[1 + np.argmin(np.abs(from_here_on[1:] - len(dates) / PARTS))])


def _require(found: int | np.integer, needed: int, what: str) -> None:
    if found < needed:
        raise UnsupportedProtocolError(f"too few {what}: it has {found} and needs {needed}")


def _grouped(sizes: Ints, folds: int, rng: Generator) -> Iterator[Ints]:
    """Yield a role for each group, fold by fold. ``sizes`` counts each group's links."""
    fold_of = _deal(sizes, folds, rng)
    for fold in range(folds):
        yield _roles(sizes, fold_of == fold, rng)


def _roles(sizes: Ints, is_test: Bools, rng: Generator) -> Ints:
    """Set a fifth of the groups that are not tested aside for validation."""
    roles = np.full(len(sizes), Role.TEST, dtype=np.int64)
    parts = _deal(sizes[~is_test], PARTS, rng)
    # The part that is nearest to a fifth, as one huge group can swell another.
    loads = np.bincount(parts, weights=sizes[~is_test])
    gaps = np.where(loads > 0, np.abs(loads - loads.sum() / PARTS), np.inf)
    roles[~is_test] = np.where(parts == gaps.argmin(), Role.VALIDATION, Role.TRAIN)
    return roles


def _deal(sizes: Ints, parts: int, rng: Generator) -> Ints:
    """Deal groups at random into parts with about the same number of links.

    Large groups go first so that small ones can even out the parts. The order is jittered,
    or every repeat would put the same large groups together.
    """
    if np.all(sizes == 1):
        return rng.permutation(len(sizes)) % parts
    part_of = rng.permutation(len(sizes)) % parts
    loads = [(0, part) for part in range(parts)]
    order = np.argsort(-sizes * rng.uniform(0.5, 1.5, len(sizes)), kind="stable")
    for group in order[: np.count_nonzero(sizes)]:
        load, part_of[group] = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[group]), int(part_of[group])))
    return part_of
