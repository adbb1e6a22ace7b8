"""Parsing one cell: text, a number, a PMID, a year or genomic coordinates."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from cdabench.rna import kinds

TOTALS = ("total", "totals", "sum", "grand total")
_MISSING = frozenset(
    {"", "/", "?", ".", "n/a", "#n/a", "na", "nan", "none", "null", "unknown", "\\n"}
)
_PLAIN = (
    dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")
    | dict.fromkeys([0x2018, 0x2019], "'")
    | dict.fromkeys([0xAD, 0x200B, 0x200C, 0x200D, 0x200E, 0x200F, 0x2060, 0xFEFF], "")
)
_STRANDS = dict.fromkeys(["+", "++", "1", "plus"], "+") | dict.fromkeys(
    ["-", "--", "\u2212", "\u2013", "-1", "minus"], "-"
)
_HTML_TAG = re.compile(r"</?(?:a|b|i|em|strong|span|su[bp])\b[^<>]*>", re.IGNORECASE)
_LABELLED_PMID = re.compile(r"(?:pmid|pubmed)\W{0,3}(\d{1,8})(?!\d)", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,2}(?:[,.' ]\d{3}){1,2}")
_DECIMAL = re.compile(r"\d{1,8}[.,]0+|\d[.,]\d{6,}e\+?0?[67]", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"circ.*\d{4}|^ascrp\d+$|^hsa-\S+_\d{4}$|[:_]\d{3,}[-|_:]\d{4}", re.IGNORECASE
)
_COMMON_NAME = re.compile(r"^[Cc]irc[-_]?(?!RNAs?(?![-_]?\d)|ID|[Bb]ase)[A-Z0-9]\w")


@lru_cache(maxsize=1 << 16)
def clean(cell: str) -> str:
    """Undo stray spaces, typographic characters, HTML and quotes. A missing value is empty."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_PLAIN)
    if "<" in cell:
        cell = _HTML_TAG.sub("", cell)
    text = " ".join(cell.replace("\x1a", "").split())
    if text.startswith('="'):
        text = text[1:]
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1].strip()
    return "" if text.casefold().strip("-:,;") in _MISSING else text


@lru_cache(maxsize=1 << 16)
def parse_pmid(text: str) -> int:
    """Return the earliest PubMed id in a clean cell, or 0 if it has none."""
    if _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    if _DECIMAL.fullmatch(text):
        return round(float(text.replace(",", ".")))
    if labelled := _LABELLED_PMID.findall(text):
        return min(map(int, labelled))
    # The digits of a DOI, a PMC id or a rounded 2.9E+07 name some other paper.
    if re.search(r"\d\.\d|pmc|\de\+", text, re.IGNORECASE):
        return 0
    # Beside a long number or any word, a short one is a year, a volume or a page.
    found = re.findall(r"(?<!\d)\d{7,8}(?!\d)", text)
    if not found and re.fullmatch(r"[\d\s,;/|]*", text):
        found = re.findall(r"(?<!\d)\d{1,8}(?!\d)", text)
    return min(map(int, found), default=0)


@lru_cache(maxsize=1 << 12)
def parse_year(text: str) -> int:
    """Return the four-digit year in a clean cell, which may be a date, or 0 if it has none."""
    if _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    match = re.search(r"(?<!\d)((?:19|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)", text)
    return int(match[1]) if match else 0


@lru_cache(maxsize=1 << 10)
def is_human(species: str) -> bool:
    """Whether a clean species cell names humans, alone or among others."""
    pattern = r"(?<![\w-])(?<!non )(humans?|homo|hsa|9606|patients?)\b|sapiens|人"
    return bool(re.search(pattern, species.casefold()))


@lru_cache(maxsize=1 << 12)
def parse_number(cell: str) -> float | None:
    """Read a number with a decimal point or comma, or TRUE or FALSE."""
    text = clean(cell).casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text).replace(",", "."))
    except ValueError:
        return None


def parse_base(cell: str) -> str:
    """Return a position on a chromosome in digits, also from R's 1e+05, or else nothing."""
    if re.fullmatch(r"\d{1,3}(?:[,.' ]\d{3})+", text := clean(cell)):
        return re.sub(r"\D", "", text)
    # A spreadsheet's 3.33E+07 has lost digits.
    rounded = re.fullmatch(r"\d[.,]\d{1,5}E\+0[6-9]", text)
    return str(int(parse_number(text) or 0)) if is_index(text) and not rounded else ""


def parse_strand(cell: str) -> str:
    """Return + or -, also from Ensembl's 1 and -1 and from words, or else nothing."""
    return _STRANDS.get(cell.strip().strip("'").casefold(), "")


def is_identifier(cell: str) -> bool:
    """Whether a cell holds a circRNA's id or position, and so cannot be a heading."""
    return bool(_IDENTIFIER.search(clean(cell)))


def names_circrnas(cells: list[str]) -> bool:
    """Whether most of the filled cells look like the names of circRNAs."""
    filled = list(filter(None, map(clean, cells)))
    return 2 * sum(bool(is_identifier(name) or _COMMON_NAME.search(name)) for name in filled) > len(
        filled
    )


def names_rna(name: str) -> bool:
    """Whether a name looks like that of an RNA of any kind, and not like that of a disease."""
    return "circ" in name.casefold() or any(kind.is_name(name) for kind in kinds().values())


def is_index(cell: str) -> bool:
    """Whether a cell holds a whole number from 0 on, also as NumPy writes it."""
    number = parse_number(cell)
    return number is not None and number >= 0 and number.is_integer()


type Genome = Literal["hg19", "hg38"]
GENOMES: tuple[Genome, ...] = ("hg19", "hg38")
CHROMOSOME = r"(?:\d{1,2}|[XYM]|MT|Un_?[a-z]+\d+(?:v\d)?)"
_NUMBER = r"(\d{1,3}(?:,\d{3})+|\d+)"
_LOCUS = re.compile(
    rf"(?:^|chr)({CHROMOSOME})[:_] ?{_NUMBER} ?(?:[-|_:]|\.\.) ?{_NUMBER}[:_|/ (]*([+-]?)[.)]*$",
    re.IGNORECASE,
)
_INNER_LOCUS = re.compile(
    rf"(?:^|chr)({CHROMOSOME})[:_|] ?(?:([+-]):)?{_NUMBER} ?(?:[-|_:]|\.\.) ?{_NUMBER}(?![\da-z])"
    r"(?:[:_|/ (]*([+-])(?![\da-z]))?",
    re.IGNORECASE,
)


class Locus(NamedTuple):
    """A back-splice junction. ``strand`` is empty where it is unknown."""

    chromosome: str
    start: int
    end: int
    strand: str = ""

    def __str__(self) -> str:
        place = f"chr{self.chromosome}:{self.start}-{self.end}"
        return f"{place}:{self.strand}" if self.strand else place


def parse_locus(text: str) -> Locus | None:
    """Read ``chr11:33307959|33309057``, ``11_33286412_33287511_+`` and the like."""
    if not (found := _LOCUS.search(text)):
        return None
    start, end = sorted(int(number.replace(",", "")) for number in found.group(2, 3))
    return Locus(found[1].upper().replace("MT", "M"), start, end, found[4])


def find_locus(text: str) -> Locus | None:
    """Read the one position in an id that goes on, as with a gene or with exons."""
    found = _INNER_LOCUS.findall(text)
    if len(found) != 1:
        return None
    chromosome, before, *numbers, after = found[0]
    start, end = sorted(int(number.replace(",", "")) for number in numbers)
    return Locus(chromosome.upper().replace("MT", "M"), start, end, before or after)
