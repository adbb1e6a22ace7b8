"""Snapshots: each dataset that a workspace used, stored as a value.

A snapshot is a NumPy ``.npz`` file. Its entry ``header`` is JSON, and refers to the other entries,
which are arrays of numbers. This is a stored format: every later release must open it. The classes
of ``_CLASSES`` may gain fields with defaults, and any other change needs a migration here.
"""

import json
import logging
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.dataset.dataset import Dataset, External, Origin
from cdabench.dataset.inputs import InputTable, LncrnaLinks, MirnaLinks, Names
from cdabench.dataset.side import BUILT_IN, SideInputs
from cdabench.errors import DataError
from cdabench.files import PathLike, atomic, workspace_path

logger = logging.getLogger(__name__)
FORMAT = 1
_CLASSES = {
    kind.__name__: kind
    for kind in (Dataset, External, InputTable, LncrnaLinks, MirnaLinks, Names, Origin)
}
_NOT_STORED = ("card", "sources")


def store_snapshot(dataset: Dataset, workspace: PathLike | None) -> None:
    """Keep a dataset in a workspace, unless a whole copy is there already."""
    path = _folder(workspace) / f"{dataset.snapshot}.npz"
    try:
        _read(path)
    except DataError:
        arrays: dict[str, Any] = {}
        header = json.dumps({"format": FORMAT, "dataset": _encode(dataset, arrays)})
        with atomic(path) as partial, partial.open("wb") as stream:
            np.savez_compressed(stream, header=np.frombuffer(header.encode(), np.uint8), **arrays)


def read_snapshots(name: str, workspace: PathLike | None) -> Iterator[Dataset]:
    """Yield the snapshot of this name, or all of this fingerprint. A damaged one is skipped."""
    for path in sorted(_folder(workspace).glob("*.npz")):
        if name in (path.stem, path.stem.partition("-")[0]):
            try:
                yield _read(path)
            except DataError as error:
                logger.warning("%s It is skipped.", error)


def _folder(workspace: PathLike | None) -> Path:
    return workspace_path(workspace) / "snapshots"


def _read(path: Path) -> Dataset:
    try:
        with path.open("rb") as stream, np.load(stream) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["format"] > FORMAT:
                raise ValueError(f"it has format {header['format']}; upgrade cdabench")
            dataset: Dataset = _decode(header["dataset"], arrays)
        if dataset.snapshot != path.stem:
            raise ValueError("its content does not match its name")
    except Exception as error:  # Damage shows as an error of zipfile, zlib, NumPy or json.
        raise DataError(f"The snapshot {path} cannot be read ({error}).") from None
    return dataset


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """Return a value as JSON, and move its arrays of numbers to ``arrays``."""
    if isinstance(value, SideInputs):
        own = value.select(BUILT_IN).stored
        inputs = {name: _encode(stored, arrays) for name, stored in own.items()}
        return {"side": inputs, "verified": sorted(value.verified)}
    for name, kind in _CLASSES.items():
        if isinstance(value, kind):
            stored = (field.name for field in fields(value) if field.name not in _NOT_STORED)
            values = {key: _encode(getattr(value, key), arrays) for key in stored}
            return {"class": name, "fields": values}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        key = f"array_{len(arrays)}"
        arrays[key] = value
        return {"array": key}
    if isinstance(value, np.ndarray):
        return {"texts": value.tolist()}
    return {"value": value.item() if isinstance(value, np.generic) else value}


def _decode(stored: Any, arrays: Mapping[str, Any]) -> Any:
    match stored:
        case {"side": inputs}:
            own = {name: _decode(x, arrays) for name, x in inputs.items()}
            return SideInputs.of(own, verified=stored.get("verified", ()))
        case {"class": name, "fields": values}:
            return _CLASSES[name](**{key: _decode(x, arrays) for key, x in values.items()})
        case {"array": key}:
            return arrays[key]
        case {"texts": texts}:
            return np.array(texts, dtype=object)
    return _tuples(stored["value"])


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
