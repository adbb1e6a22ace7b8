"""From a role for each link to a fold, with sampled unknown pairs as its negatives."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from cdabench.arrays import Bools, Ints, Pairs, generator, incidence
from cdabench.dataset.dataset import Dataset
from cdabench.errors import UnsupportedProtocolError
from cdabench.protocols.fold import Fold, Labelled
from cdabench.protocols.provenance import provenance


class Role(IntEnum):
    """The part of a fold that a link, row or column belongs to."""

    TRAIN = 0
    VALIDATION = 1
    TEST = 2
    UNUSED = 3


@dataclass(frozen=True, eq=False)
class Assignment:
    """A role for each link and, where they are held out whole, for each row or column."""

    links: Ints
    rows: Ints | None = None
    columns: Ints | None = None
    dated: bool = False

    def without_twins(self, dataset: Dataset, *, keep_tests: bool) -> Self:
        """Leave links unused, so that no test link has a twin with its disease on the other side.

        Folds keep their test links. Where those are the later links, a twin shows that one may not
        be new, and the past stays as it was.
        """
        if dataset.twins is None:
            return self
        tested, known = self.links == Role.TEST, self.links < Role.TEST
        kept, others = (tested, known) if keep_tests else (known, tested)
        clash = others & _of_twins(dataset, kept)[dataset.links[:, 0], dataset.links[:, 1]]
        return replace(self, links=np.where(clash, Role.UNUSED, self.links))

    def thinned(self, share: float, rng: np.random.Generator) -> Self:
        """Leave a share of the training and validation links unused. A larger one includes it."""
        links = self.links.copy()
        for role in (Role.TRAIN, Role.VALIDATION):
            chosen = rng.permutation(np.flatnonzero(links == role))
            links[chosen[: int(share * len(chosen))]] = Role.UNUSED
        return replace(self, links=links)

    def fold(
        self,
        dataset: Dataset,
        *,
        seed: int,
        repeat: int = 0,
        number: int = 0,
        ratio: float = 1.0,
        refit: bool = False,
    ) -> Fold:
        """Draw ``ratio`` negatives for each link of each part, all distinct."""
        taken, parts, barred = dataset.links, [], None
        for role in (Role.TRAIN, Role.VALIDATION, Role.TEST):
            if role == Role.TEST and dataset.twins is not None:
                reached = _of_twins(dataset, self.links < Role.TEST)
                reached[taken[:, 0], taken[:, 1]] = False
                barred = np.argwhere(reached)
                taken = np.concatenate([taken, barred])
            links = dataset.links[self.links == role]
            negatives = sample_unknown(
                dataset.shape,
                math.ceil(round(ratio * len(links), 6)),
                taken,
                generator(seed, repeat, number, "negatives", role.name),
                rows=None if self.rows is None else self.rows == role,
                columns=None if self.columns is None else self.columns == role,
            )
            taken = np.concatenate([taken, negatives])
            parts.append(Labelled(links, negatives))
        train, validation, test = parts
        return Fold(
            shape=dataset.shape,
            seed=seed,
            repeat=repeat,
            number=number,
            train=train,
            validation=validation,
            test=test,
            barred=barred,
            refit=refit,
            dated=self.dated,
            provenance=provenance(dataset),
            unused=dataset.links[self.links == Role.UNUSED],
            test_rows=None if self.rows is None else self.rows == Role.TEST,
            test_columns=None if self.columns is None else self.columns == Role.TEST,
        )


def _of_twins(dataset: Dataset, chosen: Bools) -> Bools:
    """Mark each pair whose circRNA has a twin with that disease among the chosen links."""
    twins = incidence(np.asarray(dataset.twins), dataset.shape[:1] * 2)
    reached = (twins + twins.T) @ incidence(dataset.links[chosen], dataset.shape)
    return np.asarray(reached.astype(bool).toarray())


BATCH = 4096


def sample_unknown(
    shape: tuple[int, int],
    count: int,
    taken: Pairs,
    rng: np.random.Generator,
    rows: Bools | None = None,
    columns: Bools | None = None,
) -> Pairs:
    """Draw ``count`` distinct pairs outside ``taken``, from the marked rows and columns.

    Pairs are read from a stream that ignores ``taken``, and those in it are skipped. So a test
    link affects the result only where the stream happens to meet it.
    """
    rows = np.ones(shape[0], dtype=bool) if rows is None else rows
    columns = np.ones(shape[1], dtype=bool) if columns is None else columns
    row_ids, column_ids = np.flatnonzero(rows), np.flatnonzero(columns)
    inside = taken[rows[taken[:, 0]] & columns[taken[:, 1]]]
    free = len(row_ids) * len(column_ids) - len(inside)
    if count > free:
        raise UnsupportedProtocolError(
            f"the matrix is too dense: {count} unknown pairs are needed as negatives, and only "
            f"{free} are left. List only the known links, not every pair."
        )
    barred = inside[:, 0] * shape[1] + inside[:, 1]
    cells: Ints = np.empty(0, dtype=np.int64)
    while len(cells) < count:
        size = max(BATCH, 2 * count)
        drawn = rng.choice(row_ids, size) * shape[1] + rng.choice(column_ids, size)
        cells = np.concatenate([cells, drawn[~np.isin(drawn, barred)]])
        cells = cells[np.sort(np.unique(cells, return_index=True)[1])]
    return np.column_stack(np.divmod(np.sort(cells[:count]), shape[1]))
