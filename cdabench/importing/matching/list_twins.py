"""The rows of a dataset that a new circRNA of a lab's list may be."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cdabench.dataset.dataset import Dataset
from cdabench.importing.cleaning.draft import Circrna
from cdabench.importing.matching.correspondence import row_keys
from cdabench.importing.names.circrnas import JUNCTION, is_identity, split_aliases
from cdabench.importing.names.list_positions import difference
from cdabench.importing.names.list_resolver import ListResolution
from cdabench.importing.reading.cells import Locus, parse_locus


class TwinFinder:
    """Finds twins by position, by the other readings of a name, and by the host gene."""

    def __init__(self, dataset: Dataset, found: ListResolution) -> None:
        self._labels, self._found = dataset.circrnas, found
        self._rows_with: dict[str, list[int]] = defaultdict(list)
        self._ending_at: dict[tuple[str, int], list[tuple[int, Locus]]] = defaultdict(list)
        self._of_gene: dict[str, list[int]] = defaultdict(list)
        self._without_id: set[int] = set()
        genes = dataset.side.host_genes
        for row, keys in enumerate(row_keys(dataset)):
            identities = list(filter(is_identity, keys))
            if not identities:
                self._without_id.add(row)
            if genes is not None and genes[row]:
                self._of_gene[genes[row]].append(row)
            for key in identities:
                self._rows_with[key].append(row)
                # Papers seldom state their genome, so equal numbers count on either.
                if key.startswith(JUNCTION) and (locus := parse_locus(key)):
                    self._ending_at[locus.chromosome, locus.end].append((row, locus))

    def find(self, circrna: Circrna, locus: Locus | None) -> tuple[set[int], list[str]]:
        """Return the rows that a new circRNA may be, and notes on the junctions near it."""
        first = circrna.first
        readings = self._found.resolved.doubts.get(split_aliases(first.circrna)[0], ())
        rows = {row for reading in readings for row in self._rows_with.get(reading, ())}
        is_vague = not any(map(is_identity, circrna.keys))
        of_gene = self._of_gene.get(first.host_gene, ())
        rows.update(row for row in of_gene if is_vague or row in self._without_id)
        notes = []
        for identity, how, near_rows in self._near(first.identity, locus) if locus else ():
            rows.update(near_rows)
            if near_rows:
                notes.append(f"{self._labels[near_rows[0]]}, which has known links, is {how}")
            else:
                notes.append(f"the known junction {identity.removeprefix(JUNCTION)} is {how}")
        return rows, list(dict.fromkeys(notes))

    def _near(self, identity: str, locus: Locus) -> Iterator[tuple[str, str, Sequence[int]]]:
        if not self._found.positions.is_known(identity):
            for other, how in self._found.positions.near(locus).items():
                yield other, how, self._rows_with.get(other, ())
        for end in (locus.end - 1, locus.end, locus.end + 1):
            for row, stated in self._ending_at.get((locus.chromosome, end), ()):
                if abs(stated.start - locus.start) < 2:
                    is_shifted = stated[:3] != locus[:3]
                    yield "", difference(locus, stated.strand, is_shifted=is_shifted), [row]
