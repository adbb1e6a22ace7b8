"""Turning ranked (row, column) pairs into ``Candidate`` objects, under the user's own names."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cdabench.arrays import Floats
from cdabench.dataset.dataset import Dataset
from cdabench.importing.matching.candidates import Listed
from cdabench.importing.matching.correspondence import row_keys
from cdabench.importing.names.circrnas import JUNCTION, circbase_id
from cdabench.importing.reading.listing import Typed
from cdabench.models.journal import Reason
from cdabench.workflows.predict.confirmation import Confirmation, Pair
from cdabench.workflows.predict.controls import Control
from cdabench.workflows.predict.measurements import Measurements
from cdabench.workflows.predict.neighbourhood import Neighbourhoods
from cdabench.workflows.predict.result import Candidate, Known, ListEntry
from cdabench.workflows.predict.user_table import joined, shown_cells

NEAREST = 7
_DIRECTIONS = {1: "up", -1: "down", 0: ""}
_POSITION = re.compile(r"chr\w{1,2}[\W_]+\d{4}", re.IGNORECASE)
_PMID = re.compile(r"\bPMID (\d{1,8})\b")


class Lister:
    """Describes the pairs of a dataset to which the user's circRNAs were appended.

    Args:
        first_new: the first row that was appended.
        listed: the user's circRNAs by their rows.
        lines: the lines of the user's list that passed the filter, by their rows.
        pmids: the earliest paper of each known link.
    """

    def __init__(
        self,
        dataset: Dataset,
        first_new: int,
        listed: Mapping[int, Listed],
        lines: Mapping[int, Sequence[Typed]],
        measured: Measurements,
        pmids: Mapping[Pair, int],
    ) -> None:
        self.dataset, self.lines, self.measured, self.pmids = dataset, lines, measured, pmids
        self._first_new, self._listed, self._keys = first_new, listed, row_keys(dataset)
        self._significant = measured.significant
        self.degree = np.bincount(dataset.links[:, 0], minlength=dataset.shape[0])
        genes = dataset.side.host_genes
        self.genes: list[str] = [""] * dataset.shape[0] if genes is None else list(genes)
        self.names: list[str] = list(dataset.circrnas)
        if listed:
            self.names[:first_new] = map(self._dataset_name, range(first_new))
        typed = {row: lines.get(row, circrna.typed)[0].name for row, circrna in listed.items()}
        uses = Counter(typed.values())
        for row, name in typed.items():
            position = listed[row].position
            self.names[row] = f"{name} ({position})" if uses[name] > 1 and position else name
            self.genes[row] = self.genes[row] or listed[row].host_gene
        self._neighbourhoods = Neighbourhoods(dataset, self.names)

    def candidates(
        self,
        places: Sequence[tuple[Pair, tuple[int, int]]],
        scores: Floats,
        reasons: Iterator[Sequence[Reason]],
        others: Mapping[int, Sequence[int]],
        confirmation: Confirmation,
    ) -> list[Candidate]:
        """Describe the ``Ranking.places``, taking the next of ``reasons`` for each.

        ``others`` gives for a row the rows of its gene that are not listed.
        """
        found = []
        for pair, (above, tied) in places:
            row, column = pair
            own, reports = next(reasons), confirmation.reports.get(pair, [])
            papers = [report.pmid for report in reports]
            papers += [pmid for reason in own for pmid in self._papers(reason)]
            direction = int(self.measured.directions[row])
            agreement = {reason.direction * direction for reason in own} - {0}
            candidate = Candidate(
                rank=above + 1,
                tied=tied,
                circrna=self.names[row],
                host_gene=self.genes[row],
                disease=self.dataset.diseases[column],
                score=float(scores[pair]),
                confirmed=confirmation.verdict(pair),
                reports=reports,
                nearest=self._neighbourhoods.nearest(row, column, NEAREST),
                circbase=circbase_id(self._keys[row]),
                known_links=int(self.degree[row]),
                reasons=[self._reason(reason, pair, direction) for reason in own],
                entry=self._entry(row),
                other_junctions=[self.names[other] for other in others.get(row, ())],
                pmids=list(dict.fromkeys(filter(None, papers))),
                conflict=-1 in agreement if agreement else None,
            )
            found.append(candidate)
        return found

    def known(self, controls: Sequence[Control]) -> list[Known]:
        """Describe the positive controls: the certain ones first, each kind by its p-values."""
        if (p_values := self.measured.p_values) is not None:
            order = np.argsort(p_values[[control.pair[0] for control in controls]], kind="stable")
            controls = [controls[at] for at in order]
        return [self._known(x) for x in sorted(controls, key=lambda x: not x.is_known)]

    def unresolved(self) -> Iterator[str]:
        """Yield the user's names that have neither a row of the dataset nor a position."""
        for row, lines in self.lines.items():
            if row >= self._first_new and not self._listed[row].position:
                yield from dict.fromkeys(line.name for line in lines)

    def _known(self, control: Control) -> Known:
        (row, column), (linked_row, linked_column) = control
        ways = []
        if linked_row != row:
            ways.append("perhaps the same circRNA")
        if linked_column != column:
            ways.append("a parent or subtype")
        link = f"{self.names[linked_row]} - {self.dataset.diseases[linked_column]}"
        return Known(
            self.names[row],
            self.dataset.diseases[column],
            self.pmids[control.link],
            self._entry(row),
            may_be=f"{link} ({', '.join(ways)})" if ways else "",
            host_gene=self.genes[row],
            circbase=circbase_id(self._keys[row]),
        )

    def _dataset_name(self, row: int) -> str:
        """A label that is a bare position would be taken for one on the user's genome."""
        label: str = self.dataset.circrnas[row]
        if not _POSITION.search(label):
            return label
        keys = self._keys[row]
        placed = (key.removeprefix(JUNCTION) for key in keys if key.startswith(JUNCTION))
        return circbase_id(keys) or next(placed, f"{label} (as {self.dataset.name} names it)")

    def _entry(self, row: int) -> ListEntry | None:
        if not (lines := self.lines.get(row)):
            return None
        return ListEntry(
            joined([line.name for line in lines]),
            self._listed[row].position,
            list(zip(lines[0].headings, shown_cells(lines), strict=True)),
            dataset_name=self._dataset_name(row) if row < self._first_new else "",
            significant=None if self._significant is None else bool(self._significant[row]),
            direction=_DIRECTIONS[int(self.measured.directions[row])],
        )

    def _papers(self, reason: Reason) -> list[int]:
        cited = [self.pmids.get(link, 0) for link in reason.links]
        return [*cited, *map(int, _PMID.findall(reason.text))]

    def _reason(self, reason: Reason, pair: Pair, direction: int) -> str:
        """Put a reason into words. A cited link is named by the ends that the pair lacks."""
        cited = []
        for i, j in reason.links:
            ends = [] if i == pair[0] else [self.names[i]]
            if j != pair[1]:
                ends.append(self.dataset.diseases[j])
            pmid = self.pmids.get((i, j))
            cited.append(" - ".join(ends) + (f", PMID {pmid}" if pmid else ""))
        links = f" ({' and '.join(cited)})" if cited else ""
        side = "against" if reason.effect < 0 else "for"
        text = f"{side}: {reason.text}{links} [{reason.effect:+.2f}]"
        if reason.direction * direction < 0:
            text += f" CONFLICT: {_DIRECTIONS[direction]} in your table"
        return text
