"""Long non-coding RNAs, which are named by their genes or by the ids of catalogues."""

import re
from collections.abc import Callable, Iterable

from cdabench.rna.kind import RnaKind

_NAME = re.compile(r"li?nc(rna)?[-_ ]\w|NONHSA[GT]\d", re.IGNORECASE)
_VERSION = re.compile(r"^(ENSG\d{11})\.\d+$", re.IGNORECASE)
_TRANSCRIPT = re.compile(r"(.+)(:\d{1,3}|-[02]\d\d)")


class LncrnaKind(RnaKind):
    """An alias or an Ensembl id becomes the gene's current HGNC symbol."""

    name = "lncrna"
    label = "lncRNA"
    words = "li?ncrna|lnc|longnoncodingrna"
    biotypes = ("lncRNA", "lincRNA", "antisense")

    def is_name(self, name: str) -> bool:
        return bool(_NAME.match(name))

    def standard_name(self, name: str, symbol: Callable[[str], str]) -> str:
        return symbol(_VERSION.sub(r"\1", name)) or name

    def broader_names(self, name: str) -> Iterable[str]:
        """A transcript, such as ``MALAT1-201`` or ``lnc-ABC-1:2``, is a form of its gene."""
        found = _TRANSCRIPT.fullmatch(name)
        return [found[1]] if found else []

    def name_class(self, name: str) -> str:
        """An id from a catalogue or an array is told from a gene's symbol by its long number."""
        found = re.match(r"(\D*)\d{5}", name.casefold())
        return f"{found[1]}0" if found else ""


KIND = LncrnaKind()
