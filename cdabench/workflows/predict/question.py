"""What the user asks to have ranked, and the questions that are refused."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cdabench.arrays import Bools, Floats, Ints, Pairs, generator
from cdabench.errors import InputError
from cdabench.models.contract import Model
from cdabench.text import first_few
from cdabench.workflows.predict.controls import Control, Controls
from cdabench.workflows.predict.listing import Lister
from cdabench.workflows.predict.ranking import Ranking

_DEEPER = 100


@dataclass(frozen=True, eq=False)
class Question:
    """The ``top`` of the pairs in ``pool`` are wanted, or only the one in ``row``.

    Attributes:
        genes: a number for each row's host gene, or -1.
        per_gene: the most pairs of one gene, or 0 for no limit.
        significant: marks the rows that come first.
        p_values: each row's adjusted p-value, which orders a tie.
    """

    pool: Bools
    top: int
    seed: int
    genes: Ints
    per_gene: int
    significant: Bools | None = None
    p_values: Floats | None = None
    row: int | None = None

    @cached_property
    def is_limited(self) -> bool:
        """Whether some gene has more pairs than may be listed."""
        named = self.genes >= 0
        counts = np.bincount(self.genes[named], self.pool.sum(axis=1)[named])
        return bool(0 < self.per_gene < counts.max(initial=0))

    def parts(self) -> list[Bools]:
        """Split the pool into the significant rows and the rest."""
        if self.significant is None:
            return [self.pool]
        return [self.pool & rows[:, None] for rows in (self.significant, ~self.significant)]

    def rank(self, scores: Floats) -> Ranking:
        """Rank the pool by any scores."""
        parts, depth = self.parts(), self.top
        if not self.is_limited:
            return Ranking.in_turn(scores, parts, depth)
        # The best pairs usually hold enough genes, which saves grouping millions of pairs.
        while True:
            depth *= _DEEPER
            best = Ranking.in_turn(scores, parts, depth)
            ranking = best.limited(self.genes, self.per_gene, self.top)
            if ranking.top == self.top or best.top < depth:
                return ranking

    def answer(self, scores: Floats) -> tuple[Ranking, Ints]:
        """Return the ranking, and the places in it that are listed."""
        if self.row is None:
            ranking = self.rank(scores)
            return ranking, ranking.first(generator(self.seed, "lots"), self.p_values)
        ranking = Ranking.in_turn(scores, self.parts(), len(scores))
        return ranking, np.flatnonzero(ranking.pairs[:, 0] == self.row)

    def unlisted_rows(self, scores: Floats, listed: Pairs) -> dict[int, list[int]]:
        """Return for each listed row those of its gene that the limit kept out, best first."""
        if not self.per_gene:
            return {}
        rows = listed[:, 0]
        is_other = np.isin(self.genes, self.genes[rows]) & (self.genes >= 0) & self.pool.any(axis=1)
        is_other[rows] = False
        others = np.flatnonzero(is_other)
        keys: list[Floats | Bools] = [
            -np.where(self.pool[others], scores[others], -np.inf).max(axis=1)
        ]
        if self.significant is not None:
            keys.append(~self.significant[others])
        genes, by_gene = self.genes.tolist(), defaultdict(list)
        for row in others[np.lexsort(keys)].tolist():
            by_gene[genes[row]].append(row)
        return {row: by_gene[genes[row]] for row in rows.tolist()}


def listed_pairs(questions: Sequence[Question], scores: Floats) -> Pairs:
    """Return the pairs that are listed, question by question."""
    answers = (question.answer(scores) for question in questions)
    return np.concatenate([ranking.pairs[chosen] for ranking, chosen in answers])


def ask(
    lister: Lister,
    controls: Controls,
    row: int | None,
    column: int | None,
    *,
    top: int,
    per_gene: int,
    seed: int,
) -> tuple[Question, list[Control]]:
    """Return what is to be ranked, and the controls that are left out of it.

    With both a ``row`` and a ``column``, that pair is ranked among all of the column's.
    """
    one_pair = row is not None and column is not None
    rows = [row] if row is not None and not one_pair else list(lister.lines)
    pool = np.zeros(lister.dataset.shape, dtype=bool)
    pool[rows or slice(None), slice(None) if column is None else column] = True
    left_out = controls.among(pool)
    for control in left_out:
        pool[control.pair] = False
    refused = [x for x in left_out if x.pair == (row, column)] if pool.any() else left_out
    if refused:
        raise InputError(
            f"Nothing is left to rank: {lister.dataset.name} already links "
            f"{first_few([_link_text(lister, x) for x in refused], 20)}. "
            "Only unknown pairs are ranked."
        )
    names, numbers = np.unique(np.array(lister.genes, dtype=str), return_inverse=True)
    question = Question(
        pool,
        top,
        seed,
        genes=np.where(names[numbers] == "", -1, numbers),
        # The list of a single circRNA is one of diseases, so its gene needs no limit.
        per_gene=0 if one_pair or len(rows) == 1 else per_gene,
        significant=lister.measured.significant,
        p_values=lister.measured.p_values,
        row=row if one_pair else None,
    )
    return question, left_out


def refuse_all_tied(question: Question, scores: Floats, lister: Lister, model: Model) -> None:
    """Refuse a user's list whose pairs all tie, as lots alone would order it."""
    rows = np.flatnonzero(question.pool.any(axis=1))
    if not lister.lines or len(rows) < 2:
        return
    ranking = Ranking.of(scores, question.pool, 1)
    if len(ranking.pairs) < question.pool.sum():
        return
    genes = {lister.genes[row] for row in rows}
    if not model.used_inputs() and not lister.degree[rows].any():
        cause = (
            f"None has a link in {lister.dataset.name}, and {model.name} reads nothing but links. "
            "Use a model that reads host genes, such as circrank."
        )
    elif genes == {""}:
        cause = (
            "No host gene was found for any of them. Check that these are the circRNAs' names "
            "(--circrna-column) and that any positions are on the right --genome, or add a column "
            "of host genes."
        )
    elif len(genes) == 1:
        cause = f"They all come from {genes.pop()}. Choose among them by your own measurements."
    else:
        cause = f"Nothing that {model.name} reads tells them apart. Try another model."
    raise InputError(
        f"{model.name} gives the same score to all {len(rows)} circRNAs that are left to rank "
        f"({first_few([lister.names[row] for row in rows], 5)}), so the list is not ranked. {cause}"
    )


def _link_text(lister: Lister, control: Control) -> str:
    row, column = control.link
    text = f"{lister.names[row]} to {lister.dataset.diseases[column]}"
    if pmid := lister.pmids[control.link]:
        text += f" (PMID {pmid})"
    if not control.is_known:
        row, column = control.pair
        text += (
            f", which may be the same as {lister.names[row]} - {lister.dataset.diseases[column]}"
        )
    return text
