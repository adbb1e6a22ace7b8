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
from cdabench.importing.build import build_file
from cdabench.importing.compat import split_edition
from cdabench.importing.download import reference_file, reference_files
from cdabench.importing.manifest import NAME, VERSION
from cdabench.importing.reading.options import ReadPlan
from cdabench.importing.sources import DatasetSource, manifest_source, variant
from cdabench.rna import DEFAULT_KIND
from cdabench.validation import resolve_name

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
    ``NAME@1`` and ``FILE@1`` give the dataset as release 0.1.0 built it, and ``@2`` as 0.2.0 did.
    """
    return load_planned(dataset, plan_reading(dataset, read_options, workspace), workspace)


def plan_reading(
    dataset: PathLike | Dataset,
    read_options: Mapping[str, Any] | None,
    workspace: PathLike | None,
    others: Mapping[str, Path | None] | None = None,
) -> ReadPlan:
    """Share a command's reading options among its dataset and its ``others``, given by role."""
    name = dataset.name if isinstance(dataset, Dataset) else str(dataset)
    return ReadPlan(read_options or {}, name, file_of(dataset, workspace), others)


def load_planned(
    dataset: PathLike | Dataset,
    plan: ReadPlan,
    workspace: PathLike | None,
    before: int | None = None,
) -> Dataset:
    """Load the dataset of ``plan``. With ``before``, its files give only earlier reports."""
    if isinstance(dataset, Dataset):
        return dataset
    name, edition = split_edition(str(dataset))
    if files := plan.dataset_files():
        return build_file(files, edition, before)
    registered = find_source(name, workspace)
    source = variant(registered, edition, before)
    loaded: object = source.load()
    if not isinstance(loaded, Dataset):
        raise DataError(f"The source of {source.name} gave {type(loaded).__name__}, no Dataset.")
    origin = replace(loaded.origin, registered=(registered.name, loaded.fingerprint))
    return replace(loaded, name=source.name, origin=origin)


def find_source(name: str, workspace: PathLike | None) -> DatasetSource:
    """Return the source of a registered name, whatever edition the name asks for."""
    sources = dataset_sources(workspace)
    return sources[resolve_name(split_edition(name)[0], sources, "dataset")]


def source_with(
    name: str, counts: Mapping[str, int], sources: Mapping[str, DatasetSource]
) -> DatasetSource | None:
    """Find the registered dataset, in either edition, that has a record's name and size."""
    source = sources.get(split_edition(name)[0])
    if source and any(x.counts in ({}, counts) for x in (source, source.first_edition())):
        return source
    return None


def file_of(dataset: PathLike | Dataset | None, workspace: PathLike | None) -> Path | None:
    """Return the file that a dataset stands for, unless it is a name or is loaded."""
    if dataset is None or isinstance(dataset, Dataset):
        return None
    text, _ = split_edition(str(dataset))
    known = text.strip().casefold() in map(str.casefold, dataset_sources(workspace))
    is_name = isinstance(dataset, str) and (known or not _is_path(text))
    return None if is_name else Path(text).expanduser()


def fetch_dataset(name: str, *, workspace: PathLike | None = None) -> Dataset:
    """Download, check and cache a registered dataset, so that it loads offline afterwards."""
    find_source(name, workspace)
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
        {"name": name, **source.counts, "summary": source.summary, "rna": source.rna}
        for name, source in dataset_sources(workspace).items()
    ]
    return pd.DataFrame(rows, columns=["name", *counts, "summary", "rna"]).astype(counts)


def add_dataset(
    name: str, file: PathLike, *, workspace: PathLike | None = None, **read_options: Any
) -> Dataset:
    """Copy ``file`` into the workspace, where ``name`` loads it from then on."""
    if name.casefold() in map(str.casefold, _installed()):
        raise InputError(f"An installed dataset is already named {name}. Choose another name.")
    if not re.fullmatch(NAME, name):
        raise InputError(f"{name!r} cannot name a dataset. Use up to 64 letters, digits, - and _.")
    path = Path(file).expanduser()
    files = ReadPlan(read_options, name, path).dataset_files()
    dataset = build_file(files)
    manifest = workspace_path(workspace) / "datasets" / f"{name.lower()}.toml"
    with locked(cache_path() / "adding"):
        if manifest.exists():
            raise InputError(
                f"The workspace already has a dataset named {name}. Choose another name, or "
                f"delete {manifest} first."
            )
        content: dict[str, Any] = {"version": VERSION, "name": name, "counts": dataset.counts}
        content["summary"] = f"Added from {path.name}"
        for key, (source, options) in files.items():
            content[key] = _copy(source, manifest.with_suffix(""), key)
            content[key]["read"] = options.model_dump(exclude_defaults=True)
        if dataset.rna != DEFAULT_KIND:
            content["links"]["read"]["rna"] = dataset.rna
        # The manifest comes last, so an interrupted command adds nothing.
        write_whole(manifest, tomli_w.dumps(content).encode(errors="replace"))
    return replace(dataset, name=name)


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


def _is_path(text: str) -> bool:
    return any(mark in text for mark in (".", "/", os.sep)) or Path(text).is_file()


def _copy(file: Path, folder: Path, role: str) -> dict[str, Any]:
    digest = checksum(file)
    # The checksum in the name keeps the copy of an earlier dataset of this name from being lost.
    target = folder / f"{role}-{digest[:8]}{file.suffix.lower()}"
    with atomic(target) as partial:
        shutil.copyfile(file, partial)
    return {"path": f"{folder.name}/{target.name}", "sha256": digest}
