"""The folder that ``splits`` writes and ``evaluate`` reads. This is a stored format."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from cdabench.arrays import fingerprint
from cdabench.dataset.snapshots import store_snapshot
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.importing.loading import prepare_split
from cdabench.importing.reading.options import companions
from cdabench.importing.registry import file_of
from cdabench.importing.supply import Inputs, find_inputs
from cdabench.model_files.folder import Labels, identifiers, write_view
from cdabench.protocols.fold import Fold
from cdabench.protocols.options import DEFAULT_SEED, DEFAULT_VALIDATION, DatasetLike, SplitOptions
from cdabench.records.scores import fold_name
from cdabench.validation import public, resolve_name


@public
def write_splits(
    dataset: DatasetLike,
    protocol: str,
    output: PathLike,
    *,
    inputs: Iterable[str] | Inputs = (),
    seed: int = DEFAULT_SEED,
    repeats: int | None = None,
    folds: int | None = None,
    validation: float = DEFAULT_VALIDATION,
    negatives: float = 1.0,
    drop_links: float = 0.0,
    test_dataset: DatasetLike | None = None,
    cutoff: int | None = None,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
) -> list[Path]:
    """Write a folder for each fold, with what a plugin would see, and return the folders.

    ``inputs`` names the side inputs to include; the leaderboard shows them as used. A mapping
    gives each name its file, or ``None`` where the dataset or a package has the input.
    """
    output = Path(output)
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} exists and is not empty. Choose another --output.")
    named = dict(inputs) if isinstance(inputs, Mapping) else dict.fromkeys(inputs)
    tables = {name: table for name, table in named.items() if table is not None}
    made, sources = prepare_split(SplitOptions.among(locals()), workspace, tables)
    side = find_inputs(made.dataset, named, sources).side
    chosen = {resolve_name(name, side.available, f"input of {made.dataset.name}") for name in named}
    # Files are named in full, so that the folder can be evaluated from anywhere.
    options = made.options.model_dump()
    for key, source in (("dataset", dataset), ("test_dataset", test_dataset)):
        if file_of(source, workspace):
            options[key] = _in_full(options[key])
    options["read_options"] |= {
        k: _in_full(v) for k, v in companions(options["read_options"]).items()
    }
    manifest = SplitFile(
        inputs=tuple(name for name in side.available if name in chosen),
        dataset_fingerprint=made.dataset.fingerprint,
        split_fingerprint=made.fingerprint,
        snapshot=made.dataset.snapshot,
        **options,
    )
    store_snapshot(made.dataset, workspace)
    folders = []
    for fold in made.folds:
        folders.append(output / fold_name(fold.repeat, fold.number))
        folders[-1].mkdir(parents=True)
        write_view(fold.view(side, chosen), labels_of(fold), folders[-1])
    # Written last, so that a folder that was cut short cannot be evaluated.
    (output / SPLIT_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return folders


def _in_full(file: PathLike) -> str:
    return str(Path(file).expanduser().resolve())


SPLIT_FILE = "split.json"


class SplitFile(SplitOptions):
    """How to make the split again, and the fingerprints that show it is the same.

    ``snapshot`` names the dataset in the workspace. The folder itself holds no test links.
    ``format`` is also the version of the rule that made the folds.
    """

    format: Literal[1, 2, 3] = 3
    inputs: tuple[str, ...]
    dataset_fingerprint: str
    split_fingerprint: str
    snapshot: str = ""


def labels_of(fold: Fold) -> Labels:
    """Label a fold's rows and columns, by a tag that comes from its training links alone."""
    tag = fingerprint([fold.seed, fold.repeat, fold.number], fold.train.links)
    return identifiers(fold.shape, tag)
