"""Putting an input's rows in a dataset's order: by name, or else as the dataset's own file."""

import numpy as np

from cdabench.arrays import Ints
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import SIDES, InputTable, Shape, Side
from cdabench.errors import DataError
from cdabench.importing.diseases.spelling import disease_key
from cdabench.importing.limits import check_limit
from cdabench.importing.matching.correspondence import Finder, column_keys, row_keys, rules_for
from cdabench.importing.names.circrnas import alias_keys
from cdabench.importing.reading.features import Numbers
from cdabench.importing.reading.listing import Mention

Matches = list[list[int]]
"""For each circRNA or disease of a dataset, the names that mean it, best first."""


class InputPlacer:
    """Places the contents of one ``file``. ``unused`` counts its names that the dataset lacks."""

    def __init__(self, dataset: Dataset, file: str, genome: str | None = None) -> None:
        self._dataset, self._file, self.unused = dataset, file, 0
        self._rules = rules_for(dataset, file, genome)

    def place(self, found: Numbers | list[tuple[str, str]]) -> InputTable:
        """Return the input in the dataset's order."""
        return self._links(found) if isinstance(found, list) else self._numbers(found)

    def _numbers(self, table: Numbers) -> InputTable:
        values, rows, columns = table.values, table.rows, table.columns
        square = values.shape[0] == values.shape[1]
        if square and rows and columns and sorted(map(_fold, rows)) == sorted(map(_fold, columns)):
            at = {_fold(name): place for place, name in enumerate(columns)}
            values, columns = values[:, [at[_fold(name)] for name in rows]], None
        if rows is None and columns and square and np.allclose(values, values.T, atol=1e-4):
            rows, columns = columns, None
        shape: Shape = "similarity" if square and not columns else "features"
        choices = [each for each in (rows, columns) if each and all(row_keys(self._dataset))]
        choice, side, matches = self._best(choices)
        if rows and choices and not any(matches):
            raise self._no_match(rows)
        if 2 * sum(map(bool, matches)) > len(matches) or (rows and any(matches)):
            if choices[choice] is not rows:
                values, columns = values.T, rows
            self._refuse_repeats(choices[choice], values)
            order = np.array([each[0] if each else -1 for each in matches])
        else:
            if len(values) not in self._dataset.shape and values.shape[1] in self._dataset.shape:
                values, columns = values.T, None
            side, order, self.unused = *self._in_file_order(len(values)), 0
        known = (order >= 0) & ~np.isnan(values[order, 0])
        placed = np.where(known[:, None], values[order], 0.0)
        if shape == "similarity":
            check_limit("cells", len(order) ** 2, self._file)
            placed = np.where(known, placed[:, order], 0.0)
            placed[~known, ~known] = 1
        return InputTable(side, shape, placed, known, tuple(columns or ()))

    def _links(self, pairs: list[tuple[str, str]]) -> InputTable:
        ends = [sorted({pair[end] for pair in pairs}) for end in (0, 1)]
        end, side, matches = self._best(ends)
        if not any(matches):
            raise self._no_match(ends[0])
        rows_of: dict[str, list[int]] = {}
        for row, found in enumerate(matches):
            for at in found:
                rows_of.setdefault(ends[end][at], []).append(row)
        links = [
            (row, _fold(pair[1 - end])) for pair in pairs for row in rows_of.get(pair[end], ())
        ]
        things = {name: at for at, name in enumerate(sorted({name for _, name in links}))}
        check_limit("cells", len(matches) * len(things), self._file)
        values = np.zeros((len(matches), len(things)))
        values[[row for row, _ in links], [things[name] for _, name in links]] = 1
        return InputTable(side, "links", values, values.sum(axis=1) > 0, tuple(things))

    def _best(self, choices: list[list[str]]) -> tuple[int, Side, Matches]:
        """Find the list of names, and the side, on which the most is matched."""
        tried = [
            (at, side, self._matches(names, side))
            for at, names in enumerate(choices)
            for side in SIDES
        ]
        best = max(tried, key=lambda each: sum(map(bool, each[2])), default=(0, SIDES[0], []))
        self.unused = len(choices[best[0]]) - len(set().union(*best[2])) if choices else 0
        return best

    def _matches(self, names: list[str], side: Side) -> Matches:
        data, rules = self._dataset, self._rules
        labels = (data.circrnas, data.diseases)[SIDES.index(side)]
        finder = Finder(labels, row_keys(data) if side == "circrna" else column_keys(data))
        if side == "circrna":
            mentions = rules.resolve([Mention(name or "?") for name in names]).mentions
            found = [
                finder.find_mention(m, (*filter(None, [m.identity]), *alias_keys(m.circrna)))
                for m in mentions
            ]
        else:
            keys = ((disease_key(name), *rules.disease_keys(name)) for name in names)
            found = list(map(finder.find, names, keys))
        matches: Matches = [[] for _ in labels]
        for at in sorted(range(len(names)), key=lambda at: _fold(names[at])):
            exact = finder.labelled(names[at])
            for row in {*found[at], exact} - {None}:
                listed = matches[row or 0]
                listed.insert(0 if row == exact else len(listed), at)
        return matches

    def _in_file_order(self, count: int) -> tuple[Side, Ints]:
        data = self._dataset
        fitting = [axis for axis in (0, 1) if data.shape[axis] == count]
        if len(fitting) != 1:
            raise DataError(
                f"{self._file} has {count} rows and no names, while {data.name} has "
                "{} circRNAs and {} diseases. Put the names in its first column.".format(
                    *data.shape
                )
            )
        (axis,) = fitting
        labels, order = (
            (data.circrnas, data.diseases)[axis],
            (data.file_rows, data.file_columns)[axis],
        )
        if "repeated_links" in data.card.get("cleaning", {}):
            if not all(each.isdecimal() for each in labels):
                raise DataError(
                    f"{self._file} has no names, and {data.name} is a list of pairs, which has no "
                    "order to go by. Put the names in its first column."
                )
            order = np.argsort(np.argsort(labels.astype(int)))
        return SIDES[axis], np.arange(count) if order is None else order

    def _refuse_repeats(self, names: list[str], values: np.ndarray) -> None:
        first: dict[str, int] = {}
        for at, name in enumerate(names):
            if not np.array_equal(values[first.setdefault(_fold(name), at)], values[at], True):
                raise DataError(f"{self._file} has {name!r} twice, with different values.")

    def _no_match(self, names: list[str]) -> DataError:
        return DataError(
            f"{self._file} names no circRNA or disease of {self._dataset.name}. Its names are "
            f"like {names[-1]!r}, and the dataset's like {self._dataset.circrnas[0]!r}."
        )


def _fold(name: str) -> str:
    return name.casefold()
