"""The pairs that are no discovery: known links, and pairs that may restate one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from cdabench.arrays import Bools, Floats, Pairs
from cdabench.dataset.dataset import Dataset
from cdabench.importing.diseases.semantics import lineages, related_diseases
from cdabench.importing.matching.correspondence import rules_for
from cdabench.protocols.assignment import restated_pairs
from cdabench.workflows.predict.confirmation import Pair
from cdabench.workflows.predict.ranking import known_links


class Control(NamedTuple):
    """A pair that is not ranked, and the known link that it is or may be."""

    pair: Pair
    link: Pair

    @property
    def is_known(self) -> bool:
        """Whether the pair is that link for certain."""
        return self.pair == self.link


class Controls:
    """Applies the protocols' rule for restated pairs to a dataset that the user has ``extended``.

    ``pmids`` holds the earliest paper of each known link, or 0.
    """

    def __init__(self, dataset: Dataset, extended: Dataset) -> None:
        self.pmids = known_links(dataset)
        extended = _with_new_relatives(extended, dataset.shape[1])
        self._pairs = restated_pairs(extended, np.array(list(self.pmids)))
        self._twins, self._relatives = map(_partners, (extended.twins, extended.related_diseases))

    def among(self, pool: Bools) -> list[Control]:
        """Return the controls among the marked pairs."""
        pairs = self._pairs[pool[tuple(self._pairs.T)]].tolist()
        return [Control((row, column), self._link(row, column)) for row, column in pairs]

    def _link(self, row: int, column: int) -> Pair:
        """Prefer a link of the same circRNA, and then one of the same disease."""
        near = product([row, *self._twins[row]], [column, *self._relatives[column]])
        links = (pair for pair in near if pair in self.pmids)
        return min(links, key=lambda link: (link[0] != row, link[1] != column))


def high_scoring(controls: Sequence[Control], scores: Floats, lowest: float) -> list[Control]:
    """Return the pairs that may be known and score as high as a listed pair, best first."""
    found = [x for x in controls if not x.is_known and scores[x.pair] >= lowest]
    return sorted(found, key=lambda control: -scores[control.pair])


def _with_new_relatives(dataset: Dataset, first_new: int) -> Dataset:
    """Mark the parents and subtypes of the diseases that were appended from MeSH."""
    if first_new == dataset.shape[1] or not (mesh := rules_for(dataset, dataset.name).mesh):
        return dataset
    if (found := related_diseases(lineages(dataset.diseases, mesh))) is None:
        return dataset
    pairs = found[found.max(axis=1) >= first_new]
    if dataset.related_diseases is not None:
        pairs = np.concatenate([dataset.related_diseases, pairs])
    return replace(dataset, related_diseases=pairs) if len(pairs) else dataset


def _partners(pairs: Pairs | None) -> dict[int, list[int]]:
    partners = defaultdict(list)
    for first, second in [] if pairs is None else pairs.tolist():
        partners[first].append(second)
        partners[second].append(first)
    return partners
