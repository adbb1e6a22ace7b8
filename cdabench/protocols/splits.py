"""A split: the folds of a dataset under a protocol, on which any number of models can run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from cdabench.arrays import fingerprint, generator
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import RunInputs
from cdabench.errors import UnsupportedProtocolError
from cdabench.protocols import splitters
from cdabench.protocols.assignment import Assignment, Role
from cdabench.protocols.fold import Fold
from cdabench.protocols.options import SplitOptions
from cdabench.protocols.splitters import PROTOCOLS

MAX_LOOCV_LINKS = 5000
SPLIT_VERSION = 3
"""The version of the rule that makes folds. Releases 0.1.0 and 0.2.0 had versions 1 and 2."""


@dataclass(frozen=True)
class FoldRule:
    """How a splitter's roles become a fold. Stored splits of earlier releases need other rules."""

    version: int = SPLIT_VERSION

    def refits(self, protocol: str) -> bool:
        """Whether models fit the validation links too."""
        return not PROTOCOLS[protocol].published

    def apply(
        self,
        roles: Assignment,
        dataset: Dataset,
        protocol: str,
        thin: Callable[[Assignment], Assignment],
    ) -> Assignment:
        """Decide which pairs are scored, and then ``thin`` the links that models get."""
        return thin(roles if PROTOCOLS[protocol].published else roles.without_restated(dataset))


@dataclass(frozen=True, eq=False)
class Split:
    """Every model gets the same folds. Under ``external``, ``dataset`` is the two joined.

    ``facts`` holds what a reader should know, such as the cut-off or the largest paper's share.
    ``inputs`` are the dataset's own side inputs, and any that were supplied for the models.
    """

    dataset: Dataset
    options: SplitOptions
    folds: tuple[Fold, ...]
    facts: dict[str, Any]
    inputs: RunInputs
    version: int = SPLIT_VERSION

    @property
    def pooled(self) -> bool:
        """Whether folds are too small to be measured one by one."""
        return PROTOCOLS[self.options.protocol].pooled

    @cached_property
    def folds_fingerprint(self) -> str:
        """A hash of the pairs in all folds."""
        return fingerprint(self.options.protocol, *(fold.fingerprint for fold in self.folds))

    @property
    def fingerprint(self) -> str:
        """A hash of the folds, and of whether models got fewer links to fit than is usual."""
        if self.folds[0].refit == FoldRule().refits(self.options.protocol):
            return self.folds_fingerprint
        return fingerprint(self.folds_fingerprint, "validation links held back")


def make_split(options: SplitOptions, dataset: Dataset, rule: FoldRule | None = None) -> Split:
    """Split a dataset as ``options`` say.

    Under ``external`` it must be the two datasets joined, and under ``development`` the early part.
    """
    name = options.protocol
    rule = rule or FoldRule()
    protocol = PROTOCOLS[name]
    splitter = partial(protocol.splitter, validation=options.validation)
    if protocol.folds:
        splitter = partial(splitter, folds=options.folds or protocol.folds)
    facts: dict[str, Any] = {}
    if name == "temporal" and options.cutoff is not None:
        dataset = replace(dataset, cutoff=options.cutoff)
    if name == "external" and (second := dataset.external):
        splitter = partial(splitter, is_test=second.is_new)
        facts = {"test_dataset": second.name, "overlap": second.overlap}
    with cannot_split(dataset, name):
        if name == "loocv" and len(dataset.links) > MAX_LOOCV_LINKS:
            raise UnsupportedProtocolError(f"it has over {MAX_LOOCV_LINKS} links; use 10fold")
        folds = tuple(
            make_fold(dataset, roles, options, repeat, number, rule)
            for repeat in range(options.repeats)
            for number, roles in enumerate(
                splitter(dataset, generator(options.seed, repeat, "split"))
            )
        )
    facts |= _facts(dataset, name, folds)
    return Split(dataset, options, folds, facts, RunInputs(dataset.side), rule.version)


@contextmanager
def cannot_split(dataset: Dataset, protocol: str) -> Iterator[None]:
    """Add the dataset and the protocol to the reason why one does not suit the other."""
    try:
        yield
    except UnsupportedProtocolError as error:
        reason = str(error).rstrip(".")
        raise UnsupportedProtocolError(
            f"{dataset.name} cannot be split by {protocol}: {reason}."
        ) from None


def make_fold(
    dataset: Dataset,
    roles: Assignment,
    options: SplitOptions,
    repeat: int,
    number: int,
    rule: FoldRule,
) -> Fold:
    """Make one fold from the role that a splitter gave each link."""
    rng = generator(options.seed, repeat, number, "drop")
    roles = rule.apply(
        roles, dataset, options.protocol, lambda x: x.thinned(options.drop_links, rng)
    )
    if roles.restated_links and not (roles.links == Role.TEST).any():
        raise UnsupportedProtocolError("training links restate every test link of a fold")
    return roles.fold(
        dataset,
        seed=options.seed,
        repeat=repeat,
        number=number,
        ratio=options.negatives,
        refit=rule.refits(options.protocol),
    )


def _facts(dataset: Dataset, name: str, folds: tuple[Fold, ...]) -> dict[str, Any]:
    first_repeat = [fold for fold in folds if fold.repeat == 0]
    ends = np.concatenate([fold.warm_ends() for fold in first_repeat])
    neither, one, both = np.bincount(ends, minlength=3).tolist()
    facts: dict[str, Any] = {
        "test_links": {"both_ends": both, "one_end": one, "neither_end": neither},
        "unused_links": len(folds[0].unused) - folds[0].restated_links,
        "restated_links": sum(fold.restated_links for fold in first_repeat),
    }
    if name in ("by-study", "development") and dataset.pmids is not None:
        sizes = np.unique(dataset.pmids[dataset.pmids > 0], return_counts=True)[1]
        facts |= {"papers": len(sizes), "largest_paper_share": float(sizes.max() / sizes.sum())}
    if name == "temporal":
        facts["cutoff"] = splitters.dates_and_cutoff(dataset)[1]
    return facts
