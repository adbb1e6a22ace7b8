"""The field's mistakes. This is the only code that lets test links reach a model."""

from dataclasses import dataclass, field, fields, replace
from enum import StrEnum

import numpy as np

from cdabench.arrays import Ints, Pairs, fingerprint, pair_order, renumber, sort_pairs
from cdabench.models.view import TrainingView
from cdabench.protocols.fold import Fold, Labelled


class Mistake(StrEnum):
    """A way in which published evaluations go wrong. Records store these values."""

    SIMILARITIES = "similarities"
    GRAPH = "graph"
    TRAINING_SCORED = "training_scored"
    PICKED_ON_TEST = "picked_on_test"
    FILE_ORDER = "file_order"
    LEAKING_INPUT = "leaking_input"


type Condition = tuple[Mistake, ...]
"""The mistakes that one run of an audit makes."""
USUAL: Condition = tuple(mistake for mistake in Mistake if mistake is not Mistake.LEAKING_INPUT)
"""The mistakes that can be made with any model."""
_FULL_MATRIX: Condition = (Mistake.SIMILARITIES, Mistake.GRAPH)
CONDITIONS: list[Condition] = [*((mistake,) for mistake in USUAL), _FULL_MATRIX, USUAL]
"""What every audit tries. The first two mistakes usually come together."""
_DESCRIPTIONS: dict[Condition, str] = {
    (Mistake.SIMILARITIES,): "similarities from the full matrix",
    (Mistake.GRAPH,): "test links left in the graph",
    (Mistake.TRAINING_SCORED,): "training links scored",
    (Mistake.PICKED_ON_TEST,): "epoch and threshold picked on test",
    (Mistake.FILE_ORDER,): "file's row order kept",
    (Mistake.LEAKING_INPUT,): "leaking inputs as they are",
    _FULL_MATRIX: "full matrix in similarities and graph",
    USUAL: "all of these mistakes",
}


def describe(condition: Condition) -> str:
    """Put a set of mistakes into words."""
    singles = (_DESCRIPTIONS[mistake,] for mistake in condition)
    return _DESCRIPTIONS.get(condition) or " + ".join(singles)


@dataclass(frozen=True, eq=False)
class _UnshuffledFold(Fold):
    order: tuple[Ints, Ints] = field(kw_only=True)

    def shuffle(self) -> tuple[Ints, Ints]:
        return self.order


@dataclass(frozen=True, eq=False)
class Mistakes:
    """The mistakes of one run. ``file_order`` lists the rows and columns as the file has them."""

    made: Condition
    file_order: tuple[Ints, Ints]

    def __str__(self) -> str:
        return describe(self.made)

    @property
    def identity(self) -> str:
        """A hash of all that can change the run's result."""
        return fingerprint(self.made, *self.file_order)

    def reorder(self, fold: Fold) -> Fold:
        """Return the fold, without its shuffle if that is a mistake made."""
        if Mistake.FILE_ORDER not in self.made:
            return fold
        values = {part.name: getattr(fold, part.name) for part in fields(fold)}
        return _UnshuffledFold(**values, order=self.file_order)

    def leak(self, view: TrainingView, fold: Fold) -> TrainingView:
        """Return the view with the held-out links put where the mistakes put them."""
        rows, columns = fold.shuffle()
        everything = sort_pairs(renumber(_all_links(fold), rows, columns))
        if Mistake.SIMILARITIES in self.made:
            view = replace(view, _profile_pairs=everything)
        if Mistake.GRAPH in self.made:
            view = replace(view, _graph_pairs=everything)
        if Mistake.PICKED_ON_TEST in self.made:
            pairs = renumber(fold.test.pairs, rows, columns)
            order = pair_order(pairs)
            labels = fold.test.labels[order]
            view = replace(
                view, validation_pairs=pairs[order], validation_labels=labels, _selection=None
            )
        return view

    def measured_on(self, fold: Fold) -> tuple[Fold, Labelled | None]:
        """Return the fold that scores are measured on, and the pairs that choose the threshold."""
        if Mistake.TRAINING_SCORED in self.made:
            links = np.concatenate([fold.fitted.links, fold.test.links])
            negatives = np.concatenate([fold.fitted.negatives, fold.test.negatives])
            fold = replace(fold, test=Labelled(links, negatives))
        return fold, fold.test if Mistake.PICKED_ON_TEST in self.made else None


def _all_links(fold: Fold) -> Pairs:
    return np.concatenate([fold.train.links, fold.validation.links, fold.test.links, fold.unused])
