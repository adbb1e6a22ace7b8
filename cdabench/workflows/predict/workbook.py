"""A ranked list as an Excel workbook. The user's text stays text, and only our cells are links."""

import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from cdabench.errors import InputError
from cdabench.workflows.predict.result import Candidate, Known, Prediction, Row, Share

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

# Excel's limits: the rows and links of a sheet, and the UTF-16 units of a cell.
XLSX_ROWS, XLSX_LINKS, XLSX_CELL = 1_048_576, 65_530, 32_767
_CUT = " [cut: too long for a cell]"
_WIDEST_COLUMN_PIXELS = 350
_POSITION = re.compile(r"(hg19|hg38) (chr\w+):(\d+)-(\d+)(?::[+-])?")
_AFTER_KEY_COLUMNS = (
    *("host_gene", "disease", "score", "is_significant", "direction_conflict", "reasons"),
    *("may_be", "pmid", "circbase", "position", "pmids", "other_junctions"),
)


def workbook(prediction: Prediction) -> bytes:
    """Return a workbook with sheets for the list, the controls, the shares and the notes."""
    from xlsxwriter import Workbook

    rows = prediction.rows()
    if len(rows) >= XLSX_ROWS:
        raise InputError(f"A worksheet cannot hold {len(rows)} rows. Lower --top, or write csv.")
    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        writer = _Writer(book)
        writer.pairs("candidates", rows, prediction.candidates, prediction.key_columns)
        if prediction.known:
            writer.pairs("known", prediction.known_rows(), prediction.known, prediction.key_columns)
        if prediction.unresolved:
            writer.sheet("unresolved", ["input"], [{"input": x} for x in prediction.unresolved])
        writer.sheet("shares", Share._fields, [share._asdict() for share in prediction.shares])
        writer.notes(prediction.notes)
    return out.getvalue()


def addresses(pair: Candidate | Known) -> dict[str, str]:
    """Return a pair's pages at circBase, the UCSC Genome Browser and PubMed, by their columns."""
    found = {}
    if re.fullmatch(r"hsa_circ_\d{7}", pair.circbase):
        found["circbase"] = f"http://www.circbase.org/cgi-bin/singlerecord.cgi?id={pair.circbase}"
    if pair.entry and (place := _POSITION.fullmatch(pair.entry.position)):
        genome, chromosome, start, end = place.groups()
        # The browser counts from 1.
        query = f"db={genome}&position={chromosome}:{int(start) + 1}-{end}"
        found["position"] = f"https://genome.ucsc.edu/cgi-bin/hgTracks?{query}"
    column, pmids = ("pmid", [pair.pmid]) if isinstance(pair, Known) else ("pmids", pair.pmids)
    if any(pmids):
        page = f"{pmids[0]}/" if len(pmids) == 1 else f"?term={'+OR+'.join(map(str, pmids))}"
        found[column] = f"https://pubmed.ncbi.nlm.nih.gov/{page}"
    return found


class _Writer:
    """Writes sheets, and keeps a note of whatever a workbook could not hold."""

    def __init__(self, book: Any) -> None:
        self._book = book
        self._bold = book.add_format({"bold": True})
        self._cut: Counter[tuple[str, str]] = Counter()
        self._unlinked: set[str] = set()

    def pairs(
        self,
        name: str,
        rows: Sequence[Row],
        pairs: Sequence[Candidate | Known],
        key_columns: Sequence[int],
    ) -> None:
        """Put the user's key columns next to the names, which stay in view."""
        columns, entry = list(rows[0]), pairs[0].entry
        ours = columns[: len(columns) - len(entry.cells)] if entry else columns
        frozen = [column for column in ("rank", "circrna") if column in ours]
        first = [*frozen, *(columns[len(ours) + at] for at in key_columns)]
        filled = [x for x in ours if any(row[x] not in (None, "") for row in rows)]
        first += [column for column in _AFTER_KEY_COLUMNS if column in filled]
        header = list(dict.fromkeys([*first, *columns]))
        self.sheet(name, header, rows, list(map(addresses, pairs)), len(frozen))

    def sheet(
        self,
        name: str,
        header: Sequence[str],
        rows: Sequence[Mapping[str, Any]],
        links: Sequence[Mapping[str, str]] = (),
        frozen: int = 0,
    ) -> None:
        """Write rows below a frozen header with filters. ``links`` has each row's addresses."""
        sheet = self._book.add_worksheet(name)
        for at, heading in enumerate(header):
            _write_text(sheet, 0, at, _fitted(heading), self._bold)
        linked = 0
        for number, row in enumerate(rows, 1):
            own = links[number - 1] if links else {}
            if linked + len(own) > XLSX_LINKS:
                self._unlinked.add(name)
                own = {}
            linked += len(own)
            for at, heading in enumerate(header):
                value, style = row[heading], None
                if heading in own:
                    style = self._book.get_default_url_format()
                    sheet.write_url(number, at, own[heading], style, str(value))
                if not isinstance(value, str):
                    sheet.write(number, at, value, style)
                elif value:
                    if (text := _fitted(value)) != value:
                        self._cut[name, heading] += 1
                    _write_text(sheet, number, at, text, style)
        sheet.freeze_panes(1, frozen)
        sheet.autofilter(0, 0, len(rows), len(header) - 1)
        sheet.autofit(_WIDEST_COLUMN_PIXELS)

    def notes(self, notes: Sequence[str]) -> None:
        """Write the notes, with those on what the other sheets lack."""
        cuts = [
            f"{count} cell(s) of {heading} on the sheet {name} were cut, as a cell holds at most "
            f"{XLSX_CELL:,} characters. The csv and json formats have them whole."
            for (name, heading), count in self._cut.items()
        ]
        unlinked = [
            f"The last rows of the sheet {name} have no links, as a sheet holds {XLSX_LINKS:,}."
            for name in sorted(self._unlinked)
        ]
        self.sheet("notes", ["note"], [{"note": note} for note in (*notes, *cuts, *unlinked)])
        wrapped = self._book.add_format({"text_wrap": True})
        self._book.get_worksheet_by_name("notes").set_column(0, 0, 120, wrapped)


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * XLSX_CELL:
        return text
    return units[: 2 * (XLSX_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT


def _write_text(sheet: Worksheet, row: int, column: int, text: str, style: Any) -> None:
    """XlsxWriter's ``write`` would turn some texts into formulas or links."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # Even write_string copies such a text into the file as XML. In pieces, it is escaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)
