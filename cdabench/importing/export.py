"""Copies of datasets for other programs, and of their source files for other machines."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from numpy.typing import NDArray

from cdabench.arrays import Texts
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
    """Write a dataset as CSV files in the folder ``output``, by default one with its name.

    ``links.csv`` is the named 0/1 matrix, and ``similarity.csv`` holds the semantics, if there are
    any. ``pairs.csv`` has a row for each link, with its host gene, earliest paper and year where
    the dataset has them.
    """
    data = load_dataset(dataset, workspace=workspace)
    texts = {"links": _matrix(data, data.kind.label, data.circrnas, data.matrix().astype("i1"))}
    if data.side.semantics is not None:
        texts["similarity"] = _matrix(data, "disease", data.diseases, data.side.semantics)
    texts["pairs"] = _pairs(data)
    paths = [Path(output or data.name, f"{name}.csv") for name in texts]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} exists already. Choose another --output.")
    for path, text in zip(paths, texts.values(), strict=True):
        write_whole(path, text.encode())
    return paths


def _matrix(data: Dataset, corner: str, labels: Texts, values: NDArray[Any]) -> str:
    rows = ([label, *row.tolist()] for label, row in zip(labels, values, strict=True))
    return csv_table([corner, *data.diseases], rows)


def _pairs(data: Dataset) -> str:
    rows, columns = data.links.T
    table: dict[str, Any] = {
        data.kind.label: data.circrnas[rows],
        "disease": data.diseases[columns],
    }
    if data.side.host_genes is not None:
        table["host_gene"] = data.side.host_genes[rows]
    for heading, values in (("pmid", data.pmids), ("year", data.years)):
        if values is not None:
            table[heading] = [value or None for value in values.tolist()]
    return csv_table(list(table), zip(*table.values(), strict=True))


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
