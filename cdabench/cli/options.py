"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cdabench.rna import kinds

PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def combine[F: Callable[..., Any]](*options: Callable[[F], F]) -> Callable[[F], F]:
    """Join options into one decorator, in the order that help shows them."""

    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def parse_pairs(_ctx: click.Context, _param: object, texts: tuple[str, ...]) -> dict[str, str]:
    """Read repeated options of the form KEY=VALUE."""
    params: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise click.BadParameter(f"{text!r} is not of the form KEY=VALUE.")
        if params.setdefault(key.casefold(), value) != value:
            raise click.BadParameter(f"{key} is given twice, with different values.")
    return params


def _number(name: str, metavar: str, default: float, text: str) -> Callable[[Any], Any]:
    return click.option(
        name, type=float, metavar=metavar, default=default, show_default=True, help=text
    )


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
workspace = click.option(
    "--workspace",
    type=FOLDER,
    help="Folder of records.  [default: $CDABENCH_WORKSPACE, else ./cdabench-runs]",
)
params = click.option(
    "--param",
    "params",
    multiple=True,
    metavar="KEY=VALUE",
    callback=parse_pairs,
    help="Set a model parameter; may be repeated.",
)
inputs = click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="NAME=FILE",
    callback=parse_pairs,
    help="Features, a similarity or links that a model declares; may be repeated.",
)
allow_inputs = click.option(
    "--allow-input",
    "allow_inputs",
    multiple=True,
    metavar="NAME",
    help="Use an input that the leak screen refuses. The run is marked, and never ranked.",
)
seed = click.option("--seed", type=int, default=1024, show_default=True, help="Seed of the run.")
device = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"], case_sensitive=False),
    default="cpu",
    show_default=True,
    help="Where torch models compute.",
)
split: Callable[[Any], Any] = combine(
    click.option("--protocol", default="5fold", show_default=True, help="How links are split."),
    click.option("--test-dataset", metavar="NAME|FILE", help="Second dataset, for external."),
    click.option(
        "--cutoff",
        type=int,
        help="First year or PMID of the later links, for temporal and development.",
    ),
    seed,
    click.option(
        "--repeats",
        type=int,
        help="Times to split anew.  [default: 1; by-study, temporal and external: 5]",
    ),
    click.option("--folds", type=int, metavar="K", help="Folds, if not the protocol's own number."),
    _number("--validation", "SHARE", 0.2, "Of the links not tested, those for validation."),
    _number("--negatives", "RATIO", 1, "Sampled unknown pairs for each link."),
    _number("--drop-links", "SHARE", 0, "Training and validation links to hide from models."),
)
workers: Callable[[Any], Any] = combine(
    click.option("--jobs", type=int, help="Folds at a time.  [default: one per core]"),
    device,
    click.option("--timeout", type=float, metavar="SECONDS", help="Fail a fold that takes longer."),
    click.option("--scheduler", metavar="ADDRESS", help="Run the folds on this Dask cluster."),
)
execution: Callable[[Any], Any] = combine(
    workers,
    click.option("--rerun", is_flag=True, help="Train again instead of reusing finished work."),
    click.option("--reuse", is_flag=True, help="Reuse your own model's runs without the refit."),
)
filters: Callable[[Any], Any] = combine(
    click.option("--dataset", help="Only this dataset."),
    click.option("--protocol", help="Only this protocol."),
)
models = click.option(
    "--model",
    required=True,
    multiple=True,
    metavar="M[,M...]",
    callback=lambda _ctx, _param, names: ",".join(names),
    help="Names from `cdabench models`, or .py or .toml files.",
)

_COLUMNS = {
    "circrna": "RNA names",
    "disease": "disease names",
    "alias": "RNA aliases",
    "pmid": "PubMed ids",
    "year": "years",
    "species": "species",
    "host_gene": "host genes",
    "sequence": "sequences",
    "position": "coordinates",
    "chromosome": "chromosomes",
    "start": "start positions",
    "end": "end positions",
    "strand": "strands; or none",
    "label": "1 for a link and 0 for none; or none",
}
_READING: dict[str, dict[str, Any]] = {
    "rna": {
        "type": click.Choice(list(kinds()), case_sensitive=False),
        "help": "The kind of RNA in a dataset's file.  [default: detected from its names]",
    },
    **{
        f"{role}_column": {"metavar": "NAME|N", "help": f"A file's column of {what}."}
        for role, what in _COLUMNS.items()
    },
    "sheet": {"metavar": "NAME", "help": "A workbook's sheet."},
    "variable": {"metavar": "NAME", "help": "An array of a .mat, .npz or .h5 file."},
    "genome": {
        "type": click.Choice(["hg19", "hg38"], case_sensitive=False),
        "help": "The genome of a file's coordinates.  [default: detected]",
    },
    "circrna_names": {"metavar": "FILE", "help": "Names for a matrix or index pairs, in order."},
    "disease_names": {"metavar": "FILE", "help": "The same for the diseases."},
    "first_index": {"type": click.Choice(["0", "1"]), "help": "Where index pairs count from."},
    "encoding": {"metavar": "NAME", "help": "A text file's encoding.  [default: detected]"},
    "similarity": {"metavar": "FILE", "help": "Disease similarity to use in place of MeSH."},
    "no_header": {"is_flag": True, "help": "The list has no header row."},
    "transpose": {"is_flag": True, "help": "The matrix has diseases in its rows."},
    "keep_names": {"is_flag": True, "help": "Merge no aliases or spellings."},
    "all_species": {"is_flag": True, "help": "Keep the rows that are not human."},
}


def reading(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reading options. The command gets those that were given, as ``read_options``."""

    @functools.wraps(function)
    def command(*args: Any, **kwargs: Any) -> Any:
        values = {name: kwargs.pop(name) for name in _READING}
        given = {name: value for name, value in values.items() if value}
        return function(*args, read_options=given | kwargs.pop("read"), **kwargs)

    decorated: Callable[..., Any] = click.option(
        "--read",
        multiple=True,
        metavar="FILE.OPTION=VALUE",
        callback=parse_pairs,
        help="A reading option for one file, as in candidates.sheet=UP; may be repeated.",
    )(command)
    for name, settings in reversed(_READING.items()):
        flag = "--" + name.replace("_", "-")
        spellings = dict.fromkeys([flag, flag.replace("circrna", "rna")])
        decorated = click.option(*spellings, name, **settings)(decorated)
    return decorated


def dataset(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add ``--dataset`` and the reading options, as ``dataset`` and ``read_options``."""
    return click.option(
        "--dataset",
        required=True,
        metavar="NAME|FILE",
        help="A name from `cdabench datasets list`, or your own file.",
    )(reading(function))
