"""Where a disease stands in MeSH, which organ it is of, and whether it is a tumour."""

import re
from functools import cache
from typing import NamedTuple

from cdabench.importing.diseases.thesaurus import Thesaurus
from cdabench.importing.download import table_rows

_TUMOUR = re.compile(r"cancer|carcino|neoplas|tumou?r|leuka?emia|(?:sarc|lymph|melan|blast)oma")
_REMARK = re.compile(r" \((?:disorder|finding|morphologic abnormality)\)$")
_OF_SITE = re.compile(r"^(?:malignant (?:neoplasm|tumor)|carcinoma) of (.+)")


class Organ(NamedTuple):
    """A row of the model-labelled ``organs.tsv``."""

    name: str
    headings: tuple[str, ...]
    words: tuple[str, ...]
    gtex: tuple[str, ...]
    archs4: tuple[str, ...]
    tcga: tuple[str, ...]


class Place(NamedTuple):
    """A disease's MeSH node and those above it, nearest first. ``organ`` is -1 if it has none."""

    nodes: tuple[str, ...]
    organ: int
    tumour: bool

    @property
    def site(self) -> str:
        """Its organ's tumours or other diseases in words, or nothing if it has no organ."""
        kind = "tumours" if self.tumour else "diseases"
        return f"{kind} of the {organs()[self.organ].name}" if self.organ >= 0 else ""


@cache
def organs() -> list[Organ]:
    """Return the organs, in the order in which ``Place.organ`` counts them."""
    return [
        Organ(row["organ"], *(tuple(filter(None, row[k].split(";"))) for k in Organ._fields[1:]))
        for row in table_rows("organs.tsv")
    ]


def place_of(name: str, mesh: Thesaurus) -> Place:
    """Place a disease by MeSH, and else by the words of its name."""
    plain = _REMARK.sub("", name.casefold())
    wordings = name, plain, _OF_SITE.sub(r"cancer of \1", plain), _OF_SITE.sub(r"\1 cancer", plain)
    match = next(filter(None, map(mesh.match, dict.fromkeys(wordings))), None)
    above = mesh.ancestors(match.heading) if match else {}
    by_mesh = [(above[heading], at) for heading, at in _headings().items() if heading in above]
    by_word = (at for at, words in enumerate(_words()) if words.search(plain))
    # MeSH files cysts, and so polycystic ovaries, under neoplasms.
    tumour = "Neoplasms" in above and "Cysts" not in above if above else _TUMOUR.search(plain)
    nodes = tuple(sorted(above, key=lambda node: (above[node], node)))
    return Place(nodes, min(by_mesh)[1] if by_mesh else next(by_word, -1), bool(tumour))


@cache
def _headings() -> dict[str, int]:
    return {heading: at for at, organ in enumerate(organs()) for heading in organ.headings}


@cache
def _words() -> list[re.Pattern[str]]:
    return [re.compile(rf"\b(?:{'|'.join(organ.words)})") for organ in organs()]
