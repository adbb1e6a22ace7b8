"""A split: the folds of a dataset under a protocol, on which any number of models can run."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from cdabench.arrays import fingerprint, generator
from cdabench.dataset.dataset import Dataset
from cdabench.errors import DataError, UnsupportedProtocolError
from cdabench.files import PathLike
from cdabench.importing.registry import file_of, load_among, load_dataset
from cdabench.protocols import splitters
from cdabench.protocols.fold import Fold
from cdabench.protocols.options import DEFAULT_SEED, DEFAULT_VALIDATION, DatasetLike, SplitOptions
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.validation import public

MAX_LOOCV_LINKS = 5000


@dataclass(frozen=True, eq=False)
class Split:
    """Every model gets the same folds. Under ``external``, ``dataset`` is the two joined.

    ``facts`` holds what a reader should know, such as the cut-off or the largest paper's share.
    """

    dataset: Dataset
    options: SplitOptions
    folds: tuple[Fold, ...]
    facts: dict[str, Any]

    @property
    def pooled(self) -> bool:
        """Whether folds are too small to be measured one by one."""
        return PROTOCOLS[self.options.protocol].pooled

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all folds."""
        return fingerprint(self.options.protocol, *(fold.fingerprint for fold in self.folds))


@public
def split(
    dataset: DatasetLike,
    protocol: str = "5fold",
    *,
    seed: int = DEFAULT_SEED,
    repeats: int | None = None,
    folds: int | None = None,
    validation: float = DEFAULT_VALIDATION,
    negatives: float = 1.0,
    drop_links: float = 0.0,
    test_dataset: DatasetLike | None = None,
    cutoff: int | None = None,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
) -> Split:
    """Load a dataset and split it, or raise ``UnsupportedProtocolError`` with the reason.

    Args:
        repeats: times to split anew; by default five under ``by-study``, and else once.
        folds: the number of folds, where it is not the protocol's own.
        validation: the share of the links that are not tested which is set aside for validation.
        negatives: sampled unknown pairs for each link, in training, validation and test.
        drop_links: the share of the training and validation links that is hidden from models.
    """
    options = SplitOptions.parse(**SplitOptions.among(locals()))
    other = file_of(test_dataset, workspace)
    loaded, rest = load_among(dataset, options.read_options, workspace, test_dataset=other)
    second = (
        None
        if test_dataset is None
        else load_dataset(test_dataset, workspace=workspace, **rest["test_dataset"])
    )
    return make_split(options, loaded, second)


def editions(
    options: SplitOptions, dataset: DatasetLike | None, workspace: PathLike | None
) -> Iterator[Split]:
    """Make a stored split again: from today's data, then from the data as 0.1.0 built them.

    ``dataset`` replaces the one that the options name.
    """
    given: dict[str, Any] = options.given | {"dataset": dataset or options.dataset}
    with suppress(DataError, UnsupportedProtocolError):  # Today's reader refuses more.
        yield split(**given, workspace=workspace)
    for key in given.keys() & {"dataset", "test_dataset"}:
        if not isinstance(given[key], Dataset):
            given[key] = f"{str(given[key]).removesuffix('@1')}@1"
    yield split(**given, workspace=workspace)


def make_split(options: SplitOptions, dataset: Dataset, second: Dataset | None = None) -> Split:
    """Split the datasets that ``options`` name, once they are loaded."""
    name, seed, label = options.protocol, options.seed, dataset.name
    protocol = PROTOCOLS[name]
    splitter = partial(protocol.splitter, validation=options.validation)
    if protocol.folds:
        splitter = partial(splitter, folds=options.folds or protocol.folds)
    facts: dict[str, Any] = {}
    if options.cutoff is not None:
        dataset = replace(dataset, cutoff=options.cutoff)
    if second is not None:
        from cdabench.importing.matching.extension import join

        joined = join(dataset, second)
        dataset, splitter = joined.dataset, partial(splitter, is_test=joined.is_new)
        facts = {"test_dataset": second.name, "overlap": joined.overlap}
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
        raise UnsupportedProtocolError(f"{label} cannot be split by {name}: {reason}.") from None
    return Split(dataset, options, folds, facts | _facts(dataset, name, folds))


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
