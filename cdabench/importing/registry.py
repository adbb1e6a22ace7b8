"""Datasets by name: built in, from plugins, added to a workspace, or straight from a file."""

from __future__ import annotations

import logging
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli_w

from cdabench import plugins
from cdabench.dataset import demo
from cdabench.dataset.dataset import Dataset
from cdabench.errors import DataError, InputError
from cdabench.files import (
    PathLike,
    atomic,
    cache_path,
    checksum,
    locked,
    workspace_path,
    write_whole,
)
from cdabench.importing.build import build_file, files_of
from cdabench.importing.manifest import NAME, VERSION
from cdabench.importing.reading.options import companions, dealt
from cdabench.importing.references import reference_file, reference_files
from cdabench.importing.sources import DatasetSource, manifest_source
from cdabench.validation import flag, resolve_name

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)
_DEMO = DatasetSource(
    "demo", demo.synthetic_dataset, demo.SUMMARY, {"circrnas": 240, "diseases": 36, "links": 720}
)


def load_dataset(
    dataset: str | PathLike | Dataset, *, workspace: PathLike | None = None, **read_options: Any
) -> Dataset:
    """Load a dataset by its name, or from a list of pairs or a 0/1 matrix in a file.

    A registered name wins over a file of that name; write ``./NAME`` for the file. The reading
    options are those of the command line, such as ``disease_column`` and ``similarity``.
    ``NAME@1`` and ``FILE@1`` give the dataset as release 0.1.0 built it.
    """
    if isinstance(dataset, Dataset):
        _refuse_options(dataset.name, read_options)
        return dataset
    is_first = str(dataset).endswith("@1") and not Path(dataset).is_file()
    if path := file_of(dataset, workspace):
        from cdabench.importing.build import build_file

        return build_file(path, read_options, 1 if is_first else VERSION)
    sources = dataset_sources(workspace)
    source = sources[resolve_name(str(dataset).removesuffix("@1"), sources, "dataset")]
    _refuse_options(source.name, read_options)
    return _loaded(source.first_edition() if is_first else source)


def file_of(dataset: PathLike | Dataset | None, workspace: PathLike | None) -> Path | None:
    """Return the file that a dataset stands for, unless it is a name or is loaded."""
    if dataset is None or isinstance(dataset, Dataset):
        return None
    text = str(dataset) if Path(dataset).is_file() else str(dataset).removesuffix("@1")
    known = text.strip().casefold() in map(str.casefold, dataset_sources(workspace))
    is_name = isinstance(dataset, str) and (known or not _is_path(text))
    return None if is_name else Path(text).expanduser()


def load_among(
    dataset: PathLike | Dataset,
    read_options: Mapping[str, Any] | None,
    workspace: PathLike | None,
    **others: Path | None,
) -> tuple[Dataset, dict[str, dict[str, Any]]]:
    """Load a command's dataset, and return it with the reading options of each other file."""
    named = companions(read_options or {})
    files = {"dataset": file_of(dataset, workspace), **named, **others}
    options = dealt(read_options or {}, {role: path for role, path in files.items() if path})
    own = options["dataset"] | named | {f"{r}.{k}": v for r in named for k, v in options[r].items()}
    return load_dataset(dataset, workspace=workspace, **own), {
        r: options.get(r, {}) for r in others
    }


def fetch_dataset(name: str, *, workspace: PathLike | None = None) -> Dataset:
    """Download, check and cache a registered dataset, so that it loads offline afterwards."""
    resolve_name(name.removesuffix("@1"), dataset_sources(workspace), "dataset")
    dataset = load_dataset(name, workspace=workspace)
    for source in dataset.sources.values():
        if callable(source.table):
            source.table()
    if not dataset.synthetic:
        for key in reference_files():  # Users' files and lists need them too.
            reference_file(key)
    return dataset


def registered_names(workspace: PathLike | None = None) -> list[str]:
    """Return the names that :func:`load_dataset` knows."""
    return list(dataset_sources(workspace))


def list_datasets(*, workspace: PathLike | None = None) -> pd.DataFrame:
    """List names, counts and summaries. Nothing is downloaded."""
    import pandas as pd

    counts = dict.fromkeys(("circrnas", "diseases", "links"), "Int64")
    rows = [
        {"name": name, **source.counts, "summary": source.summary}
        for name, source in dataset_sources(workspace).items()
    ]
    return pd.DataFrame(rows, columns=["name", *counts, "summary"]).astype(counts)


def add_dataset(
    name: str, file: PathLike, *, workspace: PathLike | None = None, **read_options: Any
) -> Dataset:
    """Copy ``file`` into the workspace, where ``name`` loads it from then on."""
    from cdabench.importing.registry import add_to_folder

    if name.casefold() in map(str.casefold, _installed()):
        raise InputError(f"An installed dataset is already named {name}. Choose another name.")
    folder = workspace_path(workspace) / "datasets"
    return add_to_folder(name, Path(file).expanduser(), folder, read_options)


def dataset_sources(workspace: PathLike | None = None) -> dict[str, DatasetSource]:
    """Return every source by name. A broken manifest is reported and harms no other."""
    sources = dict(_installed())
    for path in sorted((workspace_path(workspace) / "datasets").glob("*.toml")):
        try:
            source = manifest_source(path)
        except DataError as error:
            logger.warning("%s It is left out.", error)
            continue
        if source.name.casefold() in map(str.casefold, sources):
            logger.warning("%s is left out: another dataset is named %s.", path, source.name)
        else:
            sources[source.name] = source
    return sources


@cache
def _installed() -> dict[str, DatasetSource]:
    return {_DEMO.name: _DEMO} | plugins.collect("register_datasets", _name_of)


def _name_of(source: object) -> str:
    if not isinstance(source, DatasetSource):
        raise TypeError(f"register_datasets must return DatasetSource objects, not {source!r}")
    if source.name.casefold() == _DEMO.name:
        raise ValueError("the name demo is taken")
    return source.name


def _loaded(source: DatasetSource) -> Dataset:
    dataset: object = source.load()
    if not isinstance(dataset, Dataset):
        raise DataError(f"The source of {source.name} gave {type(dataset).__name__}, no Dataset.")
    return dataset if dataset.name == source.name else replace(dataset, name=source.name)


def _is_path(text: str) -> bool:
    return any(mark in text for mark in (".", "/", os.sep)) or Path(text).is_file()


def _refuse_options(name: str, read_options: dict[str, Any]) -> None:
    if read_options:
        given = ", ".join(map(flag, read_options))
        raise InputError(f"{given} has no effect on {name}: reading options are for files.")


def add_to_folder(name: str, file: Path, folder: Path, read_options: Mapping[str, Any]) -> Dataset:
    """Check that ``file`` reads, and copy it. The manifest comes last, so a kill is harmless."""
    if not re.fullmatch(NAME, name):
        raise InputError(f"{name!r} cannot name a dataset. Use up to 64 letters, digits, - and _.")
    dataset = build_file(file, read_options)
    manifest, copies = folder / f"{name.lower()}.toml", folder / name.lower()
    with locked(cache_path() / "adding"):
        if manifest.exists():
            raise InputError(
                f"The workspace already has a dataset named {name}. Choose another name, or "
                f"delete {manifest} first."
            )
        content: dict[str, Any] = {"version": VERSION, "name": name, "counts": dataset.counts}
        content["summary"] = f"Added from {file.name}"
        for key, (path, options) in files_of(file, read_options).items():
            content[key] = _copy(path, copies, key) | {
                "read": options.model_dump(exclude_defaults=True)
            }
        write_whole(manifest, tomli_w.dumps(content).encode(errors="replace"))
    return replace(dataset, name=name)


def _copy(file: Path, folder: Path, role: str) -> dict[str, Any]:
    digest = checksum(file)
    # The checksum in the name keeps the copy of an earlier dataset of this name from being lost.
    target = folder / f"{role}-{digest[:8]}{file.suffix.lower()}"
    with atomic(target) as partial:
        shutil.copyfile(file, partial)
    return {"path": f"{folder.name}/{target.name}", "sha256": digest}
