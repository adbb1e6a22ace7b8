"""A fold, and the only path from it to what a model sees."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cdabench.arrays import (
    Bools,
    Floats,
    Ints,
    Pairs,
    fingerprint,
    generator,
    is_among,
    lock_arrays,
    pair_order,
    renumber,
    sort_pairs,
)
from cdabench.dataset.inputs import Papers
from cdabench.dataset.side import SideInputs
from cdabench.models.view import TrainingView, with_validation_fitted

BIN_RATIO = 1.25


def degree_bins(degrees: Ints) -> Ints:
    """Number the degrees so that those of one bin differ by less than ``BIN_RATIO`` times.

    Each degree up to 5 has its own bin. In dense data, few rows have exactly the same degree.
    """
    bins = 1 + np.log(degrees.clip(min=1)) // np.log(BIN_RATIO)
    return np.asarray(np.where(degrees > 0, bins, 0), dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Labelled:
    """Links, and sampled unknown pairs."""

    links: Pairs
    negatives: Pairs

    def __post_init__(self) -> None:
        lock_arrays(self)

    @property
    def pairs(self) -> Pairs:
        """The links, then the negatives."""
        return np.concatenate([self.links, self.negatives])

    @property
    def labels(self) -> Bools:
        """True for the links among ``pairs``."""
        return np.arange(len(self.links) + len(self.negatives)) < len(self.links)


@dataclass(frozen=True, eq=False)
class Fold:
    """One split of a dataset's links, in the dataset's own row and column order.

    Attributes:
        seed, repeat, number: all that the shuffle and the model's seed depend on.
        unused: known links that are in no part, such as undated ones in a split by time.
        test_rows, test_columns: masks of where candidates come from; ``None`` means anywhere.
        barred: unknown pairs that a training or validation link nearly restates. No test link is
            such a pair, so as rivals they would count against models that read host genes.
        barred_in_tuning: all pairs that the training links alone restate.
        restated_links: the number of links that are unused because they are restated.
        refit: whether a model fits the validation pairs too.
        dated: whether the validation links are the latest ones, and not a random part.
        provenance: a class for each circRNA, from how it is named and which lists it is on.
        exact_degrees: whether ``strata`` holds the numbers of links equal, and not their bins.
        papers: those of its links, which decide what a model sees of the input ``screens``.
    """

    shape: tuple[int, int]
    seed: int
    repeat: int
    number: int
    train: Labelled
    validation: Labelled
    test: Labelled
    unused: Pairs
    test_rows: Bools | None = None
    test_columns: Bools | None = None
    barred: Pairs | None = None
    barred_in_tuning: Pairs | None = None
    restated_links: int = 0
    refit: bool = False
    dated: bool = False
    provenance: Ints | None = None
    exact_degrees: bool = True
    papers: Papers | None = None

    @cached_property
    def fitted(self) -> Labelled:
        """The pairs that a model is given to fit."""
        if not self.refit:
            return self.train
        train, validation = self.train, self.validation
        return Labelled(
            np.concatenate([train.links, validation.links]),
            np.concatenate([train.negatives, validation.negatives]),
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the split and its seeds."""
        parts = (self.train, self.validation, self.test)
        return fingerprint(
            [self.shape, self.seed, self.repeat, self.number],
            *(pairs for part in parts for pairs in (part.links, part.negatives)),
            self.unused,
            self.test_rows,
            self.test_columns,
            *([] if self.barred is None else [self.barred]),
        )

    def rng(self, purpose: str = "model") -> np.random.Generator:
        """Return a fresh generator, which does not depend on the links."""
        return generator(self.seed, self.repeat, self.number, purpose)

    def shuffle(self) -> tuple[Ints, Ints]:
        """Return the dataset's row and column for each row and column of the view."""
        rng = self.rng("shuffle")
        return rng.permutation(self.shape[0]), rng.permutation(self.shape[1])

    def view(self, side: SideInputs, inputs: Collection[str], device: str = "cpu") -> TrainingView:
        """Build what a model sees: the pairs that are not tested, and the named side inputs."""
        rows, columns = self.shuffle()
        # Sorting after the shuffle removes the last trace of the dataset's order.
        validation = renumber(self.validation.pairs, rows, columns)
        order = pair_order(validation)
        view = TrainingView(
            shape=self.shape,
            positives=sort_pairs(renumber(self.train.links, rows, columns)),
            negatives=sort_pairs(renumber(self.train.negatives, rows, columns)),
            validation_pairs=validation[order],
            validation_labels=self.validation.labels[order],
            side=side.select(inputs).for_training(self.papers).take(rows, columns),
            device=device,
        )
        return with_validation_fitted(view) if self.refit else view

    def restore(self, scores: Floats) -> Floats:
        """Put a model's scores back in the dataset's order."""
        rows, columns = self.shuffle()
        return scores.take(np.argsort(rows), axis=0).take(np.argsort(columns), axis=1)

    def candidates(self) -> Bools:
        """Mark the unknown pairs that test links compete with.

        Known links of any part are left out, and so are the negatives that the model was given.
        """
        mask = np.ones(self.shape, dtype=bool)
        if self.test_rows is not None:
            mask &= self.test_rows[:, None]
        if self.test_columns is not None:
            mask &= self.test_columns
        for pairs in (self.train.pairs, self.validation.pairs, self.test.links, self.unused):
            mask[pairs[:, 0], pairs[:, 1]] = False
        if self.barred is not None:
            mask[self.barred[:, 0], self.barred[:, 1]] = False
        return mask

    def strata(self) -> Ints:
        """Number the circRNAs so that two share a number if no shortcut tells them apart.

        Such circRNAs have one provenance and the same number of links to fit. Their numbers of
        validation links agree too, unless those are just a random part of the links to fit.
        """
        traits = [self.fitted.links]
        if self.dated or not self.refit:
            traits.append(self.validation.links)
        columns: list[Ints] = [np.bincount(x[:, 0], minlength=self.shape[0]) for x in traits]
        if not self.exact_degrees:
            # The bin of both parts together splits a stratum less than that of each part.
            columns = [degree_bins(degrees) for degrees in np.cumsum(columns, axis=0)]
        if self.provenance is not None:
            columns.append(self.provenance)
        return np.ravel_multi_index(columns, [column.max() + 1 for column in columns])

    def for_tuning(self) -> Self:
        """Return the fold whose test links are the validation links. Real ones become unknowns."""
        none = self.unused[:0]
        barred = none if self.barred_in_tuning is None else self.barred_in_tuning
        links = self.validation.links
        return replace(
            self,
            validation=Labelled(none, none),
            test=Labelled(links[~is_among(links, barred)], self.validation.negatives),
            unused=none,
            test_rows=None,
            test_columns=None,
            barred=barred,
        )

    def warm_ends(self) -> Ints:
        """Count, for each test link, how many of its two ends have a link that is fitted."""
        test, train = self.test.links, self.fitted.links
        return np.isin(test[:, 0], train[:, 0]).astype(np.int64) + np.isin(test[:, 1], train[:, 1])
