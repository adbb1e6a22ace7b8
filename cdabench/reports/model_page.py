"""A model's description as a page, for the terminal or in Markdown."""

import json
from collections.abc import Mapping
from typing import Any

from cdabench.records.store import REFERENCE, shipped_records
from cdabench.stats import estimate
from cdabench.text import escape_markdown, markdown_table, paragraph, plain_table

FIDELITY = {
    "authors' code": "a rewrite that follows the authors' program, and not that program itself",
    "paper": "written from the paper",
    "reconstructed": "reconstructed: inferred in part, or following a third party's program",
    "original": "defined by this implementation",
}
_CONTROLS = {"lncrna-fu": "lncrna-fu", "demo": "the planted signal of demo"}


def inputs_text(model: Mapping[str, Any]) -> str:
    """List a model's side inputs, the optional ones in brackets."""
    return ", ".join([*model["inputs"], *(f"({name})" for name in model["optional_inputs"])])


def positive_control(name: str) -> str | None:
    """Give a shipped model's scores on the data where there is much to learn."""
    scores = [
        f"{found.value:.3f} ({found.low:.3f} to {found.high:.3f}) on {_CONTROLS[dataset]}"
        for dataset in _CONTROLS
        for record in shipped_records(REFERENCE)
        if (record.label, record.dataset.name) == (name, dataset) and not record.model.control
        if (found := estimate(record))
    ]
    if not scores:
        return None
    return f"under 5fold, its matched AUC is {', and '.join(scores)}. Chance is 0.5."


def model_page(model: Mapping[str, Any], *, markdown: bool = False) -> str:
    """Lay out the result of ``describe_model``."""
    prose = escape_markdown if markdown else paragraph
    grid = markdown_table if markdown else plain_table
    blocks = [f"# {model['name']}" if markdown else model["name"], prose(model["summary"])]
    blocks.append(model["description"])
    optional = " Those in brackets are optional." if model["optional_inputs"] else ""
    facts = {
        "Citation": model["citation"],
        "Fidelity": FIDELITY.get(model["fidelity"], model["fidelity"]) + ".",
        "Size": model["reduced"],
        "Note": model["caveat"],
        "Side inputs": f"{inputs_text(model) or 'none'}.{optional}",
        "Positive control": positive_control(model["name"]),
        "Unavailable": None if markdown else model["unavailable"],
    }
    blocks += [prose(f"{name}: {text}") for name, text in facts.items() if text]
    if model["parameters"]:
        rows = list(map(parameter_row, model["parameters"]))
        blocks.append(grid(["parameter", "default", "allowed", "meaning"], rows))
    if model["published"]:
        rows = []
        for paper in model["published"]:
            figures = ", ".join(f"{name} {value}" for name, value in paper["metrics"].items())
            rows.append([figures, paper["data"], paper["protocol"]])
        blocks.append(grid(["published", "data", "protocol"], rows))
    return "\n\n".join(filter(None, blocks))


def parameter_row(about: Mapping[str, Any]) -> list[str]:
    """Return a parameter's name, default, allowed values and meaning."""
    default = about["default"]
    typed = default if isinstance(default, str) else json.dumps(default)
    tuned = f" Tuned over {about['search']}." if about["search"] else ""
    return [about["name"], typed, about["allowed"], about["description"] + tuned]
