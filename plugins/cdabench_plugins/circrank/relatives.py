"""Which circRNAs are related, as sparse traits: two are as alike as their traits' dot product.

No circRNA x circRNA matrix is ever formed, so the cost grows with the number of circRNAs alone.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from cdabench import Floats, Ints, SideInputs, incidence

WORD = 12
"""Bases in a stretch of sequence. Unrelated circRNAs rarely share one this long."""
NEAR_NUMBERS, GRIDS = 1000, 10
_CIRCBASE = re.compile(r"circ\D*(\d{7})(?!\d)", re.IGNORECASE)
_PREFIX = re.compile(r"(?:HSA[\W_]*)?CIRC(?:RNA)?[\W_]*")


class Relatives:
    """Sums the links of the circRNAs that resemble each one and have another host gene."""

    def __init__(self, traits: csr_array, gene_of: Ints) -> None:
        cells = traits.tocoo()
        # Traits that are split by gene give the part of each product that is to be left out.
        keys = gene_of[cells.row] * traits.shape[1] + cells.col
        columns = np.unique(keys, return_inverse=True)[1]
        shape = traits.shape[0], len(keys)
        self._traits = traits
        self._within_gene = csr_array((cells.data, (cells.row, columns)), shape=shape)

    def links(self, links: csr_array, rows: Ints) -> Floats:
        """Return a row of weighted link counts for each of ``rows``."""
        every, kin = (x[rows] @ (x.T @ links) for x in (self._traits, self._within_gene))
        counts: Floats = np.maximum((every - kin).toarray(), 0)
        return counts


def host_genes(side: SideInputs, count: int) -> list[str]:
    """Return each circRNA's gene. Without one, circX is of X if that is some circRNA's gene."""
    if side.host_genes is None:
        return [""] * count
    genes = [gene.upper() for gene in side.host_genes]
    if side.names is None:
        return genes
    known, named = set(genes), (_PREFIX.sub("", name.upper()) for name in side.names.circrnas)
    return [gene or (x if x in known else "") for gene, x in zip(genes, named, strict=True)]


def traits(side: SideInputs, genes: Sequence[str]) -> Iterator[tuple[str, csr_array]]:
    """Yield the traits that the inputs allow, each with its name."""
    if side.host_genes is not None:
        yield "gene family", unit_rows(re.findall("^[A-Z]+", gene) for gene in genes)
    if side.mirnas is not None:
        shape = len(genes), side.mirnas.count
        yield "shared miRNAs", _normalised(incidence(side.mirnas.circrna_mirna, shape))
    if side.names is not None:
        yield "circBase number", unit_rows(map(_number_bins, side.names.circrnas))
    if side.sequences is not None:
        yield "sequence", unit_rows(map(_words, side.sequences))


def unit_rows(keys: Iterable[Iterable[Hashable]]) -> csr_array:
    """Return a row of length 1 for each set of keys, or of length 0 for an empty one."""
    numbers: dict[Hashable, int] = {}
    rows = [{numbers.setdefault(key, len(numbers)) for key in each} for each in keys]
    pairs = np.array([(at, x) for at, row in enumerate(rows) for x in row], dtype=np.int64)
    return _normalised(incidence(pairs.reshape(-1, 2), (len(rows), len(numbers))))


def _normalised(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(np.maximum(np.diff(matrix.indptr), 1) ** -0.5) @ matrix)


def _number_bins(name: str) -> list[tuple[int, int]]:
    """Bin a number on shifted grids: the nearer two numbers are, the more bins they share."""
    found = _CIRCBASE.search(name)
    shifts = range(0, NEAR_NUMBERS, NEAR_NUMBERS // GRIDS)
    return [(x, (int(found[1]) + x) // NEAR_NUMBERS) for x in shifts] if found else []


def _words(sequence: str) -> list[str]:
    """Sample a sixteenth of the stretches by their first bases, so that overlaps sample alike."""
    return re.findall(f"(?=(AC.{{{WORD - 2}}}))", sequence)
