"""Runs as a paper names them: in words, where a board tells them apart by a hash."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from cdabench.dataset.side import BUILT_IN, MADE
from cdabench.models.registry import is_in_shipped_plugins, registered_models
from cdabench.records.schema import ModelPart, Record
from cdabench.reports.labels import joined

_HASHED_VALUE = re.compile(r"<(\w+) [0-9a-f]{6}>")
"""How a record shows a parameter that has no JSON form."""


def replaced_inputs(model: ModelPart) -> list[str]:
    """Return the inputs that cdabench makes itself, and for which a run was given others."""
    given = model.unverified_inputs or ()
    return [name for name in model.supplied if name in given and name in (*BUILT_IN, *MADE)]


def replacements(records: Iterable[Record]) -> list[str]:
    """Say which inputs were replaced, and for which runs."""
    runs: dict[str, dict[str, None]] = defaultdict(dict)
    for record in records:
        for name in replaced_inputs(record.model):
            runs[name][record.label] = None
    return [
        f"For {joined(list(labels))}, a supplied table replaced cdabench's own input {name}."
        for name, labels in runs.items()
    ]


def publishable(records: Sequence[Record]) -> list[Record]:
    """Rename the runs of one board. Those that words cannot tell apart are numbered."""
    described = [_described(record.model) for record in records]
    rivals: dict[str, list[str]] = defaultdict(list)
    for record, model in zip(records, described, strict=True):
        if record.status == "finished" and record.label not in rivals[model.label]:
            rivals[model.label].append(record.label)
    renamed = []
    for record, model in zip(records, described, strict=True):
        labels = rivals[model.label]
        marks = [model.mark]
        if len(labels) > 1 and record.label in labels and record.label != model.label:
            marks.append(f"variant {labels.index(record.label) + 1}")
        data = record.dataset
        name = data.name.removesuffix(f" ({data.fingerprint[:6]})")
        parts = {
            "model": model.model_copy(update={"mark": ", ".join(filter(None, marks))}),
            "dataset": data.model_copy(update={"name": name}),
        }
        renamed.append(record.model_copy(update=parts))
    return renamed


def _described(model: ModelPart) -> ModelPart:
    marks = [f"{name} replaced" for name in replaced_inputs(model)]
    if model.other_code and _has_anothers_name(model):
        marks.append("other code")
    changed = {name: _unhashed(value) for name, value in model.changed.items()}
    return model.model_copy(update={"mark": ", ".join(marks), "changed": changed})


def _has_anothers_name(model: ModelPart) -> bool:
    """Whether a reader would take it for the shipped model of that name, which it is not."""
    kind = registered_models().get(model.name)
    if kind is None or not is_in_shipped_plugins(kind.__module__):
        return False
    return (model.kind, model.version) != (f"{kind.__module__}.{kind.__qualname__}", kind.version)


def _unhashed(value: Any) -> Any:
    found = isinstance(value, str) and _HASHED_VALUE.fullmatch(value)
    return f"<{found[1]}>" if found else value
