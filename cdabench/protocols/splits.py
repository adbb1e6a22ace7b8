"""A split: the folds of a dataset under a protocol, on which any number of models can run."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from cdabench.arrays import fingerprint, generator
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import RunInputs
from cdabench.errors import UnsupportedProtocolError
from cdabench.protocols import splitters
from cdabench.protocols.fold import Fold
from cdabench.protocols.options import SplitOptions
from cdabench.protocols.splitters import PROTOCOLS

MAX_LOOCV_LINKS = 5000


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

    @property
    def pooled(self) -> bool:
        """Whether folds are too small to be measured one by one."""
        return PROTOCOLS[self.options.protocol].pooled

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all folds."""
        return fingerprint(self.options.protocol, *(fold.fingerprint for fold in self.folds))


def make_split(options: SplitOptions, dataset: Dataset) -> Split:
    """Split a dataset as ``options`` say. Under ``external``, it must be the two joined."""
    name = options.protocol
    seed = options.seed
    protocol = PROTOCOLS[name]
    splitter = partial(protocol.splitter, validation=options.validation)
    if protocol.folds:
        splitter = partial(splitter, folds=options.folds or protocol.folds)
    facts: dict[str, Any] = {}
    if options.cutoff is not None:
        dataset = replace(dataset, cutoff=options.cutoff)
    if name == "external" and (second := dataset.external):
        splitter = partial(splitter, is_test=second.is_new)
        facts = {"test_dataset": second.name, "overlap": second.overlap}
    try:
        if name == "loocv" and len(dataset.links) > MAX_LOOCV_LINKS:
            raise UnsupportedProtocolError(f"it has over {MAX_LOOCV_LINKS} links; use 10fold")
        folds = tuple(
            assignment.without_twins(dataset, keep_tests=name not in ("temporal", "external"))
            .thinned(options.drop_links, generator(seed, repeat, number, "drop"))
            .fold(
                dataset,
                seed=seed,
                repeat=repeat,
                number=number,
                ratio=options.negatives,
                refit=protocol.refit,
            )
            for repeat in range(options.repeats)
            for number, assignment in enumerate(splitter(dataset, generator(seed, repeat, "split")))
        )
    except UnsupportedProtocolError as error:
        reason = str(error).rstrip(".")
        raise UnsupportedProtocolError(
            f"{dataset.name} cannot be split by {name}: {reason}."
        ) from None
    return Split(
        dataset, options, folds, facts | _facts(dataset, name, folds), RunInputs(dataset.side)
    )


def _facts(dataset: Dataset, name: str, folds: tuple[Fold, ...]) -> dict[str, Any]:
    first_repeat = [fold for fold in folds if fold.repeat == 0]
    ends = np.concatenate([fold.warm_ends() for fold in first_repeat])
    neither, one, both = np.bincount(ends, minlength=3).tolist()
    facts: dict[str, Any] = {
        "test_links": {"both_ends": both, "one_end": one, "neither_end": neither},
        "unused_links": len(folds[0].unused),
    }
    if name == "by-study" and dataset.pmids is not None:
        sizes = np.unique(dataset.pmids[dataset.pmids > 0], return_counts=True)[1]
        facts |= {"papers": len(sizes), "largest_paper_share": float(sizes.max() / sizes.sum())}
    if name == "temporal":
        facts["cutoff"] = splitters.dates_and_cutoff(dataset)[1]
    return facts
