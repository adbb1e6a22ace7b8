"""What a protocol decides: the role of each link. Negatives are then drawn to match."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from cdabench.arrays import Ints, generator
from cdabench.data.dataset import Dataset
from cdabench.protocols.fold import Fold, Labelled
from cdabench.protocols.negatives import sample_unknown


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

    def fold(self, dataset: Dataset, *, seed: int, repeat: int = 0, number: int = 0) -> Fold:
        """Draw as many negatives as links for each part, all distinct."""
        taken, parts = dataset.links, []
        for role in (Role.TRAIN, Role.VALIDATION, Role.TEST):
            links = dataset.links[self.links == role]
            negatives = sample_unknown(
                dataset.shape,
                len(links),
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
            unused=dataset.links[self.links == Role.UNUSED],
            test_rows=None if self.rows is None else self.rows == Role.TEST,
            test_columns=None if self.columns is None else self.columns == Role.TEST,
        )
