"""``matched_auc``: does a model know which circRNA goes with which disease?

Two test links (c, d) and (c', d') are matched if their circRNAs are of one stratum (see
``Fold.strata``), and (c', d) and (c, d') are both candidates. The metric is the share of ordered
matches with S(c, d) > S(c', d). Every match also counts in reverse, so a score that cannot tell
the two assignments apart gets exactly 0.5.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from cdabench.arrays import Bools, Floats, Ints
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import Undefined, Values
from cdabench.protocols.fold import Fold

BLOCK_CELLS = 1 << 20
TOP = 0.1
_SUBSETS = {
    "matched_auc": "",
    "matched_auc_warm": " with both ends in training",
    "matched_auc_cold": " with an end absent from training",
}


@dataclass(frozen=True, eq=False)
class Matches:
    """Some test links (``links``) against all of their ``stratum``.

    Both hold positions in ``fold.test.links``. ``outcome[i, j]`` is 1 if link i outscores the
    circRNA of link j for its disease, -1 if it is outscored, and 0 for a tie or no match.
    ``rows`` has the circRNA of each link of the stratum, in rising order.
    """

    links: Ints
    stratum: Ints
    matched: Bools
    outcome: Ints
    rows: Ints

    def among(self, chosen: Bools) -> Matches:
        """Keep the matches whose two test links are both marked."""
        rows, columns = chosen[self.links], chosen[self.stratum]
        matched, outcome = self.matched[rows][:, columns], self.outcome[rows][:, columns]
        return Matches(
            self.links[rows], self.stratum[columns], matched, outcome, self.rows[columns]
        )

    def in_top(self) -> Floats:
        """Each link's chance of standing in the top tenth among its rivals, with ties shuffled.

        A circRNA with several test links is one rival. Otherwise chance would be above a tenth.
        """
        starts = np.unique(self.rows, return_index=True)[1]
        rivals, above, below = (
            np.logical_or.reduceat(marks, starts, axis=1).sum(axis=1)
            for marks in (self.matched, self.outcome < 0, self.outcome > 0)
        )
        shares: Floats = ((TOP * (rivals + 1) - above) / (rivals + 1 - above - below)).clip(0, 1)
        return np.where(rivals > 0, shares, np.nan)


class Tally(NamedTuple):
    """A block's sums: wins less losses, matches, matched links, and its stratum's size."""

    lead: int
    matches: int
    covered: int
    size: int

    @classmethod
    def of(cls, block: Matches) -> Self:
        """Count a block."""
        lead = int(block.outcome.sum(dtype=np.int64))
        matches, covered = map(np.count_nonzero, (block.matched, block.matched.any(axis=1)))
        return cls(lead, int(matches), int(covered), len(block.stratum))


def matches(
    scores: Floats, fold: Fold, candidates: Bools, tolerance: Tolerance
) -> Iterator[Matches]:
    """Yield all matches among the test links, in blocks of bounded size."""
    circrnas, diseases = fold.test.links.T
    strata = fold.strata()[circrnas]
    order = np.lexsort((circrnas, strata))
    starts = np.unique(strata[order], return_index=True)[1]
    low, high = tolerance.bounds(scores[circrnas, diseases])
    for stratum in np.split(order, starts[1:]):
        if len(stratum) < 2:
            continue
        # Disease-major copies turn the gathers below into copies of whole rows.
        rivals = np.ascontiguousarray(scores[circrnas[stratum]].T)
        is_open = candidates[circrnas[stratum]]
        open_to_rival = np.ascontiguousarray(is_open.T)
        step = max(BLOCK_CELLS // len(stratum), 1)
        for start in range(0, len(stratum), step):
            links = stratum[start : start + step]
            matched = open_to_rival[diseases[links]]
            matched &= is_open[start : start + step].take(diseases[stratum], axis=1)
            rival = rivals[diseases[links]]
            outcome = (rival < low[links, None]).view(np.int8)
            outcome -= (rival > high[links, None]).view(np.int8)
            outcome *= matched
            yield Matches(links, stratum, matched, outcome, circrnas[stratum])


def matched_auc(tallies: Iterable[Tally], kind: str = "") -> float | Undefined:
    """Add up blocks. ``kind`` says which test links they hold."""
    # Whole numbers are summed for each stratum size before dividing, which keeps 0.5 exact.
    leads, counts = Counter[int](), Counter[int]()
    for tally in tallies:
        leads[tally.size] += tally.lead
        counts[tally.size] += tally.matches
    if not counts.total():
        return Undefined(f"no two test links{kind} can be matched")
    lead, weight = (sum(sums[size] / size for size in sums) for sums in (leads, counts))
    return 0.5 + lead / weight / 2


def summaries[T](
    blocks: Iterable[Matches], fold: Fold, summarise: Callable[[Matches], T]
) -> tuple[dict[str, list[T]], Floats]:
    """Summarise the blocks of each form of ``matched_auc``. Warm links have both ends fitted.

    Also returns :meth:`Matches.in_top` of every test link.
    """
    is_warm, in_top = fold.warm_ends() == 2, np.full(len(fold.test.links), np.nan)
    found: dict[str, list[T]] = {name: [] for name in _SUBSETS}
    for block in blocks:
        found["matched_auc"].append(whole := summarise(block))
        in_top[block.links] = block.in_top()
        for name, chosen in (("matched_auc_warm", is_warm), ("matched_auc_cold", ~is_warm)):
            if (count := np.count_nonzero(chosen[block.stratum])) > 1:
                is_whole = count == len(block.stratum)
                found[name].append(whole if is_whole else summarise(block.among(chosen)))
    return found, in_top


def matched_metrics(
    scores: Floats, fold: Fold, candidates: Bools, tolerance: Tolerance
) -> tuple[Values, dict[str, int]]:
    """Return the matched metrics, and how many warm and cold links are in a match."""
    tallies, in_top = summaries(matches(scores, fold, candidates, tolerance), fold, Tally.of)
    values = {name: matched_auc(own, _SUBSETS[name]) for name, own in tallies.items()}
    covered = in_top[~np.isnan(in_top)]
    values |= {
        "matched_top_tenth": float(covered.mean()) if len(covered) else values["matched_auc"],
        "matched_coverage": len(covered) / len(in_top),
    }
    return values, {k: sum(x.covered for x in own) for k, own in tallies.items() if _SUBSETS[k]}
