"""A text file or a workbook as rows of text."""

import csv
import gzip
import io
import logging
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from cdabench.errors import DataError
from cdabench.importing.limits import LIMITS, check_limit
from cdabench.importing.reading.binary import format_of
from cdabench.importing.reading.cells import clean, is_index, parse_number
from cdabench.importing.reading.options import ReadOptions
from cdabench.validation import resolve_name

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

logger = logging.getLogger(__name__)
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_SAMPLE_LINES = 200
_SAMPLE_BYTES = 2**20
_LAST_CELL = re.compile(r'<dimension ref="\w+:([A-Z]+)(\d+)"')
# A code fence, Excel's hint at the separator, or a comment that is not a header.
_NOT_DATA = re.compile(r"^(```\w*|sep=.|#[# ][^\t,;\r\n]*)(?=\r|$)", re.MULTILINE)
# Names with a comma or a bar in them, which must not count as separators.
_ONE_NAME = re.compile(
    r"\(\w{1,5}(?:,[A-Z]{0,2}\d{0,3}[A-Z]?)+\)"
    r"|(?:chr\w+|\b\d{1,2}|\b[XY]):\d+(?:[-|]\d+\|[+-](?![\d.|])|\|\d+)"
    r"|chr\w+:\d{1,3}(?:,\d{3})+-\d{1,3}(?:,\d{3})+"
)
# A line as R's write.table writes it: quoted text and bare numbers, with spaces between.
_QUOTED_LINE = re.compile(r'"[^"]*"(?: (?:"[^"]*"|[^\s",;]+))+\s*')
_GZIP = b"\x1f\x8b"
_MASK, _UNMASK = str.maketrans(",|", "\ue000\ue001"), str.maketrans("\ue000\ue001", ",|")


@dataclass(frozen=True)
class Sheet:
    """The rows that hold anything, and the number that each has in the file."""

    file: str
    sheet: str
    rows: list[list[str]]
    numbers: list[int]

    @property
    def name(self) -> str:
        """The file and sheet, for messages."""
        return f"{self.file} (sheet {self.sheet})" if self.sheet else self.file

    def column(self, index: int, start: int = 0, count: int | None = None) -> list[str]:
        """Return a column's cells, from row ``start`` on."""
        rows = self.rows[start : None if count is None else start + count]
        return [row[index] if index < len(row) else "" for row in rows]

    def place(self, index: int) -> str:
        """Say where a row is, for messages."""
        return f"{self.name}, {'row' if self.sheet else 'line'} {self.numbers[index]}"


def read_sheets(
    path: Path, options: ReadOptions, *, one_column: bool = False, spaces: bool = False
) -> list[Sheet]:
    """Return the sheets that hold anything. The content decides the format, not the suffix.

    In text that should have ``one_column``, a comma parts cells only beside a number. With
    ``spaces``, text without quotation marks may be separated by spaces, as no disease is in it.
    """
    kind = format_of(path)
    if kind not in ("text", "workbook"):
        raise DataError(f"{path.name} is a file of {kind}. Here it must be text or a workbook.")
    if options.variable:
        raise DataError(f"--variable has no effect on {path.name}, which holds no arrays.")
    check_limit("bytes", path.stat().st_size, path.name)
    data = path.read_bytes()
    if kind == "workbook":
        if options.encoding:
            raise DataError(f"--encoding has no effect on {path.name}, which is a workbook.")
        grids = _sheets(data, path.name, options.sheet)
    elif options.sheet:
        raise DataError(f"--sheet has no effect on {path.name}, which is not a workbook.")
    else:
        text = _decode(_unpacked(data, path.name), path.name, options.encoding)
        grids = [_split(text, path.name, one_column, spaces)]
    if not (grids := [grid for grid in grids if grid.rows]):
        raise DataError(f"{path.name} is empty.")
    return grids


def only_one(grids: list[Sheet], what: str = "links") -> None:
    """Refuse a workbook in which several sheets could be the one that is meant."""
    if len(grids) > 1:
        sheets = ", ".join(grid.sheet for grid in grids)
        raise DataError(
            f"Several sheets of {grids[0].file} could hold {what}: {sheets}. Give --sheet."
        )


def _unpacked(data: bytes, name: str) -> bytes:
    if not data.startswith(_GZIP):
        return data
    try:
        with gzip.open(io.BytesIO(data)) as stream:
            data = stream.read(LIMITS["bytes"] + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"{name} is a damaged gzip file ({error}). Copy it again.") from None
    check_limit("bytes", len(data), f"{name}, partly unpacked,")
    return data


def _sheets(data: bytes, name: str, wanted: str | None) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    grids = []
    try:
        if data.startswith(b"PK"):
            _check_archive(zipfile.ZipFile(io.BytesIO(data)), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = book.sheet_names
        for title in [resolve_name(wanted, titles, "sheet")] if wanted else titles:
            sheet = book.get_sheet_by_name(title, load_merged_cells=not name.endswith(".ods"))
            check_limit("cells", sheet.total_height * sheet.total_width, name)
            rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            numbers = [number for number, row in enumerate(rows, 1) if "".join(row).strip()]
            grids.append(Sheet(name, title, [rows[number - 1] for number in numbers], numbers))
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(
            f"{name} cannot be opened as a workbook ({error}). If it is an archive, unpack it; "
            "otherwise save it again as xlsx or csv, without a password."
        ) from None
    return grids


def _check_archive(archive: zipfile.ZipFile, name: str) -> None:
    """One stray cell far below a table makes the reader allocate every cell up to it."""
    check_limit(
        "bytes", sum(member.file_size for member in archive.infolist()), f"{name}, unpacked,"
    )
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            with archive.open(member) as stream:
                corner = _LAST_CELL.search(stream.read(4096).decode("latin-1"))
            if corner:
                width = sum((ord(c) - 64) * 26**n for n, c in enumerate(reversed(corner[1])))
                place = f"{name}, which reaches cell {corner[1]}{corner[2]},"
                check_limit("cells", width * int(corner[2]), place)


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _best_match(data: bytes) -> CharsetMatch | None:
    from charset_normalizer import from_bytes

    # The library judges by prose, so a table of identifiers needs a lax threshold, and its
    # ranking can put a garbled reading above valid UTF-8.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    return min(matches, key=lambda match: match.encoding != "utf_8", default=None)


def _decode(data: bytes, name: str, encoding: str | None) -> str:
    try:
        found = data.decode(encoding) if encoding else _best_match(data)
    except (LookupError, UnicodeError) as error:
        raise DataError(f"{name} cannot be read with --encoding {encoding}: {error}.") from None
    if found is None or "\0" in (text := str(found)):
        raise DataError(
            f"{name} is neither a workbook nor text in UTF-8, UTF-16, Windows-1252 or GB18030. "
            "If it is compressed, unpack it; if it is text, give --encoding."
        )
    if not isinstance(found, str) and not found.encoding.startswith("utf"):
        logger.warning(
            "%s was read as %s. If that is wrong, give --encoding.", name, found.encoding
        )
    return text.removeprefix("\ufeff")


def _split(text: str, name: str, one_column: bool, spaces: bool) -> Sheet:
    check_limit("rows", max(text.count("\n"), text.count("\r")), name)
    text, masked = _ONE_NAME.subn(lambda found: found[0].translate(_MASK), _NOT_DATA.sub("", text))
    lines = io.StringIO(text, newline=None)
    delimiter = _delimiter(lines, spaces)
    if one_column and not _parts_names(text, delimiter):
        delimiter = "\t"
    check_limit("cells", text.count(delimiter), name)
    lines.seek(0)
    sheet = Sheet(name, "", [], [])
    for number, row in _rows(lines, delimiter, name):
        sheet.rows.append([cell.translate(_UNMASK) for cell in row] if masked else row)
        sheet.numbers.append(number)
    return sheet


def _parts_names(text: str, delimiter: str) -> bool:
    """Whether names stand in one row, or beside numbers. Elsewhere a comma is part of a name."""
    lines = list(islice(filter(str.strip, io.StringIO(text, newline=None)), _SAMPLE_LINES))
    numbered = sum(any(map(is_index, line.split(delimiter))) for line in lines)
    return len(lines) == 1 or 2 * numbered >= len(lines)


def stream_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield the numbered rows of one table. Text is never held whole, so it may have any size."""
    with path.open("rb") as stream:
        start = stream.read(_SAMPLE_BYTES)
    if len(start) < _SAMPLE_BYTES or start.startswith(_GZIP) or format_of(path) != "text":
        sheet, *others = read_sheets(path, ReadOptions())
        if others:
            raise DataError(f"{path} has several sheets; keep only the one with the table.")
        yield from zip(sheet.numbers, sheet.rows, strict=True)
        return
    match = _best_match(start)
    with path.open(encoding=match.encoding if match else "utf-8", errors="replace") as lines:
        delimiter = _delimiter(lines)
        lines.seek(0)
        yield from _rows(lines, delimiter, str(path))


def _rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(LIMITS["bytes"])  # CIRI lists all reads of a junction in one field.
    source = map(str.strip, lines) if delimiter == " " else lines
    reader, number = csv.reader(source, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for row in reader:
            if reader.line_num > number and any(_swallowed(cell, row, delimiter) for cell in row):
                raise csv.Error("a quotation mark is never closed")
            if "".join(row).strip():
                yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{name}, line {number}: {error}.") from None


def _swallowed(cell: str, row: list[str], delimiter: str) -> bool:
    """Whether a quoted cell of several lines is really the rows after an open quotation mark."""
    inner = cell.splitlines()[1:]
    return len(inner) > 1 and all(line.count(delimiter) >= max(len(row) - 1, 1) for line in inner)


def _delimiter(text: Iterable[str], spaces: bool = False) -> str:
    """Choose the separator that gives most lines one width. ``csv.Sniffer`` trips on a title."""
    lines = list(islice(filter(str.strip, text), _SAMPLE_LINES))
    if 2 * sum(bool(_QUOTED_LINE.fullmatch(line)) for line in lines) > len(lines):
        return " "

    def agreement(delimiter: str) -> int:
        widths = Counter(len(_cells(line, delimiter)) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    # Commas come last, as they are also decimal marks and parts of disease names.
    counts = {delimiter: agreement(delimiter) for delimiter in "\t;|,"}
    best = max(counts, key=counts.__getitem__)
    if spaces and 2 * agreement(" ") >= len(lines) and _is_spaced(lines, best):
        return " "
    if 2 * counts[best] > len(lines):
        return best
    last = lines[-1].split() if lines else []
    numeric = len(last) > 1 and all(parse_number(clean(word)) is not None for word in last)
    ragged = (mark for mark in "\t;," if 2 * sum(mark in line for line in lines) > len(lines))
    return next(ragged, " " if numeric else "\t")


def _cells(line: str, delimiter: str) -> list[str]:
    text = line[:100_000].strip() if delimiter == " " else line[:100_000]
    return next(csv.reader([text], delimiter=delimiter, skipinitialspace=delimiter == " "))


def _is_spaced(lines: list[str], rival: str) -> bool:
    """Whether spaces set more numbers apart than the ``rival`` separator does, in most lines."""

    def numbers(line: str, delimiter: str) -> int:
        return sum(parse_number(cell) is not None for cell in _cells(line, delimiter))

    def is_spaced(line: str) -> bool:
        first = line.split()[0]
        # "circRNA 100782" is one name.
        is_cut = re.search(r"[,;]|^(hsa.?)?circ(rna)?$", first, re.IGNORECASE)
        return "\t" not in line and not is_cut and numbers(line, " ") > numbers(line, rival)

    return 2 * sum(map(is_spaced, lines)) >= len(lines) > 0
