"""What other databases say of a dataset's pairs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from cdabench.arrays import Bools
from cdabench.dataset.dataset import Dataset
from cdabench.errors import DataError, InputError
from cdabench.files import PathLike
from cdabench.importing.matching.correspondence import column_keys, correspond, row_keys
from cdabench.importing.registry import dataset_sources, file_of, load_dataset
from cdabench.protocols.options import DatasetLike

Pair = tuple[int, int]


class Report(NamedTuple):
    """One database's record of a link. ``pmid`` is its earliest paper, or 0."""

    database: str
    pmid: int
    same_family: bool

    def __str__(self) -> str:
        details = [f"PMID {self.pmid}"] if self.pmid else []
        if self.same_family:
            details.append("same family")
        return f"{self.database} ({', '.join(details)})" if details else self.database


@dataclass(frozen=True, eq=False)
class Confirmation:
    """The reports of each pair, and the databases that were and were not looked up.

    Attributes:
        checked: for each database that was read, whether it is of the dataset's family.
        unchecked: for each database that could not be read, why.
    """

    reports: dict[Pair, list[Report]] = field(default_factory=lambda: defaultdict(list))
    checked: dict[str, bool] = field(default_factory=dict)
    unchecked: dict[str, str] = field(default_factory=dict)

    def verdict(self, pair: Pair) -> bool | None:
        """Whether a database reports the pair; ``None`` if one that was not read might."""
        if pair in self.reports:
            return True
        return False if self.checked and not self.unchecked else None

    def mask(self, shape: tuple[int, int], *, same_family: bool) -> Bools:
        """Mark the reported pairs, counting the dataset's own family or not."""
        mask = np.zeros(shape, dtype=bool)
        for pair, reports in self.reports.items():
            mask[pair] = same_family or not all(report.same_family for report in reports)
        return mask


def confirm(
    dataset: Dataset,
    databases: Sequence[DatasetLike] | None,
    workspace: PathLike | None,
    read_options: Mapping[str, Any],
) -> Confirmation:
    """Look the dataset's pairs up in ``databases``; by default, in all real registered ones.

    A database that was asked for must be usable. One of the defaults is set aside with the reason.
    """
    found = Confirmation()
    if databases is not None:
        for database in databases:
            options = read_options if file_of(database, workspace) else {}
            _look_up(dataset, load_dataset(database, workspace=workspace, **options), found)
    elif not dataset.synthetic and _is_named(dataset):
        sources = dataset_sources(workspace)
        for name in (name for name in sources if sources[name].rna == dataset.rna):
            try:
                other = load_dataset(name, workspace=workspace)
            except DataError as error:
                found.unchecked[name] = str(error)
                continue
            if _is_named(other) and not other.synthetic and not _is_same(dataset, other):
                _look_up(dataset, other, found)
    return found


def placed_links(source: Dataset, target: Dataset) -> Iterator[tuple[Pair, int]]:
    """Yield each pair of ``target`` that names a link of ``source``, with that link's index."""
    match = correspond(source, target)
    for at, (row, column) in enumerate(source.links.tolist()):
        for pair in product(match.all_rows[row], match.all_columns[column]):
            yield pair, at


def earliest_papers(source: Dataset, placed: Iterable[tuple[Pair, int]]) -> dict[Pair, int]:
    """Return for each pair the earliest PMID of the links of ``source`` at it, or 0."""
    papers: dict[Pair, list[int]] = defaultdict(list)
    for pair, at in placed:
        papers[pair].append(0 if source.pmids is None else int(source.pmids[at]))
    return {pair: min(filter(None, pmids), default=0) for pair, pmids in papers.items()}


def _look_up(dataset: Dataset, other: Dataset, found: Confirmation) -> None:
    if _is_same(dataset, other):
        raise InputError(f"{other.name} is the dataset that is trained on, so it confirms nothing.")
    if unnamed := [part.name for part in (dataset, other) if not _is_named(part)]:
        raise InputError(f"{unnamed[0]} has no names by which to look a pair up.")
    if other.name in found.checked:
        raise InputError(f"Two of the databases are named {other.name}. Give each once.")
    family = dataset.origin.family
    same_family = found.checked[other.name] = bool(family) and family == other.origin.family
    for pair, pmid in earliest_papers(other, placed_links(other, dataset)).items():
        found.reports[pair].append(Report(other.name, pmid, same_family))


def _is_named(dataset: Dataset) -> bool:
    return all(row_keys(dataset)) and all(column_keys(dataset))


def _is_same(dataset: Dataset, other: Dataset) -> bool:
    """A user's circRNAs or disease may have been appended, so the fingerprints need not agree."""
    return (
        np.array_equal(dataset.links, other.links)
        and np.array_equal(dataset.diseases[: other.shape[1]], other.diseases)
        and np.array_equal(dataset.circrnas[: other.shape[0]], other.circrnas)
    )
