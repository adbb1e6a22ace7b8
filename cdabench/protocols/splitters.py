"""The protocols by name, and their splitters. A splitter gives every link a role, fold by fold.

``validation`` is the share of the links that are not tested which is set aside for validation.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from cdabench.arrays import Bools, Ints
from cdabench.dataset.dataset import Dataset
from cdabench.errors import UnsupportedProtocolError
from cdabench.protocols.assignment import Assignment, Role

if TYPE_CHECKING:
    import pandas as pd

MIN_LINKS = 5
FUTURE = 0.2
"""The share of the links that are tested, where a dataset has no cut-off."""
MIN_LINKS_PER_FOLD = 2
FIRST_PMID_CUTOFF = 3000
"""A cut-off below this is a year."""


def random_links(
    dataset: Dataset, rng: Generator, validation: float, *, folds: int
) -> Iterator[Assignment]:
    """Deal the links into ``folds`` folds."""
    _require(len(dataset.links), MIN_LINKS_PER_FOLD * folds, "links")
    for roles in _grouped(np.ones(len(dataset.links), dtype=np.int64), folds, validation, rng):
        yield Assignment(roles)


def leave_one_out(dataset: Dataset, rng: Generator, validation: float) -> Iterator[Assignment]:
    """Hold out each link in turn."""
    _require(len(dataset.links), MIN_LINKS_PER_FOLD * MIN_LINKS, "links")
    sizes = np.ones(len(dataset.links), dtype=np.int64)
    for link in range(len(sizes)):
        yield Assignment(_roles(sizes, np.arange(len(sizes)) == link, validation, rng))


def cold_circrnas(
    dataset: Dataset, rng: Generator, validation: float, *, folds: int
) -> Iterator[Assignment]:
    """Hold out whole rows."""
    degrees = np.bincount(dataset.links[:, 0], minlength=dataset.shape[0])
    _require(np.count_nonzero(degrees), folds, f"{dataset.kind.plural} with a link")
    for roles in _grouped(degrees, folds, validation, rng):
        yield Assignment(roles[dataset.links[:, 0]], rows=roles)


def cold_diseases(
    dataset: Dataset, rng: Generator, validation: float, *, folds: int
) -> Iterator[Assignment]:
    """Hold out whole columns."""
    degrees = np.bincount(dataset.links[:, 1], minlength=dataset.shape[1])
    _require(np.count_nonzero(degrees), folds, "diseases with a link")
    for roles in _grouped(degrees, folds, validation, rng):
        yield Assignment(roles[dataset.links[:, 1]], columns=roles)


def by_study(
    dataset: Dataset, rng: Generator, validation: float, *, folds: int
) -> Iterator[Assignment]:
    """Hold out whole papers. A link with no PMID may come from any of them, so it is unused."""
    if dataset.pmids is None:
        raise UnsupportedProtocolError("it has no PMIDs, so its links cannot be grouped by paper")
    papers, paper_of, sizes = np.unique(dataset.pmids, return_inverse=True, return_counts=True)
    _require(np.count_nonzero(papers), folds, "papers")
    for roles in _grouped(np.where(papers > 0, sizes, 0), folds, validation, rng):
        yield Assignment(np.where(dataset.pmids > 0, roles[paper_of], Role.UNUSED))


def development(
    dataset: Dataset, rng: Generator, validation: float, *, folds: int
) -> Iterator[Assignment]:
    """Hold out whole papers of a dataset that has only its earlier links; else random links."""
    splitter = random_links if dataset.pmids is None else by_study
    return splitter(dataset, rng, validation, folds=folds)


def temporal(dataset: Dataset, _rng: Generator, validation: float) -> Iterator[Assignment]:
    """Test on the links from the cut-off on. Undated links are unused."""
    dates, cutoff = dates_and_cutoff(dataset)
    roles = np.select([dates == 0, dates >= cutoff], [Role.UNUSED, Role.TEST], Role.TRAIN)
    past = roles == Role.TRAIN
    _require(np.count_nonzero(roles == Role.TEST), MIN_LINKS_PER_FOLD, f"links from {cutoff} on")
    # PMIDs order the links within a year, so that the latest can be cut off. A link without one
    # counts as the last of its year.
    order = dates[past].astype(np.int64) * 10**10
    if dataset.pmids is not None:
        order += np.where(dataset.pmids[past] > 0, dataset.pmids[past], 10**10 - 1)
    _require(len(np.unique(order)), 2 if validation else 1, f"dates before {cutoff}")
    if validation:
        roles[past] = np.where(order >= _start_of(order, validation), Role.VALIDATION, Role.TRAIN)
    yield Assignment(roles, dated=True)


def external(
    dataset: Dataset, rng: Generator, validation: float, *, is_test: Bools
) -> Iterator[Assignment]:
    """Test on the marked links of two joined datasets."""
    _require(np.count_nonzero(is_test), MIN_LINKS_PER_FOLD, "new links in the test dataset")
    _require(np.count_nonzero(~is_test), MIN_LINKS, "links")
    yield Assignment(_roles(np.ones(len(dataset.links), dtype=np.int64), is_test, validation, rng))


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
    return dates, dataset.cutoff or _start_of(dates[dates > 0], FUTURE)


def development_cutoff(dataset: Dataset) -> int:
    """Return the cut-off of ``temporal``, or raise if too few links come before it."""
    _, cutoff = dates_and_cutoff(dataset)
    early = np.count_nonzero(is_before(dataset, cutoff))
    _require(early, MIN_LINKS_PER_FOLD * MIN_LINKS, f"links before {cutoff}")
    return cutoff


def is_before(dataset: Dataset, cutoff: int) -> Bools:
    """Mark the links that are known to be from before a year or a PMID."""
    dates = dataset.years if cutoff < FIRST_PMID_CUTOFF else dataset.pmids
    if dates is None:
        return np.zeros(len(dataset.links), dtype=bool)
    return (dates > 0) & (dates < cutoff)


def _start_of(dates: Ints, share: float) -> int:
    """Return the date that comes nearest to starting the last ``share``, leaving some before it."""
    values, counts = np.unique(dates, return_counts=True)
    from_here_on = np.cumsum(counts[::-1])[::-1]
    return int(values[1 + np.argmin(np.abs(from_here_on[1:] - len(dates) * share))])


def _require(found: int | np.integer, needed: int, what: str) -> None:
    if found < needed:
        raise UnsupportedProtocolError(f"too few {what}: it has {found} and needs {needed}")


def _grouped(sizes: Ints, folds: int, validation: float, rng: Generator) -> Iterator[Ints]:
    """Yield a role for each group, fold by fold. ``sizes`` counts each group's links."""
    fold_of = _deal(sizes, folds, rng)
    for fold in range(folds):
        yield _roles(sizes, fold_of == fold, validation, rng)


def _roles(sizes: Ints, is_test: Bools, validation: float, rng: Generator) -> Ints:
    """Set some of the groups that are not tested aside for validation."""
    roles = np.where(is_test, Role.TEST, Role.TRAIN)
    if not validation:
        return roles
    most, count = max(
        Fraction(validation).limit_denominator(100), Fraction(1, 100)
    ).as_integer_ratio()
    parts = _deal(sizes[~is_test], count, rng)
    # The parts that are nearest to an even share come first, as one huge group can swell another.
    loads = np.bincount(parts, weights=sizes[~is_test])
    gaps = np.where(loads > 0, np.abs(loads - loads.sum() / count), np.inf)
    best = np.argsort(gaps, kind="stable")[:most]
    best = best[: 1 + np.abs(loads[best].cumsum() - loads.sum() * validation).argmin()]
    roles[~is_test] = np.where(np.isin(parts, best), Role.VALIDATION, Role.TRAIN)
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


@dataclass(frozen=True)
class Protocol:
    """A way of splitting.

    Attributes:
        folds, repeats: the defaults. ``folds`` is ``None`` where the number is no choice.
        pooled: whether folds are too small to be measured one by one.
        published: whether it is one of the papers' protocols. Those hold the validation links back
            and score every test link. Under the others, models fit the validation links too.
        same_test_links: whether repeats differ only in their seeds.
    """

    splitter: Callable[..., Iterator[Assignment]]
    summary: str
    needs: str = ""
    folds: int | None = None
    repeats: int = 1
    pooled: bool = False
    published: bool = False
    same_test_links: bool = False


PROTOCOLS = {
    "5fold": Protocol(
        random_links, "Five random folds of links, as in MHDA", folds=5, published=True
    ),
    "10fold": Protocol(random_links, "Ten random folds of links", folds=10, published=True),
    "loocv": Protocol(
        leave_one_out,
        "One link at a time, pooled; never ranked",
        pooled=True,
        published=True,
    ),
    "cold-circrna": Protocol(cold_circrnas, "Five folds of whole circRNAs, or other RNAs", folds=5),
    "cold-disease": Protocol(cold_diseases, "Five folds of whole diseases", folds=5),
    "by-study": Protocol(
        by_study, "Five folds of whole papers, five times", "PMIDs", folds=5, repeats=5
    ),
    "temporal": Protocol(
        temporal,
        "Links first reported after a cut-off, with five seeds",
        "years or PMIDs",
        repeats=5,
        same_test_links=True,
    ),
    "development": Protocol(
        development, "Five folds of the papers before the cut-off", "years or PMIDs", folds=5
    ),
    "external": Protocol(
        external,
        "Links that only a second dataset has, with five seeds",
        "--test-dataset",
        repeats=5,
        same_test_links=True,
    ),
}


def list_protocols() -> pd.DataFrame:
    """Return a row for each protocol: its name, what it holds out, and what it needs."""
    import pandas as pd

    return pd.DataFrame(
        {"name": name, "summary": protocol.summary, "needs": protocol.needs}
        for name, protocol in PROTOCOLS.items()
    )
