"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def combine(*options: Callable[[F], F]) -> Callable[[F], F]:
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
    type=click.Path(file_okay=False, path_type=Path),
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
    click.option("--cutoff", type=int, help="First year or PMID of the test links, for temporal."),
    seed,
    click.option("--repeats", type=int, help="Times to split anew.  [default: 1; by-study: 5]"),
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
