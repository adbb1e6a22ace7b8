"""From a role for each link to a fold, with sampled unknown pairs as its negatives."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from cdabench.arrays import Bools, Ints, Pairs, generator, incidence, is_among, sort_pairs
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import Papers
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
    """A role for each link and, where they are held out whole, for each row or column.

    The other attributes are those of a ``Fold``.
    """

    links: Ints
    rows: Ints | None = None
    columns: Ints | None = None
    dated: bool = False
    barred: Pairs | None = None
    barred_in_tuning: Pairs | None = None
    restated_links: int = 0

    def without_restated(self, dataset: Dataset) -> Self:
        """Score no pair that a training or validation link nearly restates, linked or not.

        The links that a model gets stay as they are, so they tell nothing of the test links.
        """
        if dataset.twins is None and dataset.related_diseases is None:
            return self
        restated = restated_pairs(dataset, dataset.links[self.links < Role.TEST])
        dropped = (self.links == Role.TEST) & is_among(dataset.links, restated)
        return replace(
            self,
            links=np.where(dropped, Role.UNUSED, self.links),
            barred=restated,
            barred_in_tuning=restated_pairs(dataset, dataset.links[self.links == Role.TRAIN]),
            restated_links=int(dropped.sum()),
        )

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
        taken = dataset.links
        parts = []
        barred = None
        for role in (Role.TRAIN, Role.VALIDATION, Role.TEST):
            if role == Role.TEST and self.barred is not None:
                barred = self.barred[~is_among(self.barred, taken)]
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
            barred_in_tuning=self.barred_in_tuning,
            restated_links=self.restated_links,
            refit=refit,
            dated=self.dated,
            provenance=provenance(dataset),
            papers=self._papers(dataset),
            exact_degrees=dataset.kind.exact_degrees,
            unused=dataset.links[self.links == Role.UNUSED],
            test_rows=None if self.rows is None else self.rows == Role.TEST,
            test_columns=None if self.columns is None else self.columns == Role.TEST,
        )

    def _papers(self, dataset: Dataset) -> Papers | None:
        if dataset.pmids is None:
            return None
        reports = np.column_stack([dataset.links[:, 0], dataset.pmids])
        is_held_out = np.isin(self.links, (Role.VALIDATION, Role.TEST))
        return Papers(reports[self.links == Role.TRAIN], np.unique(dataset.pmids[is_held_out]))


def restated_pairs(dataset: Dataset, links: Pairs) -> Pairs:
    """Return these links, and the pairs that they nearly restate, sorted.

    Such a pair has the same circRNA or a twin, with the same disease, a parent or a subtype.
    """
    from scipy.sparse import eye_array

    reached = incidence(links, dataset.shape)
    for axis, pairs in enumerate((dataset.twins, dataset.related_diseases)):
        if pairs is not None:
            size = dataset.shape[axis]
            related = incidence(pairs, (size, size))
            near = related + related.T + eye_array(size)
            reached = reached @ near if axis else near @ reached
    return sort_pairs(np.column_stack(reached.nonzero()).astype(np.int64))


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
