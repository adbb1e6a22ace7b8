"""A ranked list as a table, CSV, JSON or a workbook."""

import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from cdabench.errors import InputError
from cdabench.files import PathLike, write_whole
from cdabench.text import cell, csv_table, paragraph, plain_table
from cdabench.validation import resolve_name
from cdabench.workflows.predict.result import (
    NEAREST_IN_TABLE,
    Candidate,
    ListEntry,
    Prediction,
    Share,
)

FORMATS = ("table", "csv", "xlsx", "json")
XLSX_ROWS = 1_048_576
_WIDEST_COLUMN_PIXELS = 500
_MOST_NAMED, _CELLS_SHOWN, _CELL_WIDTH = 100, 8, 30


def choose_format(form: str | None, output: PathLike | None) -> str:
    """Return ``form``, else the format that the file's name ends in, else ``table``."""
    suffix = Path(output or "").suffix.removeprefix(".").casefold()
    implied = suffix if suffix in FORMATS else None
    form = resolve_name(form or implied or "table", FORMATS, "format")
    if implied not in (None, form):
        raise InputError(f"The {form} format contradicts the name {output}.")
    if form == "xlsx" and output is None:
        raise InputError("The xlsx format needs a file: give --output.")
    return form


def render_prediction(prediction: Prediction, form: str = "table") -> str:
    """Return the list as text. Only ``table`` includes the summary."""
    form = choose_format(form, None)
    if form == "table":
        return "\n\n".join([*_tables(prediction.candidates), render_summary(prediction)]) + "\n"
    rows = prediction.rows()
    if form == "csv":
        return csv_table(list(rows[0]), (list(row.values()) for row in rows))
    return json.dumps(rows, indent=2) + "\n"


def render_summary(prediction: Prediction) -> str:
    """Return the known links and unresolved names of a list, the confirmed shares and the notes."""
    known = [
        f"{link.entry.input} - {link.disease}"
        + (f", PMID {link.pmid}" if link.pmid else "")
        + _own_cells(link.entry, " ({})")
        for link in prediction.known
    ]
    blocks = []
    if known:
        title = (
            f"{len(known)} link(s) of your list are known. They are not ranked, and can serve as "
            "positive controls:"
        )
        blocks.append("\n".join([paragraph(title), *map(_indented, _first(known))]))
    if unresolved := prediction.unresolved:
        blocks.append(
            paragraph(
                f"{len(unresolved)} name(s) were not resolved to a known circRNA or a position, so "
                f"at most a host gene speaks for them: {', '.join(_first(unresolved))}."
            )
        )
    if prediction.shares:
        header = ["ranking", "confirmed", "share", "outside the family"]
        rows = [
            [name, f"{confirmed:.1f} of {top}", f"{share:.1%}", f"{outside:.1f}"]
            for name, top, confirmed, share, outside in prediction.shares
        ]
        blocks.append(plain_table(header, rows))
    return "\n\n".join([*blocks, *map(paragraph, prediction.notes)])


def write_prediction(prediction: Prediction, output: PathLike, form: str | None = None) -> Path:
    """Write the list to a file, by default in the format that its name ends in."""
    path, form = Path(output), choose_format(form, output)
    is_text = form != "xlsx"
    content = render_prediction(prediction, form).encode() if is_text else _workbook(prediction)
    write_whole(path, content)
    return path


def _tables(candidates: Sequence[Candidate]) -> list[str]:
    """The long texts go below the table, which would otherwise not fit a terminal."""
    verdicts = {True: "yes", False: "no", None: "unknown"}
    rows = []
    details: list[str] = []
    for candidate in candidates:
        rank, name = f"{candidate.rank}{'=' if candidate.tied > 1 else ''}", candidate.circrna
        lines = [f"reported by {report}" for report in candidate.reports]
        lines += candidate.reasons or [
            f"near {link}" for link in candidate.nearest[:NEAREST_IN_TABLE]
        ]
        if entry := candidate.entry:
            name, names = (
                entry.input,
                dict.fromkeys([candidate.circrna, candidate.circbase, entry.position]),
            )
            resolved = ", ".join(x for x in names if x and x != name)
            lines[:0] = filter(
                None, [resolved and f"is {resolved}", _own_cells(entry, "yours: {}")]
            )
        score, verdict = f"{candidate.score:.4g}", verdicts[candidate.confirmed]
        rows.append(
            [
                rank,
                name,
                candidate.host_gene,
                candidate.disease,
                score,
                candidate.known_links,
                verdict,
            ]
        )
        if lines:
            details += [cell(f"{rank} {name} - {candidate.disease}"), *map(_indented, lines)]
    header = ["rank", "circRNA", "host gene", "disease", "score", "links", "confirmed"]
    table = plain_table(header, rows)
    return [table, "\n".join(details)] if details else [table]


def _indented(line: str) -> str:
    return f"    {cell(line)}"


def _own_cells(entry: ListEntry, frame: str) -> str:
    """Show the first of the user's cells; the other formats have them all."""
    filled = [(heading, str(value)) for heading, value in entry.cells if value is not None]
    short = [f"{heading} {value}" for heading, value in filled if len(value) <= _CELL_WIDTH]
    shown = short[:_CELLS_SHOWN]
    if len(shown) < len(filled):
        shown.append("...")
    return frame.format(", ".join(shown)) if filled else ""


def _first(names: Sequence[str]) -> list[str]:
    shown = list(names[:_MOST_NAMED])
    if more := len(names) - len(shown):
        shown.append(f"and {more} more, which --format xlsx lists")
    return shown


def _workbook(prediction: Prediction) -> bytes:
    from xlsxwriter import Workbook

    rows = prediction.rows()
    if len(rows) >= XLSX_ROWS:
        raise InputError(f"A worksheet cannot hold {len(rows)} rows. Lower --top, or write csv.")
    sheets: dict[str, tuple[Iterable[str], Iterable[Iterable[Any]]]] = {
        "candidates": (rows[0], (row.values() for row in rows)),
        "shares": (Share._fields, prediction.shares),
        "notes": (["note"], ([note] for note in prediction.notes)),
    }
    if known := prediction.known_rows():
        sheets["known"] = known[0], (row.values() for row in known)
    if prediction.unresolved:
        sheets["unresolved"] = ["input"], ([name] for name in prediction.unresolved)
    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, (header, lines) in sheets.items():
            sheet = book.add_worksheet(name)
            # The default would turn some names into formulas or hyperlinks.
            sheet.add_write_handler(str, type(sheet).write_string)
            sheet.write_row(0, 0, header, bold)
            for number, line in enumerate(lines, 1):
                sheet.write_row(number, 0, line)
            sheet.freeze_panes(1, 0)
            sheet.autofit(_WIDEST_COLUMN_PIXELS)
    return out.getvalue()
