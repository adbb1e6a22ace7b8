"""Finding a name, or all of another dataset, in a dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cdabench.arrays import Bools, Ints, Pairs, Texts
from cdabench.data.dataset import Dataset
from cdabench.data.names.circrnas import alias_keys
from cdabench.data.names.diseases import disease_key
from cdabench.data.names.index import KeyIndex
from cdabench.data.reading.cells import clean
from cdabench.errors import InputError
from cdabench.lookup import resolve_name

Keys = Sequence[tuple[str, ...]]


def row_keys(dataset: Dataset) -> Keys:
    """Return each circRNA's keys. A dataset built without any is known by its labels."""
    return dataset.circrna_keys or [alias_keys(name) for name in dataset.circrnas]


def column_keys(dataset: Dataset) -> Keys:
    """Return each disease's keys."""
    return dataset.disease_keys or [(disease_key(name),) for name in dataset.diseases]


class Finder:
    """Looks up one side of a dataset. A label as it is written outranks an alias."""

    def __init__(self, labels: Texts, keys: Keys) -> None:
        self._labels = {label.casefold(): at for at, label in enumerate(labels)}
        self._index = KeyIndex(keys)

    def labelled(self, name: str) -> int | None:
        """Return the position that has exactly this label, in any letter case."""
        return self._labels.get(name.casefold())

    def find(self, name: str, keys: Sequence[str]) -> list[int]:
        """Return all positions that ``keys`` match, best first."""
        exact = self.labelled(name)
        return sorted(self._index.find(keys), key=lambda at: at != exact)


def find_circrna(dataset: Dataset, name: str) -> int:
    """Return the row of a circRNA, given any alias. An unknown or ambiguous name raises."""
    return _find_one(dataset, "circRNA", dataset.circrnas, row_keys(dataset), name, alias_keys)


def find_disease(dataset: Dataset, name: str) -> int:
    """Return the column of a disease, given any spelling. An unknown or ambiguous name raises."""
    keys = column_keys(dataset)
    return _find_one(dataset, "disease", dataset.diseases, keys, name, lambda n: [disease_key(n)])


def _find_one(
    dataset: Dataset,
    kind: str,
    labels: Texts,
    keys: Keys,
    name: str,
    keys_of: Callable[[str], Sequence[str]],
) -> int:
    name, finder = clean(name), Finder(labels, keys)
    if (exact := finder.labelled(name)) is not None:
        return exact
    found = finder.find(name, keys_of(name))
    if len(found) > 1:
        choices = "; ".join(labels[found])
        raise InputError(f"{name!r} fits several {kind}s of {dataset.name}. Give one of: {choices}")
    if found:
        return found[0]
    hint = f"{dataset.name} has no {kind} of that name or alias."
    return list(labels).index(resolve_name(name, labels, kind, hint))


@dataclass(frozen=True, eq=False)
class Correspondence:
    """Where a source's rows and columns are in a target.

    Each has a list of positions, best first: the papers' matrices keep aliases as separate rows.
    """

    source: Dataset
    target: Dataset
    all_rows: list[list[int]]
    all_columns: list[list[int]]

    @property
    def rows(self) -> Ints:
        """The target's row for each of the source's; -1 where it has none."""
        return np.array([found[0] if found else -1 for found in self.all_rows], dtype=np.int64)

    @property
    def columns(self) -> Ints:
        """The target's column for each of the source's; -1 where it has none."""
        return np.array([found[0] if found else -1 for found in self.all_columns], dtype=np.int64)

    def link_indices(self, pairs: Pairs) -> Ints:
        """For pairs of the source, their index in the target's links; -1 where not linked."""
        links = {(i, j): at for at, (i, j) in enumerate(self.target.links.tolist())}
        found = (
            (links[i, j] for i in self.all_rows[c] for j in self.all_columns[d] if (i, j) in links)
            for c, d in pairs.tolist()
        )
        return np.array([next(each, -1) for each in found], dtype=np.int64)

    def linked(self, pairs: Pairs) -> Bools:
        """For pairs of the source, whether the target links them."""
        return self.link_indices(pairs) >= 0

    def shared(self) -> dict[str, int]:
        """Count the source's circRNAs, diseases and links that the target has too."""
        return {
            "circrnas": sum(map(bool, self.all_rows)),
            "diseases": sum(map(bool, self.all_columns)),
            "links": int(self.linked(self.source.links).sum()),
        }


def correspond(source: Dataset, target: Dataset) -> Correspondence:
    """Map the rows and columns of ``source`` on to those of ``target``."""
    rows = Finder(target.circrnas, row_keys(target))
    columns = Finder(target.diseases, column_keys(target))
    return Correspondence(
        source,
        target,
        list(map(rows.find, source.circrnas, row_keys(source))),
        list(map(columns.find, source.diseases, column_keys(source))),
    )
