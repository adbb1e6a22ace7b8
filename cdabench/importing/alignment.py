"""Putting an input's rows in a dataset's order: by name, or else as in the dataset's own file."""

from collections import defaultdict

import numpy as np

from cdabench.arrays import Floats, Ints
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import SIDES, InputTable, Shape, Side
from cdabench.errors import DataError
from cdabench.importing.diseases.spelling import disease_key
from cdabench.importing.limits import check_limit
from cdabench.importing.matching.correspondence import Finder, column_keys, row_keys, rules_for
from cdabench.importing.names.circrnas import alias_keys, is_identity, split_aliases
from cdabench.importing.reading.cells import parse_locus
from cdabench.importing.reading.features import Numbers, with_paired_columns
from cdabench.importing.reading.listing import Mention
from cdabench.importing.reading.square import r_name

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
        table = with_paired_columns(table, self._file)
        values, columns = table.values, table.columns
        is_square = len(values) == values.shape[1]
        shape: Shape = "similarity" if is_square and not columns else "features"
        has_names = any(all(self._keys[side]) for side in self._sides)
        labels = {label for side in self._sides for label in self._labels[side]}
        choices = [
            names
            for names in (table.rows, columns)
            if names and (has_names or not labels.isdisjoint(names))
        ]
        choice, side, matches = self._best(choices)
        if table.rows and choices and not any(matches):
            raise self._no_match(table.rows)
        if 2 * sum(map(bool, matches)) > len(matches) or (table.rows and any(matches)):
            if choices[choice] is not table.rows:
                values, columns = values.T, table.rows
            if is_square and columns and len(choices) == 2:
                self._refuse_other_names(columns, side)
            order = self._by_name(choices[choice], values, side, matches)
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
        """Match by the very label first, then by a disease's spelling, then by any other key.

        A name that is still left may be a label as R writes it in a header.
        """
        labels = self._labels[side]
        by_label = Finder(labels, [(label.casefold(),) for label in labels])
        by_key = Finder(labels, self._keys[side])
        order = sorted(range(len(names)), key=lambda at: names[at].casefold())
        passes = [[(at, by_label.find(names[at], [names[at].casefold()])) for at in order[::-1]]]
        if side == "circrna":
            found_rows = self._by_circrna_key(names, by_key)
            passes.append([(at, found_rows[at]) for at in order])
        else:
            spelt = Finder(labels, [(disease_key(label),) for label in labels])
            keys = [(disease_key(name), *self._rules.disease_keys(name)) for name in names]
            passes.append([(at, spelt.find(names[at], keys[at][:1])) for at in order[::-1]])
            passes.append([(at, by_key.find(names[at], keys[at])) for at in order])
        # X1 and X2 are also R's headings for columns that have no names.
        in_r = Finder(labels, [() if x.isdecimal() else (r_name(x),) for x in labels])
        unmatched = set(order).difference(at for found in passes for at, rows in found if rows)
        changed = ((at, in_r.find(names[at], [names[at]])) for at in sorted(unmatched))
        passes.append([(at, rows) for at, rows in changed if len(rows) == 1])
        matches: list[dict[int, None]] = [{} for _ in labels]
        for found in passes:
            for at, rows in found:
                for row in rows:
                    matches[row].setdefault(at)
        return [list(found) for found in matches]

    def _by_circrna_key(self, names: list[str], finder: Finder) -> list[list[int]]:
        """Find each name's rows. A position that labels a row means what it means in the dataset.

        A dataset collects papers on both genomes, so its own positions show no one genome.
        """
        found: dict[str, list[int]] = {}
        for name in names:
            row = finder.labelled(name)
            if row is not None and any(map(parse_locus, split_aliases(name))):
                keys = self._keys["circrna"][row]
                found[name] = finder.find(name, list(filter(is_identity, keys)))
        others = [name for name in names if name not in found]
        mentions = self._rules.resolve([Mention(name or "?") for name in others]).mentions
        for name, mention in zip(others, mentions, strict=True):
            keys = (*filter(None, [mention.identity]), *alias_keys(mention.circrna))
            found[name] = finder.find_mention(mention, keys)
        return [found[name] for name in names]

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

    def _by_name(self, names: list[str], values: Floats, side: Side, matches: Matches) -> Ints:
        """Choose the table's row for each of the dataset's, or -1.

        A name may have several rows with different values only if the dataset's file repeats it
        too. If the dataset joined the repeats, the first stands for them, as without names.
        """
        order = np.array([found[0] if found else -1 for found in matches])
        copies = defaultdict(list)
        for at, name in enumerate(names):
            copies[name.casefold()].append(at)
        for name, places in copies.items():
            first, *others = places
            if all(np.array_equal(values[first], values[at], equal_nan=True) for at in others):
                continue
            rows = np.flatnonzero(np.isin(order, places)).tolist()
            if [label.casefold() for label in self._labels[side][rows]] == [name] * len(places):
                order[rows] = places
            elif len(rows) == 1 and self._file_place(side, rows[0], len(names)) in matches[rows[0]]:
                order[rows] = first
            else:
                raise DataError(f"{self._file} has {names[first]!r} twice, with different values.")
        return order

    def _file_place(self, side: Side, row: int, count: int) -> int:
        """Return a row's position in the dataset's file if that has ``count`` rows, or else -1."""
        data, axis = self._dataset, SIDES.index(side)
        places = (data.file_rows, data.file_columns)[axis]
        is_as_long = self._file_shape[axis] == count > data.shape[axis]
        if places is None or side in data.origin.unordered or not is_as_long:
            return -1
        return int(places[row])

    def _refuse_other_names(self, columns: list[str], side: Side) -> None:
        """As features, the columns of such a similarity would be in another order than its rows."""
        if 2 * len(set().union(*self._matches(columns, side))) > len(columns):
            raise DataError(
                f"{self._file} looks like a similarity, but its rows and its columns use "
                f"different names, such as {columns[0]!r}. Write the same names in both."
            )

    def _no_match(self, names: list[str]) -> DataError:
        what = " or ".join(self._sides).replace("circrna", self._dataset.kind.label)
        return DataError(
            f"{self._file} names no {what} of {self._dataset.name}. Its names are like "
            f"{names[-1]!r}, and the dataset's like {self._labels[self._sides[0]][0]!r}."
        )
