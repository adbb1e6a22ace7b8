"""The input ``screens``: which circRNAs earlier studies found changed in a disease's organ.

A screen's paper goes on to confirm some of its hits, and databases list those as links. So the
whole table holds test links. :class:`Screens` therefore shows no value at all, and only a fold can
turn it into the :class:`ScreenTable` that its training links allow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cdabench.arrays import Ints, Pairs, Texts, distinct_rows, fingerprint, restrict
from cdabench.dataset.inputs import PairTable, Papers


@dataclass(frozen=True)
class Screen:
    """One comparison of a disease with controls.

    Attributes:
        source: the words by which it is cited.
        site: the organ's tumours or its other diseases, as in "tumours of the stomach".
        papers: the PMIDs of the papers that it may be from. It has none if they are unknown.
        public_by: a PMID that was issued when the screen was public.
    """

    source: str
    site: str
    papers: tuple[int, ...]
    public_by: int

    def is_allowed(self, training: set[int], held_out: set[int]) -> bool:
        """Whether it is older than every held-out link, or from papers that are wholly in training.

        A held-out link without a paper could be from any screen, so then none is allowed.
        """
        if 0 in held_out:
            return False
        if not held_out or self.public_by < min(held_out):
            return True
        return bool(self.papers) and set(self.papers) <= training - held_out


class ScreenTable(PairTable):
    """1 if a screen of the disease's site found the circRNA changed, plus 1 if one found any
    circRNA of its host gene changed."""

    _sources: NDArray[Any]

    def sources(self, row: int, column: int) -> tuple[str, ...]:
        """Cite the screens that found this circRNA, or if none did, those that found its gene."""
        found: tuple[str, ...] = self._sources[row].get(self.about[column], ())
        return found

    def take(self, rows: Ints, columns: Ints) -> Self:
        taken = super().take(rows, columns)
        vars(taken)["_sources"] = self._sources[rows]
        return taken


class Screens(PairTable):
    """All screens, matched to a dataset. Its ``values`` are zeros.

    ``of_circrna`` and ``of_gene`` hold (row, screen) pairs, where the screen found that row's
    circRNA or any of its gene's. Rows of one gene have the same number in ``families``.
    """

    _screens: tuple[Screen, ...]
    _hits: tuple[Pairs, Pairs]
    _families: Ints

    def __init__(
        self,
        screens: Sequence[Screen],
        of_circrna: Pairs,
        of_gene: Pairs,
        families: Ints,
        sites: Texts,
    ) -> None:
        nothing = np.zeros((1, len(sites)), dtype=np.float32)
        super().__init__(nothing, np.zeros(len(families), dtype=np.int64), sites)
        vars(self).update(_screens=tuple(screens), _hits=(of_circrna, of_gene), _families=families)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(repr(self._screens), *self._hits, self._families, self.about)

    def take(self, rows: Ints, columns: Ints) -> Self:
        of_circrna, of_gene = (restrict(hits, rows, None) for hits in self._hits)
        families = self._families[rows]
        return type(self)(self._screens, of_circrna, of_gene, families, self.about[columns])

    def padded(self, shape: tuple[int, int]) -> Self:
        added = self._families.max() + 1 + np.arange(shape[0] - len(self._families))
        sites = np.pad(self.about, (0, shape[1] - len(self.about)), constant_values="")
        return type(self)(self._screens, *self._hits, np.append(self._families, added), sites)

    def for_training(self, papers: Papers | None) -> ScreenTable:
        sites, column = np.unique(self.about, return_inverse=True)
        site_number = {site: number for number, site in enumerate(sites)}
        found = np.zeros((2, len(self._families), len(sites)), dtype=np.float32)
        cited: dict[int, dict[str, tuple[str, ...]]] = {}
        for level, hits in enumerate(self._allowed(papers) if papers else ()):
            for row, screen in hits:
                if screen.site not in site_number:
                    continue
                at = row, site_number[screen.site]
                found[level][at] = 1
                if not (level and found[0][at]):
                    own = cited.setdefault(row, {})
                    own[screen.site] = tuple(sorted({*own.get(screen.site, ()), screen.source}))
        values = found.sum(axis=0)
        distinct, group = distinct_rows(values)
        table = ScreenTable(
            np.pad(values[distinct], [(1, 0), (0, 0)]), group + 1, self.about, column
        )
        sources = [dict(sorted(cited.get(row, {}).items())) for row in range(len(values))]
        vars(table)["_sources"] = np.array(sources, dtype=object)
        return table

    def _allowed(self, papers: Papers) -> list[list[tuple[int, Screen]]]:
        """Return the hits that a model may see, of circRNAs and then of genes.

        A hit that its own paper confirmed as a training link is left out too. A model would learn
        from such hits that screens are nearly always right.
        """
        rows, pmids = papers.training.T.tolist()
        training, held_out = set(pmids), set(papers.held_out.tolist())
        allowed = [screen.is_allowed(training, held_out) for screen in self._screens]
        family = self._families.tolist()
        confirmed = {(family[row], pmid) for row, pmid in zip(rows, pmids, strict=True)}

        def is_open(row: int, screen: Screen) -> bool:
            return confirmed.isdisjoint((family[row], pmid) for pmid in screen.papers)

        return [
            [
                (row, self._screens[number])
                for row, number in hits.tolist()
                if allowed[number] and is_open(row, self._screens[number])
            ]
            for hits in self._hits
        ]
