"""Which circRNAs are related, as sparse traits: two are as alike as their traits' dot product.

No circRNA x circRNA matrix is ever formed, so the cost grows with the number of circRNAs alone.
"""

import re
from collections.abc import Hashable, Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array, diags_array

from cdabench import Ints, SideInputs, incidence

WORD = 12
"""Bases in a stretch of sequence. Unrelated circRNAs rarely share one this long."""
_PREFIX = re.compile(r"(?:HSA[\W_]*)?CIRC(?:RNA)?[\W_]*")


class Relatives:
    """Sums the links of the circRNAs that resemble each one and have another host gene."""

    def __init__(self, traits: csr_array, gene_of: Ints) -> None:
        self._traits, self._gene_of = traits, gene_of

    def links(self, links: csr_array) -> csr_array:
        """Return a row of weighted link counts for each circRNA."""
        traits = self._traits
        rows = np.repeat(np.arange(traits.shape[0]), np.diff(traits.indptr))
        # Traits that are split by gene give the part of each product that is to be left out.
        keys = self._gene_of[rows] * traits.shape[1] + traits.indices
        columns = np.unique(keys, return_inverse=True)[1]
        of_gene = csr_array(
            (traits.data, columns, traits.indptr), shape=(traits.shape[0], len(keys))
        )
        every, kin = (x @ (x.T @ links) for x in (traits, of_gene))
        return csr_array(every - kin, dtype=np.float32)

    def closest(self, row: int, rows: Ints) -> Ints:
        """Return the relatives of a circRNA that are among ``rows``, closest first."""
        likeness = (self._traits[rows] @ self._traits[[row]].T).toarray()[:, 0]
        likeness *= self._gene_of[rows] != self._gene_of[row]
        closest: Ints = rows[np.argsort(-likeness, kind="stable")]
        return closest[: np.count_nonzero(likeness)]


def host_genes(side: SideInputs, count: int) -> list[str]:
    """Return each circRNA's gene. Without one, circX is of X if that is some circRNA's gene."""
    if side.host_genes is None:
        return [""] * count
    genes = [gene.upper() for gene in side.host_genes]
    if side.names is None:
        return genes
    known = set(genes)
    return [
        gene or (x if (x := _PREFIX.sub("", name.upper())) in known else "")
        for gene, name in zip(genes, side.names.circrnas, strict=True)
    ]


def traits(side: SideInputs) -> Iterator[tuple[str, csr_array]]:
    """Yield the traits that the inputs allow, each with its name."""
    if side.mirnas is not None:
        shape = side.shape[0], side.mirnas.count
        yield "miRNAs", _normalised(incidence(side.mirnas.circrna_mirna, shape))
    if side.sequences is not None:
        yield "sequence", unit_rows(map(_words, side.sequences))


def unit_rows(keys: Iterable[Iterable[Hashable]]) -> csr_array:
    """Return a row of length 1 for each set of keys, or of length 0 for an empty one."""
    numbers: dict[Hashable, int] = {}
    rows = [{numbers.setdefault(key, len(numbers)) for key in own} for own in keys]
    pairs = np.array([(at, x) for at, row in enumerate(rows) for x in row], dtype=np.int64)
    return _normalised(incidence(pairs.reshape(-1, 2), (len(rows), len(numbers))))


def _normalised(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(np.maximum(np.diff(matrix.indptr), 1) ** -0.5) @ matrix)


def _words(sequence: str) -> list[str]:
    """Sample a sixteenth of the stretches by their first bases, so that overlaps sample alike."""
    return re.findall(f"(?=(AC.{{{WORD - 2}}}))", sequence)
