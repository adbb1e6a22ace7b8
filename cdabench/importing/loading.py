"""From a command's arguments to a split, and from stored results back to theirs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import InputSource
from cdabench.dataset.snapshots import read_snapshots
from cdabench.errors import DataError, InputError
from cdabench.files import PathLike
from cdabench.importing.compat import with_edition
from cdabench.importing.manifest import VERSION
from cdabench.importing.matching.extension import join
from cdabench.importing.reading.options import COMPANIONS
from cdabench.importing.registry import file_of, load_dataset, load_planned, plan_reading
from cdabench.importing.supply import Inputs, find_inputs, given_sources, input_files
from cdabench.models.contract import Model
from cdabench.protocols.options import DEFAULT_SEED, DEFAULT_VALIDATION, DatasetLike, SplitOptions
from cdabench.protocols.splits import Split, make_split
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
        repeats: times to split anew; by default five under ``by-study``, and else once.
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
    own = plan.given_to("dataset", "test_dataset", *COMPANIONS)
    return make_split(options.model_copy(update={"read_options": own}), dataset), sources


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
    for found in stored_splits(record.split.options, data.fingerprint, data.snapshot, workspace):
        if (found.dataset.fingerprint, found.fingerprint) == record.table[:2]:
            return found
    raise DataError(
        f"{data.name} or its split is not the one that was recorded for {record.label}."
    )


def stored_splits(
    options: SplitOptions,
    fingerprint: str,
    snapshot: str,
    workspace: PathLike | None,
    dataset: DatasetLike | None = None,
) -> Iterator[Split]:
    """Yield each split that stored options may stand for. The caller checks the fingerprints.

    The named ``snapshot`` comes first. Then the dataset is built again, by today's rules and by
    those of each earlier edition. Any other snapshot of this ``fingerprint`` comes last.
    ``dataset`` replaces the one that the options name.
    """
    arguments: dict[str, Any] = options.given | {"dataset": dataset or options.dataset}
    options = SplitOptions.parse(**arguments)
    for stored in read_snapshots(snapshot, workspace):
        yield make_split(options, stored)
    errors = []
    for edition in range(VERSION, 0, -1):
        renamed = {
            key: with_edition(options.given[key], edition)
            for key in ("dataset", "test_dataset")
            if key in arguments and not isinstance(arguments[key], Dataset)
        }
        try:
            yield prepare_split(arguments | renamed, workspace)[0]
        except InputError as error:
            errors.append(error)
    for stored in read_snapshots(fingerprint, workspace):
        yield make_split(options, stored)
    if len(errors) == VERSION:
        raise errors[0]
