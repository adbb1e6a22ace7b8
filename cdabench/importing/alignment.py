"""Putting an input's rows in a dataset's order: by name, or else as in the dataset's own file."""

import numpy as np

from cdabench.arrays import Floats, Ints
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
"""For each circRNA or disease of a dataset, the positions of the names that mean it, best first."""


class Aligner:
    """Aligns the contents of one ``file``, which describes one of ``sides``.

    Afterwards, ``unused`` counts the file's names that the dataset lacks.
    """

    def __init__(
        self, dataset: Dataset, file: str, genome: str | None, sides: tuple[Side, ...] = SIDES
    ) -> None:
        self._dataset = dataset
        self._file = file
        self._sides = sides
        self._rules = rules_for(dataset, file, genome)
        self._labels = {"circrna": dataset.circrnas, "disease": dataset.diseases}
        self._keys = {"circrna": row_keys(dataset), "disease": column_keys(dataset)}
        self._file_shape = dataset.origin.file_shape or dataset.shape
        self.unused = 0

    def align(self, found: Numbers | list[tuple[str, str]]) -> InputTable:
        """Return the input in the dataset's order."""
        return self._links(found) if isinstance(found, list) else self._numbers(found)

    def _numbers(self, table: Numbers) -> InputTable:
        table = _without_repeated_header(table)
        values, columns = table.values, table.columns
        is_square = len(values) == values.shape[1]
        shape: Shape = "similarity" if is_square and not columns else "features"
        has_names = any(all(self._keys[side]) for side in self._sides)
        choices = [names for names in (table.rows, columns) if names and has_names]
        choice, side, matches = self._best(choices)
        if table.rows and choices and not any(matches):
            raise self._no_match(table.rows)
        if 2 * sum(map(bool, matches)) > len(matches) or (table.rows and any(matches)):
            if choices[choice] is not table.rows:
                values, columns = values.T, table.rows
            self._refuse_repeats(choices[choice], values)
            order: Ints = np.array([found[0] if found else -1 for found in matches])
        else:
            if len(values) not in self._file_shape and values.shape[1] in self._file_shape:
                values, columns = values.T, None
            side, order = self._in_file_order(len(values))
            self.unused = 0
        known = (order >= 0) & ~np.isnan(values[order, 0])
        aligned = np.where(known[:, None], values[order], 0.0)
        if shape == "similarity":
            check_limit("cells", len(order) ** 2, self._file)
            aligned = np.where(known, aligned[:, order], 0.0)
            aligned[~known, ~known] = 1
        return InputTable(side, shape, aligned, known, tuple(columns or ()))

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
            (row, pair[1 - end].casefold()) for pair in pairs for row in rows_of.get(pair[end], ())
        ]
        things = {name: at for at, name in enumerate(sorted({name for _, name in links}))}
        check_limit("cells", len(matches) * len(things), self._file)
        values = np.zeros((len(matches), len(things)))
        values[[row for row, _ in links], [things[name] for _, name in links]] = 1
        return InputTable(side, "links", values, values.sum(axis=1) > 0, tuple(things))

    def _best(self, choices: list[list[str]]) -> tuple[int, Side, Matches]:
        """Find the list of names, and the side, on which the most is matched."""
        if not choices:
            return 0, self._sides[0], []
        tried = [
            (at, side, self._matches(names, side))
            for at, names in enumerate(choices)
            for side in self._sides
        ]
        choice, side, matches = max(tried, key=lambda attempt: sum(map(bool, attempt[2])))
        self.unused = len(choices[choice]) - len(set().union(*matches))
        return choice, side, matches

    def _matches(self, names: list[str], side: Side) -> Matches:
        """Match by the very label first, then by a disease's spelling, then by any other key."""
        labels = self._labels[side]
        by_label = Finder(labels, [(label.casefold(),) for label in labels])
        by_key = Finder(labels, self._keys[side])
        order = sorted(range(len(names)), key=lambda at: names[at].casefold())
        passes = [[(at, by_label.find(names[at], [names[at].casefold()])) for at in order[::-1]]]
        if side == "circrna":
            mentions = self._rules.resolve([Mention(name or "?") for name in names]).mentions
            keys = [(*filter(None, [x.identity]), *alias_keys(x.circrna)) for x in mentions]
            passes.append([(at, by_key.find_mention(mentions[at], keys[at])) for at in order])
        else:
            spelt = Finder(labels, [(disease_key(label),) for label in labels])
            keys = [(disease_key(name), *self._rules.disease_keys(name)) for name in names]
            passes.append([(at, spelt.find(names[at], keys[at][:1])) for at in order[::-1]])
            passes.append([(at, by_key.find(names[at], keys[at])) for at in order])
        matches: list[dict[int, None]] = [{} for _ in labels]
        for found in passes:
            for at, rows in found:
                for row in rows:
                    matches[row].setdefault(at)
        return [list(found) for found in matches]

    def _in_file_order(self, count: int) -> tuple[Side, Ints]:
        data = self._dataset
        fitting = [side for side in self._sides if self._file_shape[SIDES.index(side)] == count]
        if len(fitting) != 1:
            raise DataError(
                f"{self._file} has {count} rows and no names, while {data.name} has "
                f"{self._file_shape[0]} {data.kind.plural} and {self._file_shape[1]} diseases. "
                "Put the names in its first column."
            )
        (side,) = fitting
        order = data.file_rows if side == "circrna" else data.file_columns
        if side in data.origin.unordered:
            labels = self._labels[side]
            if len(labels) < count or not all(label.isdecimal() for label in labels):
                raise DataError(
                    f"{self._file} has no names, and {data.name} is a list of pairs, which has no "
                    "order to go by. Put the names in its first column, or give their order with "
                    f"--{side}-names."
                )
            order = np.argsort(np.argsort(self._labels[side].astype(int)))
        return side, np.arange(count) if order is None else order

    def _refuse_repeats(self, names: list[str], values: Floats) -> None:
        first: dict[str, int] = {}
        for at, name in enumerate(names):
            earlier = values[first.setdefault(name.casefold(), at)]
            if not np.array_equal(earlier, values[at], equal_nan=True):
                raise DataError(f"{self._file} has {name!r} twice, with different values.")

    def _no_match(self, names: list[str]) -> DataError:
        what = " or ".join(self._sides).replace("circrna", self._dataset.kind.label)
        return DataError(
            f"{self._file} names no {what} of {self._dataset.name}. Its names are like "
            f"{names[-1]!r}, and the dataset's like {self._labels[self._sides[0]][0]!r}."
        )


def _without_repeated_header(table: Numbers) -> Numbers:
    """Leave a similarity with names for its rows alone, and its columns in the same order."""
    values, rows, columns = table.values, table.rows, table.columns
    if not columns or len(values) != values.shape[1]:
        return table
    if rows is None:
        return Numbers(values, columns) if np.allclose(values, values.T, atol=1e-4) else table
    if sorted(map(str.casefold, rows)) != sorted(map(str.casefold, columns)):
        return table
    position = {name.casefold(): at for at, name in enumerate(columns)}
    return Numbers(values[:, [position[name.casefold()] for name in rows]], rows)
