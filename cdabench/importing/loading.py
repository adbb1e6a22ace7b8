"""From a command's arguments to a split, and from stored results back to theirs."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import InputSource
from cdabench.dataset.snapshots import read_snapshots
from cdabench.errors import DataError, InputError, UnsupportedProtocolError
from cdabench.files import PathLike
from cdabench.importing.compat import OldFoldRule, with_edition
from cdabench.importing.matching.extension import join
from cdabench.importing.reading.options import COMPANIONS
from cdabench.importing.registry import file_of, load_dataset, load_planned, plan_reading
from cdabench.importing.rules import EDITION
from cdabench.importing.supply import Inputs, find_inputs, given_sources, input_files
from cdabench.models.contract import Model
from cdabench.protocols.options import DEFAULT_SEED, DEFAULT_VALIDATION, DatasetLike, SplitOptions
from cdabench.protocols.splits import SPLIT_VERSION, FoldRule, Split, cannot_split, make_split
from cdabench.protocols.splitters import development_cutoff, is_before
from cdabench.records.schema import Record
from cdabench.validation import public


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
        repeats: times to split anew; by default five under ``by-study``, ``temporal`` and
            ``external``, and else once.
        folds: the number of folds, where it is not the protocol's own.
        validation: the share of the links that are not tested which is set aside for validation.
        negatives: sampled unknown pairs for each link, in training, validation and test.
        drop_links: the share of the training and validation links that is hidden from models.
    """
    return prepare_split(SplitOptions.among(locals()), workspace)[0]


def prepare_split(
    arguments: Mapping[str, Any], workspace: PathLike | None, inputs: Inputs | None = None
) -> tuple[Split, dict[str, InputSource]]:
    """Return the split that the arguments of :func:`split` describe, and the sources of ``inputs``.

    The reading options are shared among all these files. The split keeps those of its datasets.
    """
    options, dataset, sources = load_for_split(arguments, workspace, inputs)
    return make_split(options, dataset), sources


def load_for_split(
    arguments: Mapping[str, Any], workspace: PathLike | None, inputs: Inputs | None = None
) -> tuple[SplitOptions, Dataset, dict[str, InputSource]]:
    """Do all of :func:`prepare_split` but make the folds."""
    options = SplitOptions.parse(**arguments)
    first = arguments["dataset"]
    second = arguments.get("test_dataset")
    others = {"test_dataset": file_of(second, workspace), **input_files(inputs)}
    plan = plan_reading(first, options.read_options, workspace, others)
    sources = given_sources(inputs, plan)
    dataset = load_planned(first, plan, workspace)
    if second is not None:
        tested = load_dataset(second, workspace=workspace, **plan.options("test_dataset"))
        dataset = join(dataset, tested)
    if options.protocol == "development":
        with cannot_split(dataset, "development"):
            cutoff = development_cutoff(replace(dataset, cutoff=options.cutoff or dataset.cutoff))
        # Later reports also merge names and fill in host genes, so the files are read without them.
        early = load_planned(first, plan, workspace, before=cutoff)
        dataset = early.subset(is_before(early, cutoff), f"{dataset.name} before {cutoff}")
    own = plan.given_to("dataset", "test_dataset", *COMPANIONS)
    return options.model_copy(update={"read_options": own}), dataset, sources


def with_inputs(
    split: Split,
    models: Iterable[Model],
    given: Mapping[str, InputSource],
    *,
    refuse_leaks: bool = True,
    allow: Iterable[str] = (),
) -> Split:
    """Return the split with the inputs that these models declare, wherever they come from."""
    wanted = [name for model in models for name in model.used_inputs()]
    inputs = find_inputs(split.dataset, wanted, given, refuse_leaks=refuse_leaks, allow=allow)
    return replace(split, inputs=inputs) if inputs.arguments or inputs.allowed else split


@public
def load_split(record: Record, *, workspace: PathLike | None = None) -> Split:
    """Return the split of a record. Its ``dataset`` names the rows and columns of the scores.

    The dataset comes from the workspace's snapshot, so no file or download is needed. Without a
    snapshot it is built again, and ``DataError`` is raised if the result is not what was recorded.
    """
    data = record.dataset
    options = record.split.options
    version = record.split.version
    for found in stored_splits(options, version, data.fingerprint, data.snapshot, workspace):
        same_folds = record.split.fingerprint in (found.fingerprint, found.folds_fingerprint)
        if same_folds and found.dataset.fingerprint == data.fingerprint:
            return found
    raise DataError(
        f"{data.name} or its split is not the one that was recorded for {record.label}."
    )


def stored_splits(
    options: SplitOptions,
    version: int,
    fingerprint: str,
    snapshot: str,
    workspace: PathLike | None,
    dataset: DatasetLike | None = None,
) -> Iterator[Split]:
    """Yield each split that stored options may stand for. The caller checks the fingerprints.

    ``version`` is that of the rule that made the folds. Today's rule is tried first, since folds
    that it still makes belong on today's boards. ``dataset`` replaces the one in the options.
    """
    rules = [FoldRule()] if version == SPLIT_VERSION else [FoldRule(), OldFoldRule(version)]
    refit = rules[-1].refits(options.protocol)
    arguments: dict[str, Any] = options.given | {"dataset": dataset or options.dataset}
    for named, data in _stored_datasets(arguments, fingerprint, snapshot, workspace):
        for rule in rules:
            if rule.refits(options.protocol) == refit:
                with suppress(UnsupportedProtocolError):
                    yield make_split(named, data, rule)


def _stored_datasets(
    arguments: dict[str, Any], fingerprint: str, snapshot: str, workspace: PathLike | None
) -> Iterator[tuple[SplitOptions, Dataset]]:
    """Yield the named snapshot, the dataset as each edition builds it, and other snapshots."""
    options = SplitOptions.parse(**arguments)
    for stored in read_snapshots(snapshot, workspace):
        yield options, stored
    errors = []
    for edition in range(EDITION, 0, -1):
        renamed: dict[str, Any] = {
            key: with_edition(options.given[key], edition)
            for key in ("dataset", "test_dataset")
            if key in arguments and not isinstance(arguments[key], Dataset)
        }
        if isinstance(given := arguments["dataset"], Dataset) and edition < EDITION:
            # Earlier releases joined a dataset that was built in Python as one of edition 1.
            origin = replace(given.origin, edition=given.origin.edition or 1)
            renamed["dataset"] = replace(given, origin=origin)
        try:
            yield load_for_split(arguments | renamed, workspace)[:2]
        except InputError as error:
            errors.append(error)
    for stored in read_snapshots(fingerprint, workspace):
        yield options, stored
    if len(errors) == EDITION:
        raise errors[0]
