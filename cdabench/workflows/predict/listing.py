"""Turning ranked (row, column) pairs into ``Candidate`` objects, with the user's own columns."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cdabench.dataset.dataset import Dataset
from cdabench.importing.matching.candidates import Listed
from cdabench.importing.matching.correspondence import row_keys
from cdabench.importing.names.circrnas import circbase_id
from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.listing import Typed
from cdabench.models.journal import Reason
from cdabench.workflows.predict.confirmation import Confirmation, Pair
from cdabench.workflows.predict.neighbourhood import Neighbourhoods
from cdabench.workflows.predict.result import Candidate, Known, ListEntry, Value

NEAREST = 7


class Lister:
    """``listed`` holds the user's circRNAs by their rows, and ``pmids`` the dataset's links."""

    def __init__(
        self, dataset: Dataset, listed: Mapping[int, Listed], pmids: Mapping[Pair, int]
    ) -> None:
        self._data, self._listed, self._pmids = dataset, listed, pmids
        self._keys, self._neighbourhoods = row_keys(dataset), Neighbourhoods(dataset)
        self.degree = np.bincount(dataset.links[:, 0], minlength=dataset.shape[0])

    def candidate(
        self,
        pair: Pair,
        standing: tuple[int, int],
        score: float,
        reasons: Sequence[Reason],
        confirmation: Confirmation,
    ) -> Candidate:
        """Describe a pair. ``standing`` counts the pairs above it, and those that tie with it."""
        (row, column), genes = pair, self._data.side.host_genes
        listed = self._listed.get(row)
        return Candidate(
            rank=standing[0] + 1,
            tied=standing[1],
            circrna=self._data.circrnas[row],
            host_gene=("" if genes is None else genes[row]) or (listed.host_gene if listed else ""),
            disease=self._data.diseases[column],
            score=score,
            confirmed=confirmation.verdict(pair),
            reports=confirmation.reports.get(pair, []),
            nearest=self._neighbourhoods.nearest(row, column, NEAREST),
            circbase=circbase_id(self._keys[row]),
            known_links=int(self.degree[row]),
            reasons=[self._reason(reason, row, column) for reason in reasons],
            entry=listed and _entry(listed),
        )

    def known(self, pairs: Sequence[Pair]) -> list[Known]:
        """Describe those of the dataset's links whose circRNAs the user has listed."""
        circrnas, diseases = self._data.circrnas, self._data.diseases
        return [
            Known(circrnas[row], diseases[column], self._pmids[row, column], _entry(listed))
            for row, column in pairs
            if (listed := self._listed.get(row))
        ]

    def unresolved(self, first_new: int) -> Iterator[str]:
        """Yield the user's names that have neither a row of the dataset nor a position."""
        for row, listed in self._listed.items():
            if row >= first_new and not listed.position:
                yield from dict.fromkeys(line.name for line in listed.typed)

    def _reason(self, reason: Reason, row: int, column: int) -> str:
        """Put a reason into words. A cited link is named by the ends that the pair lacks."""
        cited = []
        for i, j in reason.links:
            ends = [] if i == row else [self._data.circrnas[i]]
            if j != column:
                ends.append(self._data.diseases[j])
            pmid = self._pmids.get((i, j))
            cited.append(" - ".join(ends) + (f", PMID {pmid}" if pmid else ""))
        links = f" ({' and '.join(cited)})" if cited else ""
        side = "against" if reason.effect < 0 else "for"
        return f"{side}: {reason.text}{links} [{reason.effect:+.2f}]"


def _entry(listed: Listed) -> ListEntry:
    cells = zip(listed.typed[0].headings, _cells_of(listed.typed), strict=True)
    return ListEntry(_joined([line.name for line in listed.typed]), listed.position, list(cells))


# A leading zero or sixteen digits mark an identifier, which a number would spoil.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,14})(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def _joined(texts: Sequence[str]) -> str:
    """Join what several rows of one circRNA say, each thing once."""
    return "; ".join(dict.fromkeys(filter(None, texts)))


def _cells_of(rows: Sequence[Typed]) -> list[Value]:
    """Return the cells of a circRNA's rows, with numbers as numbers."""
    columns = zip(*(row.cells for row in rows), strict=True)
    return [_value(_joined([cell.strip() for cell in column])) for column in columns]


def _value(text: str) -> Value:
    plain = clean(text) if len(text) < 40 else text
    # 1,234 may be either of two numbers, so it stays as it was written.
    if _NUMBER.fullmatch(plain) and not _THOUSANDS.fullmatch(plain):
        if plain.lstrip("+-").isdecimal():
            return int(plain)
        if math.isfinite(number := float(plain.replace(",", "."))):
            return number
    return text if plain or text == "-" else None
