"""Circular RNAs. Their identities need public tables, so ``importing/names`` resolves them."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from cdabench.rna.kind import RnaKind

BATCHES = (1947, 9000, 92400)
"""The seven-digit ids at which a new batch starts."""
_NAME = re.compile(r"((hsa|has|mmu|rno)[\W_]*)?(circ(?!ul|ad)|cirs-|cir-)\S*", re.IGNORECASE)
_COORDINATES = re.compile(r"\d{5,}\D{1,3}\d{5,}")
_NUMBER = re.compile(r"\d{4,}")
_FRAME = re.compile(r"(hsa|circ|rna|chr|[\W_])")


class CircrnaKind(RnaKind):
    """Most circRNAs have one link, and some files name them by their host genes."""

    name = "circrna"
    label = "circRNA"
    words = "circrna|circularrna|circ"
    biotypes = ("protein_coding",)
    inputs = None
    exact_degrees = True

    def is_name(self, name: str) -> bool:
        return bool(_NAME.match(name))

    def name_class(self, name: str) -> str:
        """Return how a name is spelt, and the series of its number, as in ``hsa_circ_0 7:2``.

        Names without a number of four digits are mostly made from a gene's, and form one class.
        """
        if not (found := _NUMBER.search(name)):
            return ""
        parts = _FRAME.split(name.casefold())
        parts[::2] = [part and ("0" if part.isdigit() else "x") for part in parts[::2]]
        number, series = found[0], ""
        if len(number) == 7 and not _COORDINATES.search(name):
            series = f" 7:{bisect_right(BATCHES, int(number)) + 1}"
        elif len(number) == 6 and not _COORDINATES.search(name):
            series = f" 6:{number[0]}"
        return "".join(parts) + series

    def families(
        self, names: Sequence[str], host_genes: Sequence[str] | None
    ) -> tuple[str, Sequence[str]]:
        return super().families(names, None) if host_genes is None else ("host genes", host_genes)


KIND = CircrnaKind()
