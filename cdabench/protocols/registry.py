"""The protocols by name, and the split that each makes of a dataset."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from cdabench.arrays import fingerprint, generator
from cdabench.data.dataset import Dataset
from cdabench.errors import InputError, UnsupportedProtocolError
from cdabench.lookup import resolve_name
from cdabench.protocols import splitters
from cdabench.protocols.assignment import Assignment
from cdabench.protocols.fold import Fold

DEFAULT_SEED = 1024
MAX_REPEATS = 1000
MAX_LOOCV_LINKS = 5000


@dataclass(frozen=True)
class Protocol:
    """A way of splitting. ``pooled`` ones have folds too small to be measured one by one."""

    splitter: Callable[..., Iterator[Assignment]]
    summary: str
    needs: str = ""
    pooled: bool = False


PROTOCOLS = {
    "5fold": Protocol(
        partial(splitters.random_links, folds=5), "Five random folds of links, as in MHDA"
    ),
    "10fold": Protocol(partial(splitters.random_links, folds=10), "Ten random folds of links"),
    "loocv": Protocol(
        splitters.leave_one_out, "One link at a time, pooled; never ranked", pooled=True
    ),
    "cold-circrna": Protocol(splitters.cold_circrnas, "Five folds of whole circRNAs"),
    "cold-disease": Protocol(splitters.cold_diseases, "Five folds of whole diseases"),
    "by-study": Protocol(splitters.by_study, "Five folds of whole papers", needs="PMIDs"),
    "temporal": Protocol(
        splitters.temporal, "Links first reported after a cut-off", needs="years or PMIDs"
    ),
    "external": Protocol(
        splitters.external, "Links that only a second dataset has", needs="--test-dataset"
    ),
}


@dataclass(frozen=True, eq=False)
class Split:
    """The folds of a dataset under a protocol. Every model gets the same ones.

    Under ``external``, ``dataset`` is the two datasets joined. ``facts`` holds what a reader
    should know of the split, such as the cut-off or the largest paper's share.
    """

    dataset: Dataset
    protocol: str
    seed: int
    repeats: int
    folds: tuple[Fold, ...]
    facts: dict[str, Any]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all folds."""
        return fingerprint(self.protocol, *(fold.fingerprint for fold in self.folds))


def split(
    dataset: Dataset,
    protocol: str,
    *,
    seed: int = DEFAULT_SEED,
    repeats: int = 1,
    test_dataset: Dataset | None = None,
    cutoff: int | None = None,
) -> Split:
    """Split ``dataset``, or raise ``UnsupportedProtocolError`` with the reason why not."""
    name = resolve_name(protocol, PROTOCOLS, "protocol")
    _check_options(name, repeats, test_dataset, cutoff)
    splitter, label = PROTOCOLS[name].splitter, dataset.name
    facts: dict[str, Any] = {}
    if cutoff is not None:
        dataset = replace(dataset, cutoff=cutoff)
    if test_dataset is not None:
        from cdabench.data.matching import join

        joined = join(dataset, test_dataset)
        dataset, splitter = joined.dataset, partial(splitter, is_test=joined.is_new)
        facts = {"test_dataset": test_dataset.name, "overlap": joined.overlap}
    try:
        if name == "loocv" and len(dataset.links) > MAX_LOOCV_LINKS:
            raise UnsupportedProtocolError(f"it has over {MAX_LOOCV_LINKS} links; use 10fold")
        folds = tuple(
            assignment.fold(dataset, seed=seed, repeat=repeat, number=number)
            for repeat in range(repeats)
            for number, assignment in enumerate(splitter(dataset, generator(seed, repeat, "split")))
        )
    except UnsupportedProtocolError as error:
        reason = str(error).rstrip(".")
        raise UnsupportedProtocolError(f"{label} cannot be split by {name}: {reason}.") from None
    return Split(dataset, name, seed, repeats, folds, facts | _facts(dataset, name, folds))


def _check_options(
    name: str, repeats: int, test_dataset: Dataset | None, cutoff: int | None
) -> None:
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"repeats must be from 1 to {MAX_REPEATS}, not {repeats}.")
    if name == "external" and test_dataset is None:
        raise InputError("The external protocol needs a second dataset: give --test-dataset.")
    if name != "external" and test_dataset is not None:
        raise InputError(f"--test-dataset has no effect under {name}; use --protocol external.")
    if name != "temporal" and cutoff is not None:
        raise InputError(f"--cutoff has no effect under {name}; use --protocol temporal.")
    if cutoff is not None and cutoff < 1:
        raise InputError(f"--cutoff must be a year or a PMID, not {cutoff}.")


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
