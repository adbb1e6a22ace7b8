"""Copies of datasets for other programs, and of their source files for other machines."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from cdabench.dataset.dataset import Dataset
from cdabench.errors import InputError
from cdabench.files import PathLike, atomic, write_whole
from cdabench.importing.download import fetch_file, reference_files
from cdabench.importing.registry import dataset_sources, find_source, load_dataset
from cdabench.text import csv_table
from cdabench.validation import public


@public
def export_dataset(
    dataset: PathLike | Dataset,
    output: PathLike | None = None,
    *,
    workspace: PathLike | None = None,
) -> list[Path]:
    """Write ``links.csv``, the named 0/1 matrix, and ``similarity.csv`` if there are semantics.

    They go in the folder ``output``, by default one with the dataset's name.
    """
    data = load_dataset(dataset, workspace=workspace)
    tables = {"links": (data.kind.label, data.circrnas, data.matrix().astype("i1"))}
    if data.side.semantics is not None:
        tables["similarity"] = ("disease", data.diseases, data.side.semantics)
    paths = [Path(output or data.name, f"{name}.csv") for name in tables]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} exists already. Choose another --output.")
    for path, (corner, labels, values) in zip(paths, tables.values(), strict=True):
        rows = ([label, *row.tolist()] for label, row in zip(labels, values, strict=True))
        write_whole(path, csv_table([corner, *data.diseases], rows).encode())
    return paths


@public
def write_mirror(
    output: PathLike, names: Iterable[str] = (), *, workspace: PathLike | None = None
) -> Path:
    """Fill a folder that serves as ``CDABENCH_MIRROR`` for these datasets, by default for all."""
    sources = [find_source(name, workspace) for name in names or dataset_sources(workspace)]
    manifests = [source.manifest for source in sources if source.manifest]
    files = [file for found in manifests for file in (found.files | found.inputs).values()]
    for file in [*reference_files().values(), *files]:
        if file.url:
            address = Path(unquote(urlsplit(file.url).path).lstrip("/"))
            if ".." in address.parts:
                raise InputError(f"{file.url} has no place in a mirror.")
            with atomic(Path(output) / address) as partial:
                shutil.copyfile(fetch_file(file), partial)
    return Path(output)
