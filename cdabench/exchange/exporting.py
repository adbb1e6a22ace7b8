"""Writing each fold's training view as CSV files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdabench.arrays import Floats, Pairs
from cdabench.data.dataset import Dataset
from cdabench.data.registry import registered_names
from cdabench.errors import InputError
from cdabench.exchange.layout import MANIFEST, Manifest, identifiers
from cdabench.files import PathLike
from cdabench.lookup import resolve_name
from cdabench.models.view import TrainingView
from cdabench.protocols.registry import DEFAULT_SEED
from cdabench.reports.text import Rows, csv_table
from cdabench.runs.scores import fold_name
from cdabench.runs.setting import DatasetLike, make_setting

File = tuple[str, Sequence[str], Rows]


def write_splits(
    dataset: DatasetLike,
    protocol: str,
    output: PathLike,
    *,
    inputs: Iterable[str] = (),
    seed: int = DEFAULT_SEED,
    repeats: int = 1,
    test_dataset: DatasetLike | None = None,
    cutoff: int | None = None,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
) -> list[Path]:
    """Write a folder for each fold, with what a plugin would see, and return the folders.

    ``inputs`` names the side inputs to include; the leaderboard shows them as used.
    """
    output = Path(output)
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} exists and is not empty. Choose another --output.")
    options: dict[str, Any] = {"seed": seed, "repeats": repeats, "cutoff": cutoff}
    read_options = dict(read_options or {})
    made = make_setting(
        dataset,
        protocol,
        test_dataset=test_dataset,
        read_options=read_options,
        workspace=workspace,
        **options,
    ).split
    side = made.dataset.side
    chosen = {
        resolve_name(each, side.available, f"input of {made.dataset.name}") for each in inputs
    }
    if "similarity" in read_options:
        read_options["similarity"] = str(Path(read_options["similarity"]).resolve())
    manifest = Manifest(
        dataset=_findable(dataset, workspace),
        read_options=read_options,
        protocol=made.protocol,
        test_dataset=None if test_dataset is None else _findable(test_dataset, workspace),
        inputs=tuple(each for each in side.available if each in chosen),
        dataset_fingerprint=made.dataset.fingerprint,
        split_fingerprint=made.fingerprint,
        **options,
    )
    folders = []
    for fold in made.folds:
        folders.append(output / fold_name(fold.repeat, fold.number))
        folders[-1].mkdir(parents=True)
        for name, header, rows in _files(fold.view(side, chosen), *identifiers(fold)):
            (folders[-1] / f"{name}.csv").write_text(csv_table(header, rows), encoding="utf-8")
    # Written last, so that a folder that was cut short cannot be evaluated.
    (output / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return folders


def _findable(dataset: DatasetLike, workspace: PathLike | None) -> str:
    if isinstance(dataset, Dataset):
        return dataset.name
    names = map(str.casefold, registered_names(workspace))
    is_name = isinstance(dataset, str) and dataset.strip().casefold() in names
    return str(dataset if is_name else Path(dataset).expanduser().resolve())


def _files(view: TrainingView, circrnas: list[str], diseases: list[str]) -> Iterator[File]:
    def matrix(labels: list[str], values: Floats) -> Rows:
        return ([label, *row.tolist()] for label, row in zip(labels, values, strict=True))

    def listed(pairs: Pairs, first: list[str], second: list[str]) -> list[tuple[str, str]]:
        return [(first[a], second[b]) for a, b in pairs.tolist()]

    pair = ["circrna", "disease"]
    yield "links", ["circrna", *diseases], matrix(circrnas, view.links.astype(int))
    yield "negatives", pair, listed(view.negatives, circrnas, diseases)
    validation = zip(
        listed(view.validation_pairs, circrnas, diseases), view.validation_labels, strict=True
    )
    yield "validation", [*pair, "label"], ((*each, int(label)) for each, label in validation)

    side = view.side
    if side.semantics is not None:
        yield "semantics", ["disease", *diseases], matrix(diseases, side.semantics)
    if side.names:
        yield "circrna_names", ["circrna", "name"], zip(circrnas, side.names.circrnas, strict=True)
        yield "disease_names", ["disease", "name"], zip(diseases, side.names.diseases, strict=True)
    for name, values in (("host_genes", side.host_genes), ("sequences", side.sequences)):
        if values is not None:
            yield name, ["circrna", name[:-1]], zip(circrnas, values, strict=True)
    if side.mirnas:
        mirnas = [f"m{n + 1}" for n in range(side.mirnas.count)]
        yield (
            "circrna_mirna",
            ["circrna", "mirna"],
            listed(side.mirnas.circrna_mirna, circrnas, mirnas),
        )
        yield (
            "mirna_disease",
            ["mirna", "disease"],
            listed(side.mirnas.mirna_disease, mirnas, diseases),
        )
    if side.lncrnas:
        mirnas = [f"m{n + 1}" for n in range(side.lncrnas.mirna_lncrna[:, 0].max(initial=0) + 1)]
        lncrnas = [f"l{n + 1}" for n in range(side.lncrnas.count)]
        yield (
            "mirna_lncrna",
            ["mirna", "lncrna"],
            listed(side.lncrnas.mirna_lncrna, mirnas, lncrnas),
        )
        yield (
            "lncrna_disease",
            ["lncrna", "disease"],
            listed(side.lncrnas.lncrna_disease, lncrnas, diseases),
        )
