"""The tables of sequencing pipelines and of R, given the header that they lack."""

import re
from dataclasses import replace

from cdabench.importing.reading.cells import CHROMOSOME, names_circrnas, parse_base
from cdabench.importing.reading.sheet import Sheet

_TOP = 50
_ATTRIBUTE = re.compile(r'(\w+) (?:"([^"]*)"|([^\s;]+))')


def with_header(sheet: Sheet) -> Sheet:
    """Restate BED and GTF as tables with headings, and give R's row names an empty one."""
    for top, row in enumerate(sheet.rows[:3]):
        if len(row) > 8 and _is_place(row[0], row[3], row[4]) and row[6] in "+-.":
            records = list(map(_from_gtf, sheet.rows[top:]))
            header = list(dict.fromkeys(key for record in records for key in record))
            return _headed(sheet, top, header, [[x.get(k, "") for k in header] for x in records])
        if (
            len(row) > 2
            and _is_place(*row[:3])
            and all(len(above) < 3 for above in sheet.rows[:top])
        ):
            return _headed(sheet, top, _bed_header(sheet, top), sheet.rows[top:])
    for top, row in enumerate(sheet.rows[:_TOP]):
        below = sheet.rows[top + 1 : top + _TOP]
        if (
            len(row) > 1
            and len(below) > 1
            and all(len(lower) == len(row) + 1 and lower[-1] for lower in below)
        ):
            names = [lower[0] for lower in below]
            if len(set(names)) == len(names) and (
                names_circrnas(names) or "".join(names).isdecimal()
            ):
                return replace(sheet, rows=[*sheet.rows[:top], ["", *row], *sheet.rows[top + 1 :]])
    return sheet


def _is_place(chromosome: str, start: str, end: str) -> bool:
    named = re.fullmatch(rf"chr\S+|{CHROMOSOME}", chromosome, re.IGNORECASE)
    start, end = parse_base(start), parse_base(end)
    return bool(named and start and end and 999 < int(end) > int(start))


def _headed(sheet: Sheet, top: int, header: list[str], rows: list[list[str]]) -> Sheet:
    return replace(sheet, rows=[header, *rows], numbers=[0, *sheet.numbers[top:]])


def _from_gtf(row: list[str]) -> dict[str, str]:
    chromosome, _, _, start, end, score, strand, _, rest = (row + [""] * 9)[:9]
    found = {key: quoted or bare for key, quoted, bare in _ATTRIBUTE.findall(rest)}
    gene = found.pop("gene_name", "") or found.get("gene_id", "")
    place = {"chromosome": chromosome, "start": start, "end": end, "strand": strand}
    return place | {"host gene": gene, "score": score} | found


def _bed_header(sheet: Sheet, top: int) -> list[str]:
    """Only the first three columns are fixed. A name there is the pipeline's own, or a count."""
    header = ["chromosome", "start", "end", *[""] * (max(map(len, sheet.rows)) - 3)]
    for at in range(3, len(header)):
        values = set(sheet.column(at, top, _TOP))
        if values <= {"+", "-", "."} and values != {"."} and "strand" not in header:
            header[at] = "strand"
        elif values <= {"circRNA", "ciRNA", "EIciRNA", "EI-circRNA"} and at + 1 < len(header):
            header[at + 1] = "host gene"  # CIRCexplorer2 and nf-core give it after the type.
    return header
