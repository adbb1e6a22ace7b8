"""Finding the inputs that models declare: among those given, the dataset's own, and packages'."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from cdabench import plugins
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import InputTable
from cdabench.dataset.leak_checks import Screening, screen
from cdabench.dataset.side import KNOWLEDGE
from cdabench.dataset.sources import InputSource, KnowledgeSource
from cdabench.errors import DataError, InputError
from cdabench.files import PathLike
from cdabench.importing.download import UnreachableError
from cdabench.importing.reading.options import ReadOptions, dealt
from cdabench.importing.registry import file_of
from cdabench.validation import resolve_name

logger = logging.getLogger(__name__)
Inputs: TypeAlias = Mapping[str, Any]
"""A file, an array or a DataFrame for each name."""


def given_sources(
    inputs: Inputs | None,
    read_options: Mapping[str, Any] | None = None,
    *others: PathLike | Dataset | None,
    workspace: PathLike | None = None,
) -> tuple[dict[str, InputSource], dict[str, Any]]:
    """Return a command's inputs with their reading options, and the options of the ``others``."""
    inputs, rest = dict(inputs or {}), dict(read_options or {})
    files = {name: Path(x).expanduser() for name, x in inputs.items() if _is_path(x)}
    other_files = files and any(file_of(each, workspace) for each in others)
    own = {k: v for k, v in rest.items() if files and (k.split(".")[0] in files or not other_files)}
    shared = {key: rest[key] for key in ("encoding", "genome") if key in rest and files}
    options = dealt(shared | own, files)
    sources = {k: InputSource(k, files.get(k, v), options.get(k, {})) for k, v in inputs.items()}
    return sources, {key: value for key, value in rest.items() if key not in own}


def with_inputs(
    dataset: Dataset,
    wanted: Iterable[str],
    given: Mapping[str, InputSource],
    *,
    refuse_leaks: bool = True,
) -> Dataset:
    """Add those of the ``wanted`` inputs that have a source. All that are ``given`` must be."""
    wanted, more = list(dict.fromkeys(wanted)), dict(dataset.side.more)
    for name in given.keys() - wanted:
        hint = f"The models declare: {', '.join(wanted) or 'none'}. Add it to a model's `inputs`."
        resolve_name(name, wanted, "input", hint)
    sources, used = {**dataset.sources, **given}, {}
    for name in (each for each in wanted if each not in KNOWLEDGE):
        present = name in dataset.side.available
        if source := sources.get(name) or (None if present else _registered().get(name)):
            more[name], used[name] = load_input(source, dataset), source
    for name, table in _knowledge(dataset, [each for each in wanted if each in KNOWLEDGE]).items():
        more[name], used[name] = table, KnowledgeSource(name, None)
    if more:
        dataset = replace(dataset, side=replace(dataset.side, more=more), sources=sources | used)
    for name, found in screenings(dataset, wanted).items() if refuse_leaks else ():
        found.refuse_leak(f"The input {name}")
    return dataset


def screenings(dataset: Dataset, names: Iterable[str]) -> dict[str, Screening]:
    """Screen the inputs that are present.

    The built-in ones of ``demo``, of a first edition and of our own manifests are left out, and
    so is the knowledge of host genes, which is made without the links.
    """
    side, card = dataset.side, dataset.card
    trusted = dataset.synthetic or card.get("annotated") or card.get("edition") == 1
    chosen = sorted(
        name for name in set(names) - {*KNOWLEDGE} if name in (side.more if trusted else side)
    )
    return {name: screen(side[name], dataset.links, dataset.shape) for name in chosen}


def load_input(source: InputSource, dataset: Dataset) -> InputTable:
    """Read an input, put it in the dataset's order, and say what was taken."""
    from cdabench.importing.alignment import InputPlacer
    from cdabench.importing.reading.features import from_memory, read_input

    table: Any = source.table() if callable(source.table) else source.table
    options, name = ReadOptions.parse(source.read_options), f"The input {source.name}"
    if _is_path(table):
        name, found = Path(table).name, read_input(Path(table), options)
    elif hasattr(table, "shape"):
        found = from_memory(table, name)
    else:
        raise InputError(f"{name} is {type(table).__name__}, not a file, array or DataFrame.")
    placer = InputPlacer(dataset, name, options.genome)
    placed = placer.place(found)
    if source.name == "semantics" and not _is_semantics(placed):
        raise DataError(f"{name} is no symmetric similarity of diseases, from 0 to 1.")
    what = {"similarity": "a similarity", "links": "links to {} things"}.get(
        placed.shape, "{} features"
    )
    missing = np.count_nonzero(~placed.known)
    logger.log(
        logging.WARNING if missing else logging.INFO,
        "%s: %s for %d of %d %s%s.",
        name,
        what.format(placed.values.shape[1]),
        len(placed.known) - missing,
        len(placed.known),
        ("circRNAs", "diseases")[placed.axis],
        f"; {placer.unused} of its names are not in {dataset.name}" * bool(placer.unused),
    )
    return placed


def input_arguments(source: InputSource) -> list[str] | None:
    """Return the words of a command line that give a source, unless it is in memory."""
    found_again = callable(source.table) or isinstance(source, KnowledgeSource)
    if found_again or _registered().get(source.name) is source:
        return []
    if not _is_path(source.table):
        return None
    options = (("--read", f"{source.name}.{k}={v}") for k, v in source.read_options.items())
    return ["--input", f"{source.name}={source.table}", *(x for each in options for x in each)]


def _knowledge(dataset: Dataset, names: list[str]) -> dict[str, InputTable]:
    """A user's file runs without it where it is out of reach. A registered dataset never does."""
    side = dataset.side
    if not names or dataset.synthetic or side.host_genes is None:
        return {}
    from cdabench.importing.knowledge import KnowledgeInputs

    try:
        made = KnowledgeInputs(side.host_genes, dataset.diseases)
        return {name: getattr(made, name)() for name in names}
    except UnreachableError as error:
        if dataset.card.get("annotated"):
            raise
        logger.warning("The knowledge of host genes is unavailable for %s. %s", dataset.name, error)
        return {}


def _is_semantics(table: InputTable) -> bool:
    values = table.values
    square = (table.side, table.shape) == ("disease", "similarity")
    return square and np.allclose(values, values.T.clip(0, 1), rtol=0, atol=1e-4)


def _is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


@cache
def _registered() -> dict[str, InputSource]:
    def name_of(source: object) -> str:
        if not isinstance(source, InputSource):
            raise TypeError(f"register_inputs must return InputSource objects, not {source!r}")
        return source.name

    return plugins.collect("register_inputs", name_of)
