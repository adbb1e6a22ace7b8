"""Printing results to stdout."""

import json
from typing import Any

import click


def print_json(value: Any) -> None:
    """Print strict JSON. A DataFrame becomes a list of objects, with null for missing values."""
    if hasattr(value, "to_json"):
        value = json.loads(value.to_json(orient="records", double_precision=15))
    click.echo(json.dumps(value, indent=2, allow_nan=False))
