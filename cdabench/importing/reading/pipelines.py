"""The tables of sequencing pipelines, of arrays and of R, each known by its own signature."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cdabench.importing.reading.cells import (
    CHROMOSOME,
    clean,
    is_identifier,
    names_circrnas,
    parse_base,
    parse_locus,
    parse_strand,
)
from cdabench.importing.reading.sheet import Sheet

_TOP = 50
_ATTRIBUTE = re.compile(r'(\w+) (?:"([^"]*)"|([^\s;]+))')
_CHROMOSOME = re.compile(rf"chr[\w.~]+|{CHROMOSOME}", re.IGNORECASE)
_CIRCLE_TYPES = {"circRNA", "ciRNA", "EIciRNA", "EI-circRNA"}
_PROBE = re.compile(r"ASCRP\d+", re.IGNORECASE)
LINEAR = "linear junction"
NO_CIRCLE = "no back-splice junction"
CONTROL = "control probe"


class _Signature(NamedTuple):
    """What a tool writes in one column of every row, and what it writes there of a circRNA."""

    every_row: str
    circular: str = ""
    has_strand: bool = True
    other_rows: str = LINEAR


_SIGNATURES = (
    # find_circ marks each junction in its category, and in its running name.
    _Signature(r"(\w+,)*(CIRCULAR|LINEAR)(,\w+)*", "CIRCULAR"),
    _Signature(r"\S*(circ|norm)_\d{6}", r"circ_\d{6}$"),
    # segemehl, and the parse step of CIRCexplorer2, write + as the strand of every row.
    _Signature(r"splits:\d+:\d+:\d+:[A-Z]:[A-Z]", ":C:", has_strand=False),
    _Signature(r"FUSIONJUNC_\d+/\d+", has_strand=False),
    # MapSplice gives the chromosomes of both ends.
    _Signature(r"chr\w+~chr\w+", r"^(\w+)~\1$", other_rows=NO_CIRCLE),
)


class Conventions(NamedTuple):
    """What a table's tool documents: the rows that are no circRNAs, and how it writes positions."""

    dropped: dict[int, str]
    has_strand: bool
    first_base: int


def conventions(sheet: Sheet, start: int, width: int) -> Conventions:
    """Return the conventions of a table whose data begin at row ``start``."""
    dropped: dict[int, str] = {}
    has_strand = True
    header = sheet.rows[start - 1] if start else []
    for at in range(width):
        sample = list(map(clean, sheet.column(at, start, _TOP)))
        for signature in _SIGNATURES:
            if _most(re.compile(signature.every_row).fullmatch, sample):
                has_strand = has_strand and signature.has_strand
                for row, cell in enumerate(map(clean, sheet.column(at, start)), start):
                    is_own = re.fullmatch(signature.every_row, cell)
                    if is_own and not re.search(signature.circular, cell):
                        dropped[row] = signature.other_rows
        if width > 1 and any(_PROBE.fullmatch(clean(x)) for x in sheet.column(at, start, 1000)):
            dropped |= dict.fromkeys(_control_probes(sheet, start, at), CONTROL)
    # These headings are those of CIRI, DCC and a restated GTF, which count from 1.
    counts_from_one = {"#junction_reads", "JunctionType", "feature"}.intersection(header)
    return Conventions(dropped, has_strand, 1 if counts_from_one else 0)


def _control_probes(sheet: Sheet, start: int, column: int) -> Iterator[int]:
    """Yield the rows of an Arraystar table that have another probe's id and name no circRNA."""
    for row, cell in enumerate(map(clean, sheet.column(column, start)), start):
        cells = sheet.rows[row]
        if cell and not _PROBE.match(cell) and not any(names_circrnas([x]) for x in cells):
            yield row


def with_header(sheet: Sheet) -> Sheet:
    """Restate BED, GTF and NCLscan's table with headings, and give R's row names an empty one."""
    top = next((at for at, row in enumerate(sheet.rows[:_TOP]) if not _is_title(row)), 0)
    rows = sheet.rows[top:]
    if _is_gtf(rows[0]):
        records = list(map(_from_gtf, rows))
        header = list(dict.fromkeys(key for record in records for key in record))
        return _headed(sheet, top, header, [[x.get(k, "") for k in header] for x in records])
    if _has_two_ends(rows[0]):
        header = ["chromosome", "start", "strand", "", "end", "", "host gene"]
        return _headed(sheet, top, header + [""] * (max(map(len, rows)) - 7), rows)
    if _is_bed(rows[:_TOP]):
        return _headed(sheet, top, _bed_header(sheet, top), rows)
    return with_row_names(sheet, _name_or_number_rows)


def _name_or_number_rows(cells: list[str]) -> bool:
    return len(cells) > 1 and (names_circrnas(cells) or "".join(cells).isdecimal())


def with_row_names(sheet: Sheet, are_names: Callable[[list[str]], bool]) -> Sheet:
    """Complete a header that is one cell short, as R writes it above the names of its rows."""
    for top, row in enumerate(sheet.rows[:_TOP]):
        below = sheet.rows[top + 1 : top + _TOP]
        if len(row) > 1 and below and all(len(x) == len(row) + 1 and x[-1] for x in below):
            names = [lower[0] for lower in below]
            is_header = not any(map(is_identifier, row))
            if is_header and len(set(names)) == len(names) and are_names(names):
                return replace(sheet, rows=[*sheet.rows[:top], ["", *row], *sheet.rows[top + 1 :]])
    return sheet


def fusions(sheet: Sheet, start: int) -> dict[int, str]:
    """Return the rows of NCLscan's table whose two ends cannot be joined in a circle."""
    if not any(map(_has_two_ends, sheet.rows[start : start + 1])):
        return {}
    dropped = {}
    for at, row in enumerate(sheet.rows[start:], start):
        if _has_two_ends(row):
            is_backwards = int(parse_base(row[1])) > int(parse_base(row[4]))
            same_strand = (row[0], row[2]) == (row[3], row[5])
            if not same_strand or is_backwards != (row[2] == "+"):
                dropped[at] = NO_CIRCLE
    return dropped


def _most(test: Callable[[str], object], cells: list[str]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def _is_title(row: list[str]) -> bool:
    return sum(map(bool, row)) < 3 or row[0] in ("track", "browser")


def _is_point(chromosome: str, base: str) -> bool:
    name = clean(chromosome)
    return bool(_CHROMOSOME.fullmatch(name) and not parse_locus(name) and parse_base(base))


def _is_gtf(row: list[str]) -> bool:
    return bool(
        len(row) > 8
        and _is_point(row[0], row[3])
        and parse_base(row[4])
        and row[6] in ("+", "-", ".")
        and (_ATTRIBUTE.match(row[8]) or re.match(r"\w+=", row[8]))
    )


def _has_two_ends(row: list[str]) -> bool:
    """NCLscan gives the chromosome, base and strand of the donor, and then of the acceptor."""
    return len(row) > 5 and all(
        _is_point(row[at], row[at + 1]) and row[at + 2] in ("+", "-") for at in (0, 3)
    )


def _is_bed(rows: list[list[str]]) -> bool:
    """Most rows must be positions, and the first no header. Small numbers may be a matrix."""
    spans = [row[1:3] for row in rows if len(row) > 2 and _is_point(row[0], row[1])]
    far = sum(start != end and int(parse_base(end) or 0) > 999 for start, end in spans)
    return 2 * far > len(rows) and any(map(parse_base, rows[0][1:3]))


def _headed(sheet: Sheet, top: int, header: list[str], rows: list[list[str]]) -> Sheet:
    return replace(sheet, rows=[header, *rows], numbers=[0, *sheet.numbers[top:]])


def _from_gtf(row: list[str]) -> dict[str, str]:
    chromosome, _, feature, start, end, score, strand, _, rest = (row + [""] * 9)[:9]
    found = {key: quoted or bare for key, quoted, bare in _ATTRIBUTE.findall(rest)}
    gene = found.pop("gene_name", "") or found.get("gene_id", "")
    place = {"chromosome": chromosome, "start": start, "end": end, "strand": strand}
    return place | {"host gene": gene, "feature": feature, "score": score} | found


def _bed_header(sheet: Sheet, top: int) -> list[str]:
    """Only the first three columns are fixed. A name there is the pipeline's own, or a count."""
    header = ["chromosome", "start", "end", *[""] * (max(map(len, sheet.rows)) - 3)]
    for at in range(3, len(header)):
        values = {cell.strip() for cell in sheet.column(at, top, _TOP)}
        signs = {cell for cell in values if parse_strand(cell) and not cell[-1].isdecimal()}
        if signs and values <= {*signs, ".", "*", ""} and "strand" not in header:
            header[at] = "strand"
        elif values <= _CIRCLE_TYPES and at + 1 < len(header):
            header[at + 1] = "host gene"  # CIRCexplorer2 and nf-core give it after the type.
    return header
