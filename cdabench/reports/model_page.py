"""A model's description as a page, for the terminal or in Markdown."""

import json
from collections.abc import Mapping
from typing import Any

from cdabench.text import escape_markdown, markdown_table, paragraph, plain_table

FIDELITY = {
    "authors' code": "a rewrite that follows the authors' program, and not that program itself",
    "paper": "written from the paper",
    "reconstructed": "reconstructed: inferred in part, or following a third party's program",
    "original": "defined by this implementation",
}


def inputs_text(model: Mapping[str, Any]) -> str:
    """List a model's side inputs, the optional ones in brackets."""
    return ", ".join([*model["inputs"], *(f"({each})" for each in model["optional_inputs"])])


def model_page(model: Mapping[str, Any], *, markdown: bool = False) -> str:
    """Lay out the result of ``describe_model``."""
    prose, grid = (escape_markdown, markdown_table) if markdown else (paragraph, plain_table)
    blocks = [f"# {model['name']}" if markdown else model["name"], prose(model["summary"])]
    blocks.append(model["description"])
    optional = " Those in brackets are optional." if model["optional_inputs"] else ""
    facts = {
        "Citation": model["citation"],
        "Fidelity": FIDELITY.get(model["fidelity"], model["fidelity"]) + ".",
        "Size": model["reduced"],
        "Note": model["caveat"],
        "Side inputs": f"{inputs_text(model) or 'none'}.{optional}",
        "Unavailable": None if markdown else model["unavailable"],
    }
    blocks += [prose(f"{name}: {text}") for name, text in facts.items() if text]
    if model["parameters"]:
        rows = [parameter_row(each) for each in model["parameters"]]
        blocks.append(grid(["parameter", "default", "allowed", "meaning"], rows))
    if model["published"]:
        rows = [
            [
                ", ".join(f"{k} {v}" for k, v in each["metrics"].items()),
                each["data"],
                each["protocol"],
            ]
            for each in model["published"]
        ]
        blocks.append(grid(["published", "data", "protocol"], rows))
    return "\n\n".join(filter(None, blocks))


def parameter_row(each: Mapping[str, Any]) -> list[str]:
    """Return a parameter's name, default, allowed values and meaning."""
    default = each["default"] if isinstance(each["default"], str) else json.dumps(each["default"])
    tuned = f" Tuned over {each['search']}." if each["search"] else ""
    return [each["name"], default, each["allowed"], each["description"] + tuned]
