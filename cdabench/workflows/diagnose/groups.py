"""The groups of test links for which ``matched_auc`` is shown, and the table of every link."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from cdabench.arrays import Bools, Floats, Ints
from cdabench.dataset.dataset import Dataset
from cdabench.protocols.fold import Fold
from cdabench.protocols.splits import Split
from cdabench.workflows.diagnose.outcomes import Outcomes, Total
from cdabench.workflows.diagnose.shortcuts import degrees

DISEASES = 10
"""This many diseases get a group of their own: those with the most test links."""
_DEGREES = {"0": 0, "1": 1, "2 to 4": 2, "5 or more": 5}


class LinkGroup(NamedTuple):
    """``metric`` is the metric of a record that has the group's figure, if there is one."""

    by: str
    name: str
    metric: str | None = None


ALL = LinkGroup("links", "all", "matched_auc")
WARM = LinkGroup("links", "warm", "matched_auc_warm")
COLD = LinkGroup("links", "cold", "matched_auc_cold")


class GroupTotals:
    """Collects the totals of each group of a split's test links, fold by fold."""

    def __init__(self, split: Split) -> None:
        self.by_group: dict[LinkGroup, list[Total]] = defaultdict(list)
        self._split = split
        tested = np.bincount(np.concatenate([fold.test.links[:, 1] for fold in split.folds]))
        self._diseases = np.argsort(-tested, kind="stable")[:DISEASES]

    def add(self, scores: Floats, fold: Fold) -> Outcomes:
        """Add the next fold, and return the outcomes of its test links."""
        outcomes = Outcomes.of(scores, fold, self._split)
        for group, chosen in _members(self._split.dataset, fold, self._diseases).items():
            self.by_group[group].append(outcomes.total(chosen))
        return outcomes


def _members(dataset: Dataset, fold: Fold, diseases: Ints) -> dict[LinkGroup, Bools]:
    """Mark the fold's test links of each group."""
    rows, columns = fold.test.links.T
    is_warm = fold.warm_ends() == 2
    found = {ALL: np.ones(len(rows), dtype=bool), WARM: is_warm, COLD: ~is_warm}
    level = np.digitize(degrees(fold)[0][rows], list(_DEGREES.values()))
    for number, name in enumerate(_DEGREES, start=1):
        found[LinkGroup("degree", name)] = level == number
    if (genes := dataset.side.host_genes) is not None:
        found[LinkGroup("host gene", "known")] = genes[rows] != ""
        found[LinkGroup("host gene", "unknown")] = genes[rows] == ""
    for column in diseases:
        found[LinkGroup("disease", dataset.diseases[column])] = columns == column
    found[LinkGroup("disease", "all others")] = ~np.isin(columns, diseases)
    return found


def link_columns(dataset: Dataset, fold: Fold, scores: Floats, found: Outcomes) -> dict[str, Any]:
    """Return the columns of the table of a fold's test links. A tie shares its ranks."""
    rows, columns = fold.test.links.T
    own = scores[rows, columns]
    candidates = fold.candidates()
    ranks = np.empty(len(rows))
    for column in np.unique(columns):
        rivals = np.sort(scores[candidates[:, column], column])
        above, tied = found.tolerance.standing(own[columns == column], rivals)
        ranks[columns == column] = 1 + above + tied / 2
    to_cell = [dataset.shape[1], 1]
    at = np.searchsorted(dataset.links @ to_cell, fold.test.links @ to_cell)
    wins, ties, losses = found.counts.T
    matches = wins + ties + losses
    genes = dataset.side.host_genes
    circrna_links, disease_links = degrees(fold)
    return {
        "repeat": fold.repeat + 1,
        "fold": fold.number + 1,
        "circrna": dataset.circrnas[rows],
        "disease": dataset.diseases[columns],
        "host_gene": None if genes is None else genes[rows],
        "pmid": None if dataset.pmids is None else dataset.pmids[at],
        "warm": fold.warm_ends() == 2,
        "circrna_links": circrna_links[rows],
        "disease_links": disease_links[columns],
        "score": own,
        "rank": ranks,
        "candidates": candidates.sum(axis=0)[columns],
        "wins": wins,
        "ties": ties,
        "losses": losses,
        "matched_auc": np.where(matches, wins + ties / 2, np.nan) / matches.clip(min=1),
    }
