"""MicroRNAs, with the names of miRBase: ``hsa-mir-29b-1`` is locus 1 of member b of family 29."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import product

from cdabench.rna.kind import RnaKind

_NAME = re.compile(
    r"(?:(?P<species>[a-z]{3,4})[-_ ]?)??(?P<stem>mir|mirna|microrna|let)[-_ ]?(?P<number>\d+)"
    r"(?P<letters>[a-z]{0,2})(?:[-_]\d{1,2})?(?P<arm>[-_][35]p|\*)?",
    re.IGNORECASE,
)
_GENE = re.compile(r"MIR\d+\w*HG")


class MirnaKind(RnaKind):
    """The loci of one miRNA give the same mature sequence, so they are one row."""

    name = "mirna"
    label = "miRNA"
    words = "mirna|microrna|mir"

    def is_name(self, name: str) -> bool:
        return _parts(name) is not None or bool(re.match(r"(hsa-)?(mir|let)-\d", name.casefold()))

    def standard_name(self, name: str, symbol: Callable[[str], str]) -> str:
        parts = _parts(name)
        return "".join(parts) if parts else name

    def broader_names(self, name: str) -> Iterable[str]:
        """``mir-200`` and ``mir-200a`` may both mean ``mir-200a-3p``."""
        if not (parts := _parts(name)):
            return ()
        family, letters, arm = parts
        return {family + "".join(kept) for kept in product({letters, ""}, {arm, ""})} - {name}

    def name_class(self, name: str) -> str:
        """miRNAs were numbered as they were found, so a longer number marks a later one."""
        parts = _parts(name)
        return str(len(parts[0].rpartition("-")[2])) if parts else ""

    def families(
        self, names: Sequence[str], host_genes: Sequence[str] | None
    ) -> tuple[str, Sequence[str]]:
        return "miRNA families", [parts[0] if (parts := _parts(name)) else "" for name in names]


def _parts(name: str) -> tuple[str, str, str] | None:
    """Return the family, the letters and the arm. A host gene such as MIR17HG is no miRNA."""
    found = _NAME.fullmatch(name.casefold())
    if not found or _GENE.fullmatch(name.upper()) or found["species"] in ("circ", "cir", "lnc"):
        return None
    species = "hsa" if found["species"] in (None, "has") else found["species"]
    stem = "let" if found["stem"] == "let" else "mir"
    arm = (found["arm"] or "").replace("_", "-")
    return f"{species}-{stem}-{found['number']}", found["letters"], arm


KIND = MirnaKind()
