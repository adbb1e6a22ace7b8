"""``--dataset`` and the options that say how to read a user's file."""

import functools
from collections.abc import Callable
from typing import Any

import click

from cdabench.cli.options import parse_pairs

_COLUMNS = {
    "circrna": "circRNA names",
    "disease": "disease names",
    "alias": "circRNA aliases",
    "pmid": "PubMed ids",
    "year": "years",
    "species": "species",
    "host_gene": "host genes",
    "sequence": "sequences",
    "position": "coordinates",
    "label": "1 for a link and 0 for none; or none",
}
_READING: dict[str, dict[str, Any]] = {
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
    "no_header": {"is_flag": True, "help": "The list of pairs has no header row."},
    "transpose": {"is_flag": True, "help": "The matrix has diseases in its rows."},
    "keep_names": {"is_flag": True, "help": "Merge no aliases or spellings."},
    "all_species": {"is_flag": True, "help": "Keep the rows that are not human."},
}


def reading_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reading options. The command gets those that were given, as ``read_options``."""

    @functools.wraps(function)
    def command(*args: Any, **kwargs: Any) -> Any:
        given = {name: value for name in _READING if (value := kwargs.pop(name))}
        return function(*args, read_options=given | kwargs.pop("read"), **kwargs)

    decorated: Callable[..., Any] = click.option(
        "--read",
        multiple=True,
        metavar="FILE.OPTION=VALUE",
        callback=parse_pairs,
        help="A reading option for one file, as in candidates.sheet=UP; may be repeated.",
    )(command)
    for name, settings in reversed(_READING.items()):
        decorated = click.option("--" + name.replace("_", "-"), **settings)(decorated)
    return decorated


def dataset_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add ``--dataset`` and the reading options, as ``dataset`` and ``read_options``."""
    return click.option(
        "--dataset",
        required=True,
        metavar="NAME|FILE",
        help="A name from `cdabench datasets list`, or your own file.",
    )(reading_options(function))
