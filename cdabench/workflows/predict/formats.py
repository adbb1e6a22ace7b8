"""A ranked list as a table, CSV, JSON or a workbook."""

import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from cdabench.errors import InputError
from cdabench.files import PathLike, write_whole
from cdabench.lookup import resolve_name
from cdabench.text import cell, csv_table, paragraph, plain_table
from cdabench.workflows.predict.result import NEAREST_IN_TABLE, Candidate, Prediction, Share

FORMATS = ("table", "csv", "xlsx", "json")
XLSX_ROWS = 1_048_576
_WIDEST_COLUMN_PIXELS = 500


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
    """Return the list as text. Only ``table`` includes the shares and notes."""
    form, rows = choose_format(form, None), prediction.rows()
    if form == "csv":
        return csv_table(list(rows[0]), (list(row.values()) for row in rows))
    if form == "json":
        return json.dumps(rows, indent=2) + "\n"
    return "\n\n".join([*_tables(prediction.candidates), render_summary(prediction)]) + "\n"


def render_summary(prediction: Prediction) -> str:
    """Return the confirmed shares and the notes."""
    blocks = list(map(paragraph, prediction.notes))
    if prediction.shares:
        header = ["ranking", "confirmed", "share", "outside the family"]
        rows = [
            [name, f"{confirmed:.1f} of {top}", f"{share:.1%}", f"{outside:.1f}"]
            for name, top, confirmed, share, outside in prediction.shares
        ]
        blocks.insert(0, plain_table(header, rows))
    return "\n\n".join(blocks)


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
    for each in candidates:
        rank = f"{each.rank}{'=' * (each.tied > 1)}"
        rows.append(
            [rank, each.circrna, each.disease, f"{each.score:.4g}", verdicts[each.confirmed]]
        )
        lines = [f"{rank} {each.circrna} - {each.disease}"]
        lines += [f"    reported by {report}" for report in each.reports]
        lines += [f"    near {link}" for link in each.nearest[:NEAREST_IN_TABLE]]
        if len(lines) > 1:
            details += map(cell, lines)
    table = plain_table(["rank", "circRNA", "disease", "score", "confirmed"], rows)
    return [table, "\n".join(details)] if details else [table]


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
