"""Writing each fold's training view as CSV files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdabench.arrays import Floats, Pairs
from cdabench.data.reading.sharing import companions
from cdabench.data.registry import file_of
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.lookup import resolve_name
from cdabench.models.view import TrainingView
from cdabench.protocols.options import DEFAULT_SEED, DatasetLike
from cdabench.protocols.splits import split
from cdabench.records.scores import fold_name
from cdabench.signatures import public
from cdabench.text import Rows, csv_table
from cdabench.workflows.exchange.layout import SPLIT_FILE, SplitFile, identifiers

FoldFile = tuple[str, Sequence[str], Rows]


@public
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
    made = split(
        dataset,
        protocol,
        seed=seed,
        repeats=repeats,
        test_dataset=test_dataset,
        cutoff=cutoff,
        read_options=read_options,
        workspace=workspace,
    )
    side = made.dataset.side
    chosen = {
        resolve_name(each, side.available, f"input of {made.dataset.name}") for each in inputs
    }
    # Files are named in full, so that the folder can be evaluated from anywhere.
    options = made.options.model_dump()
    for key, given in (("dataset", dataset), ("test_dataset", test_dataset)):
        if file_of(given, workspace):
            options[key] = _in_full(options[key])
    options["read_options"] |= {
        k: _in_full(v) for k, v in companions(options["read_options"]).items()
    }
    manifest = SplitFile(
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
    (output / SPLIT_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return folders


def _in_full(file: PathLike) -> str:
    return str(Path(file).expanduser().resolve())


def _files(view: TrainingView, circrnas: list[str], diseases: list[str]) -> Iterator[FoldFile]:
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
    labels = {"circrna": circrnas, "disease": diseases}
    for links in filter(None, (side.mirnas, side.lncrnas)):
        for name, pairs in (item for item in vars(links).items() if item[0] != "count"):
            ends = name.split("_")
            numbered = range(1, pairs.max(initial=0) + 2)
            both = (labels.get(end) or [f"{end[0]}{n}" for n in numbered] for end in ends)
            yield name, ends, listed(pairs, *both)
