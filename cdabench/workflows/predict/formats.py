"""A ranked list as a table, CSV, JSON or a workbook."""

import json
from pathlib import Path

from cdabench.errors import InputError
from cdabench.files import PathLike, write_whole
from cdabench.text import csv_table
from cdabench.validation import resolve_name
from cdabench.workflows.predict.result import Prediction
from cdabench.workflows.predict.terminal import render_list, render_summary
from cdabench.workflows.predict.workbook import workbook

FORMATS = ("table", "csv", "xlsx", "json")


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
        return f"{render_list(prediction)}\n\n{render_summary(prediction)}\n"
    rows = prediction.rows()
    if form == "csv":
        return csv_table(list(rows[0]), (list(row.values()) for row in rows))
    return json.dumps(rows, indent=2) + "\n"


def write_prediction(prediction: Prediction, output: PathLike, form: str | None = None) -> Path:
    """Write the list to a file, by default in the format that its name ends in."""
    path, form = Path(output), choose_format(form, output)
    is_text = form != "xlsx"
    content = render_prediction(prediction, form).encode() if is_text else workbook(prediction)
    write_whole(path, content)
    return path
