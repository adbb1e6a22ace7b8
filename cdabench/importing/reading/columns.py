"""Finding the header of a list of pairs, and the column that plays each role."""

import re
from dataclasses import dataclass, replace

from cdabench.errors import DataError
from cdabench.importing.reading.cells import (
    clean,
    find_locus,
    is_identifier,
    is_index,
    names_circrnas,
    names_rna,
    parse_base,
    parse_number,
)
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.reading.sheet import Sheet
from cdabench.rna import DEFAULT_KIND, kinds
from cdabench.validation import flag

HEADER_ROWS = 50
PAIR = ("circrna", "disease")
NAMES = ("circrna",)
COORDINATES = ("chromosome", "start", "end")
_OPTIONAL = ("label", "position", "strand", *COORDINATES)
_CIRCRNA = "(?:circrna|circularrna|circ|ncrna|rna)s?"
_ANY_RNA = f"(?:{'|'.join(kind.words for kind in kinds().values() if kind.words)}|ncrna|rna)s?"
_DISEASE = "(?:disease|cancer|phenotype|disorder|condition|diagnosis|疾病)s?"
# Usual headings, in lower case and without punctuation. Earlier patterns are preferred.
_HEADINGS = {
    "circrna": [f"{_CIRCRNA}(names?|symbol|名称)", _CIRCRNA, f"({_CIRCRNA}|circbase)ids?"],
    "disease": [f"{_DISEASE}(names?|名称)", f"{_DISEASE}(type|term)?", "diseaseids?"],
    "alias": [
        f"({_CIRCRNA})?(alias(es)?|synonyms?)",
        f"({_CIRCRNA}|circbase)ids?",
        "probe(id|name)?",
    ],
    "pmid": ["pmids?|pubmed(ids?)?", "references?"],
    "year": ["(pub|publication)?year", "(pub|publication)?(date|time)"],
    "species": ["species|organism"],
    "host_gene": ["(host|parent|parental)gene(symbol|name)?s?", "gene(symbol|name)?s?", "geneids?"],
    "sequence": [f"({_CIRCRNA})?(sequence|seq)"],
    "label": ["label|association|associated|link|linked|class|y"],
    "position": ["(genomic|genome)?(region|position|location|locus|coordinates?)"],
    "chromosome": [f"({_CIRCRNA})?(chr|chrom|chromosome)|seqnames?"],
    # The second patterns are the headings of isoCirc and circRNAprofiler.
    "start": [f"({_CIRCRNA}|tx|chrom)?start", "startcoor0based|startupbse"],
    "end": [f"({_CIRCRNA}|tx|chrom)?(end|stop)", "endcoor|enddownbse"],
    "strand": [f"({_CIRCRNA})?strand", "genestrand"],
}


@dataclass(frozen=True)
class Layout:
    """``start`` is the first row of data. ``aliases`` are further columns of circRNA names."""

    start: int
    width: int
    columns: dict[str, int]
    aliases: tuple[int, ...] = ()


def find_layout(grid: Sheet, options: ReadOptions, needed: tuple[str, ...] = PAIR) -> Layout | None:
    """Return the layout, or ``None`` if no row near the top has the ``needed`` headings."""
    if options.no_header:
        return _by_number(grid, options, needed)
    if needed == NAMES and (layout := _by_numbered_coordinates(grid, options)):
        return layout
    # A title can look like a heading, so the header must be about as wide as the data.
    widths = sorted(sum(map(bool, row)) for row in grid.rows[: 2 * HEADER_ROWS])
    name_headings = _name_headings(grid, options, needed)
    for index, row in enumerate(grid.rows[:HEADER_ROWS]):
        if sum(map(bool, row)) < min(widths[len(widths) // 2], 2):
            continue
        found = _roles(row, options, name_headings)
        placed = {"circrna"} if "position" in found or found.keys() >= set(COORDINATES) else set()
        if (found.keys() | placed) >= set(needed) and not _is_data(grid, index, found):
            if needed == NAMES:
                return _list_layout(grid, index, found, options)
            return _layout(grid, index, found, options)
    if needed == PAIR:
        return None if options.columns else _bare_pairs(grid)
    if options.circrna_column and not options.circrna_column.isdecimal():
        return None
    if options.circrna_column:
        return _by_number(grid, options, needed)
    return (None if options.columns else _bare_names(grid)) or _by_content(grid, options)


def missing_columns(grid: Sheet, options: ReadOptions, needed: tuple[str, ...] = PAIR) -> DataError:
    """Explain why :func:`find_layout` found nothing."""
    top = grid.rows[:HEADER_ROWS]
    row = max(top, key=lambda row: (len(_roles(row, options)), sum(map(bool, row))))
    found = _roles(row, options)
    absent = [role for role in needed if role not in found] or list(needed)
    asked = "".join(f" {options.columns[role]!r}" for role in absent if role in options.columns)
    advice = (
        f"Name the column with {' and '.join(flag(f'{role}_column') for role in absent)}; if there "
        "is no header, add --no-header and give column numbers. A matrix has its names in the "
        "first row and column."
    )
    if needed == NAMES:
        advice = (
            "Name the column of names with --circrna-column, or those of the positions with "
            "--chromosome-column, --start-column, --end-column and --strand-column. If there is no "
            "header, add --no-header and give column numbers."
        )
        asked = ""
        if unknown := [given for role, given in options.columns.items() if role not in found]:
            return _no_column(grid, row, unknown[0])
    what = " or ".join(absent).replace("circrna", kinds()[options.rna or DEFAULT_KIND].label)
    return DataError(
        f"{grid.name} has no {what} column{asked}. Its header seems to be: {_show(row)}. {advice}"
    )


def is_heading(row: list[str]) -> bool:
    """Whether the first row of a list of names only says what the list holds."""
    words = f"({_ANY_RNA}|{_DISEASE})?(names?|ids?|index|number|no|list)?|[0xv]1?"
    return (
        all(re.fullmatch(words, _heading(cell)) for cell in row)
        and _heading("".join(row)) != "cancer"
    )


def _is_data(grid: Sheet, index: int, found: dict[str, list[int]]) -> bool:
    """A row of data can hold the word circRNA too, as its type. Then so do the rows below it."""
    at = found.get("circrna", [0])[0]
    own, *below = grid.column(at, index, HEADER_ROWS)
    return any(map(is_identifier, grid.rows[index])) or 2 * below.count(own) > max(len(below), 2)


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", clean(cell).casefold())


def _name_headings(grid: Sheet, options: ReadOptions, needed: tuple[str, ...]) -> list[str]:
    """Return the headings that the names of the RNAs may have, the preferred ones first.

    In a table of circRNAs, a column of miRNAs holds their targets.
    """
    usual = _HEADINGS["circrna"]
    kind = kinds()[options.rna or DEFAULT_KIND]
    if kind.name != DEFAULT_KIND:
        return [f"({kind.words or _ANY_RNA})s?(names?|symbol|ids?)?", *usual, "names?"]
    columns = range(max(map(len, grid.rows[:HEADER_ROWS])))
    if options.rna or needed != PAIR:
        return usual
    if any(names_circrnas(grid.column(at, 0, 2 * HEADER_ROWS)) for at in columns):
        return usual
    return [*usual, f"{_ANY_RNA}(names?|symbol|ids?)?", "names?"]


def _roles(
    row: list[str], options: ReadOptions, name_headings: list[str] = _HEADINGS["circrna"]
) -> dict[str, list[int]]:
    headings = [_heading(cell) for cell in row]
    found: dict[str, list[int]] = {}
    for role, given in options.columns.items():
        at = [index for index, heading in enumerate(headings) if heading == _heading(given)]
        if not at and given.isdecimal() and 0 < int(given) <= len(row):
            at = [int(given) - 1]
        if at:
            found[role] = at
    for role, patterns in (_HEADINGS | {"circrna": name_headings}).items():
        if getattr(options, f"{role}_column", None):
            continue
        taken = {index for indices in found.values() for index in indices}
        matches = [
            [
                i
                for i, heading in enumerate(headings)
                if i not in taken and re.fullmatch(pattern, heading)
            ]
            for pattern in patterns
        ]
        if any(matches):
            everything = [index for indices in reversed(matches) for index in indices]
            found[role] = everything if role == "alias" else next(filter(None, matches))
    return found


def _layout(grid: Sheet, index: int, found: dict[str, list[int]], options: ReadOptions) -> Layout:
    row = grid.rows[index]
    for role, given in options.columns.items():
        if role not in found:
            raise _no_column(grid, row, given)
    aliases = tuple(found.pop("alias", ()))
    for role, at in found.items():
        if len(at) > 1 and role not in _OPTIONAL:
            raise DataError(
                f"{grid.place(index)}: columns {at[0] + 1} and {at[1] + 1} could both be the "
                f"{role} column. Choose one by number with {flag(f'{role}_column')}."
            )
    return Layout(index + 1, len(row), _distinct({r: at[0] for r, at in found.items()}), aliases)


def _no_column(grid: Sheet, header: list[str], given: str) -> DataError:
    return DataError(f"{grid.name} has no column {given!r}. Its header is: {_show(header)}.")


def _list_layout(
    grid: Sheet, index: int, found: dict[str, list[int]], options: ReadOptions
) -> Layout:
    """Lay out a lab's list, which often has several columns of names, and none of diseases."""
    for role in ("disease", "label", "pmid", "year"):
        if role not in options.columns:
            found.pop(role, None)
    if "circrna" in found:
        found["alias"] = found["circrna"][1:] + found.get("alias", [])
        found["circrna"] = found["circrna"][:1]
    layout = _layout(grid, index, found, options)
    return layout if options.position_column else _with_positions(grid, layout)


def _by_numbered_coordinates(grid: Sheet, options: ReadOptions) -> Layout | None:
    """With column numbers, the data begin where those columns hold a start and an end."""
    given = [options.columns.get(role, "") for role in ("start", "end")]
    if not all(number.isdecimal() and int(number) for number in given):
        return None
    starts, ends = (grid.column(int(number) - 1, 0, HEADER_ROWS) for number in given)
    for index, pair in enumerate(zip(starts, ends, strict=True)):
        if all(map(parse_base, pair)):
            if index and len(header := grid.rows[index - 1]) >= len(grid.rows[index]):
                return _list_layout(grid, index - 1, _roles(header, options), options)
            return replace(_by_number(grid, options, NAMES), start=index)
    return None


def _with_positions(grid: Sheet, layout: Layout) -> Layout:
    """Add the column that holds positions, if the names are not public ids and no heading says."""
    named = [layout.columns.get("circrna", 0), *layout.aliases]
    samples = [grid.column(at, layout.start, HEADER_ROWS) for at in range(layout.width)]
    placed = [
        at
        for at, cells in enumerate(samples)
        if 2 * sum(bool(find_locus(clean(cell))) for cell in cells) > len(cells)
    ]
    has_ids = any(re.match("hsa|ascrp", cell, re.I) for at in named for cell in samples[at])
    is_settled = "start" in layout.columns or {*named, layout.columns.get("position")} & {*placed}
    if has_ids or is_settled or len(placed) != 1:
        return layout
    return replace(layout, columns=layout.columns | {"position": placed[0]})


def _by_number(grid: Sheet, options: ReadOptions, needed: tuple[str, ...]) -> Layout:
    width = max(map(len, grid.rows[:HEADER_ROWS]))
    if needed == NAMES and options.columns.keys() & {"position", *COORDINATES}:
        needed = ()
    columns = {}
    for role, given in ({r: str(n) for n, r in enumerate(needed, 1)} | options.columns).items():
        if not (given.isdecimal() and 0 < int(given) <= width):
            raise DataError(
                f"With --no-header, {flag(f'{role}_column')} must be a number from 1 to {width}, "
                f"not {given!r}."
            )
        columns[role] = int(given) - 1
    aliases = (columns.pop("alias"),) if "alias" in columns else ()
    return Layout(0, width, _distinct(columns), aliases)


def _distinct(columns: dict[str, int]) -> dict[str, int]:
    if columns.get("circrna", -1) == columns.get("disease"):
        raise DataError("The RNA column and the disease column are the same column.")
    return columns


def _bare_pairs(grid: Sheet) -> Layout | None:
    """Accept two columns without a header, if the first row is plainly a pair like the others."""
    if any(len(row) != 2 for row in grid.rows[:HEADER_ROWS]):
        return None
    if all(is_index(cell) for row in grid.rows for cell in row) and any(
        (parse_number(cell) or 0) > 1 for row in grid.rows for cell in row
    ):
        return Layout(0, 2, {"circrna": 0, "disease": 1})
    for circrna, disease in ((0, 1), (1, 0)):
        first, *others = ([clean(cell).casefold() for cell in row] for row in grid.rows)
        others = [row for row in others if len(row) == 2]
        named = 2 * sum(names_rna(row[circrna]) for row in others) > len(others)
        is_pair = re.search(r"circ.*\d{4}", first[circrna]) or any(
            row[disease] == first[disease] for row in others
        )
        if named and is_pair and re.search(r"[^\W\d]{2}", first[disease]):
            return Layout(0, 2, {"circrna": circrna, "disease": disease})
    return None


def _bare_names(grid: Sheet) -> Layout | None:
    """Accept one column. A heading such as "name" or "my circRNAs" is not a circRNA."""
    if any("".join(row[1:]).strip() for row in grid.rows):
        return None
    title = grid.numbers[1:2] > [grid.numbers[0] + 1] and " " in clean(grid.rows[0][0])
    first = grid.rows[title]
    if _roles(first, ReadOptions()).keys() - set(_OPTIONAL):
        return None
    heading = f"(my|candidate)?({_CIRCRNA}|name|id|candidate)s?(list|ofinterest)?"
    return Layout(title + bool(re.fullmatch(heading, _heading(first[0]))), 1, {"circrna": 0})


def _by_content(grid: Sheet, options: ReadOptions) -> Layout | None:
    """Find a list's names by their looks, as under the heading ID, or under none."""
    top = grid.rows[:HEADER_ROWS]
    start = next((i for i, row in enumerate(top) if any(_are_names([x]) for x in row)), None)
    if start is None:
        return None
    width = max(map(len, top[start:]))
    start = _first_of_data(grid, start, width)
    named = [at for at in range(width) if _are_names(grid.column(at, start, 2 * HEADER_ROWS))]
    named.sort(key=lambda at: "ASCRP" in "".join(grid.column(at, start, HEADER_ROWS)).upper())
    if not named:
        return None
    header = top[start - 1] if start else [""] * width
    found = _roles(header, options)
    if unknown := [given for role, given in options.columns.items() if role not in found]:
        raise _no_column(grid, header, unknown[0])
    columns = {
        role: at[0]
        for role, at in found.items()
        if role != "alias" and (at[0] not in named or role in options.columns)
    }
    aliases = {*named[1:], *(found["alias"] if "alias" in options.columns else ())}
    return Layout(start, width, columns | {"circrna": named[0]}, tuple(sorted(aliases)))


def _are_names(cells: list[str]) -> bool:
    placed = sum(bool(find_locus(clean(cell))) for cell in cells)
    return names_circrnas(cells) or 2 * placed > len(cells)


def _first_of_data(grid: Sheet, start: int, width: int) -> int:
    """A heading can look like a name, and a name like a heading. The numbers beside them tell."""
    for at in range(1, width):
        own, *below = map(clean, grid.column(at, start, HEADER_ROWS))
        if not below or any(parse_number(cell) is None for cell in below if cell):
            continue
        if own and any(below) and parse_number(own) is None:
            return start if any(map(is_identifier, grid.rows[start])) else start + 1
        if start and re.fullmatch(r"-?\d+[.,]\d+", clean(grid.column(at, start - 1, 1)[0])):
            return _first_of_data(grid, start - 1, width)
    return start


def _show(row: list[str]) -> str:
    shown = ", ".join(repr(cell[:30]) for cell in row[:12])
    return shown + (", ..." if len(row) > 12 else "")
