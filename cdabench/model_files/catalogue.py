"""Describing models, for ``cdabench models`` and for their pages in the docs."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from cdabench.model_files.loading import ModelLike, model_class
from cdabench.models.contract import Model, Range
from cdabench.models.registry import registered_models

if TYPE_CHECKING:
    import pandas as pd

_BOUNDS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


def overview(model: ModelLike) -> dict[str, Any]:
    """Return a model's line in the list of models."""
    kind = model_class(model)
    has_defaults = not any(field.is_required() for field in kind.model_fields.values())
    by_default = kind.model_construct().used_inputs() if has_defaults else kind.inputs
    return {
        "name": kind.name,
        "summary": inspect.cleandoc(kind.__doc__ or "").partition("\n")[0],
        "control": kind.control,
        "inputs": [name for name in kind.inputs if name in by_default],
        "optional_inputs": [
            *(x for x in kind.inputs if x not in by_default),
            *kind.optional_inputs,
        ],
        "fidelity": kind.fidelity,
        "unavailable": kind.unavailable(),
    }


def list_models() -> pd.DataFrame:
    """Return a row for each installed model. ``unavailable`` says why one cannot run here."""
    import pandas as pd

    return pd.DataFrame(map(overview, registered_models()))


def describe_model(model: ModelLike) -> dict[str, Any]:
    """Return what a model says of itself: method, citation, parameters and published figures."""
    kind = model_class(model)
    schema = kind.model_json_schema(by_alias=False)
    notes = _strings_below_fields(kind)
    parameters = [
        {
            "name": name,
            "default": field.get("default"),
            "allowed": _allowed(field, schema.get("$defs", {})),
            "description": " ".join(field.get("description", notes.get(name, "")).split()),
            "search": _search(kind.search_space.get(name)),
        }
        for name, field in schema.get("properties", {}).items()
    ]
    return overview(kind) | {
        "description": inspect.cleandoc(kind.__doc__ or "").partition("\n")[2].strip(),
        "caveat": kind.caveat,
        "reduced": kind.reduced,
        "citation": kind.citation,
        "parameters": parameters,
        "published": [asdict(paper) for paper in kind.published],
    }


def _strings_below_fields(kind: type) -> dict[str, str]:
    """Read the parameters' descriptions. pydantic would do so at every import, which is slow."""
    found = {}
    for base in (base for base in kind.__mro__[::-1] if issubclass(base, Model)):
        with suppress(OSError, TypeError, SyntaxError):  # A notebook's class may have no source.
            definition: Any = ast.parse(textwrap.dedent(inspect.getsource(base))).body[0]
            for above, below in pairwise(definition.body):
                match above, below:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[name] = text
    return found


def _allowed(field: Mapping[str, Any], definitions: Mapping[str, Any]) -> str:
    if "$ref" in field:
        return _allowed(definitions[field["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in field:
        return " or ".join(_allowed(option, definitions) for option in field["anyOf"])
    if "enum" in field or "const" in field:
        return ", ".join(map(str, field.get("enum", [field.get("const")])))
    bounds = [f"{sign} {field[key]:g}" for key, sign in _BOUNDS.items() if key in field]
    return f"{field.get('type', 'any')} {', '.join(bounds)}".strip()


def _search(values: Any) -> str:
    if isinstance(values, Range):
        return f"{values.low:g} to {values.high:g}" + (" (log)" if values.log else "")
    return ", ".join(map(str, values or ()))
