"""Finding the inputs that models declare, reading them, and screening them for leaks."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from cdabench import plugins
from cdabench.arrays import fingerprint
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import SIDES, InputTable
from cdabench.dataset.leak_checks import Screening
from cdabench.dataset.side import BUILT_IN, InputSource, RunInputs, SideInputs
from cdabench.errors import DataError, InputError
from cdabench.files import PathLike, checksum
from cdabench.importing import knowledge
from cdabench.importing.alignment import Aligner
from cdabench.importing.download import fetch_file
from cdabench.importing.manifest import File
from cdabench.importing.reading.features import as_similarity, from_memory, read_input
from cdabench.importing.reading.options import ReadOptions, ReadPlan
from cdabench.screening import screen_input
from cdabench.validation import resolve_name

logger = logging.getLogger(__name__)
type Inputs = Mapping[str, Any]
"""A file, an array or a DataFrame for each name."""


def input_files(inputs: Inputs | None) -> dict[str, Path]:
    """Return those of the inputs that are files."""
    given = (inputs or {}).items()
    return {name: Path(table).expanduser() for name, table in given if _is_path(table)}


def given_sources(inputs: Inputs | None, plan: ReadPlan | None = None) -> dict[str, InputSource]:
    """Return a command's inputs, with the reading options that ``plan`` has for their files."""
    sources = {name: InputSource(name, table) for name, table in (inputs or {}).items()}
    for name, path in input_files(inputs).items():
        sources[name] = InputSource(name, path, plan.options(name) if plan else {})
    return sources


def find_inputs(
    dataset: Dataset,
    wanted: Iterable[str],
    given: Mapping[str, InputSource],
    *,
    refuse_leaks: bool = True,
    allow: Iterable[str] = (),
) -> RunInputs:
    """Add to a dataset's own inputs those of the ``wanted`` ones that have a source.

    The first source that has the name wins: those ``given``, the dataset's manifest, the dataset
    itself, an installed package, and the knowledge of host genes. All ``given`` must be wanted.
    An input that fails the screen is refused, unless ``allow`` names it.
    """
    wanted = list(dict.fromkeys(wanted))
    for name in given:
        if name not in wanted:
            declared = ", ".join(wanted) or "none"
            hint = f"The models declare: {declared}. Add it to a model's `inputs`."
            resolve_name(name, wanted, "input", hint)
    tables: dict[str, InputTable] = {}
    arguments: dict[str, tuple[str, ...] | None] = {}
    checksums = {}
    for name in wanted:
        source = given.get(name) or dataset.sources.get(name)
        if source is None and name not in dataset.side:
            source = registered_inputs().get(name)
        if source:
            tables[name] = load_input(source, dataset)
            arguments[name] = _arguments(source)
            if _is_path(source.table):
                checksums[name] = fingerprint(checksum(Path(source.table)), source.read_options)
    absent = [name for name in wanted if name not in tables and name not in dataset.side]
    made = knowledge.make_inputs(dataset, absent)
    side = dataset.side.updated(SideInputs.of(tables | made, verified=made))
    inputs = RunInputs(
        side, arguments | dict.fromkeys(made, ()), checksums=checksums | dict.fromkeys(made, "")
    )
    allow = [allow] if isinstance(allow, str) else allow
    allow = [resolve_name(name, wanted, "input in --allow-input") for name in allow]
    if not refuse_leaks:
        return inputs
    found = screenings(dataset, inputs, wanted)
    leaking = [name for name, screening in found.items() if screening.evidence]
    for name in leaking:
        if name not in allow:
            found[name].refuse_leak(f"The input {name}", name)
        logger.warning("The input %s is allowed, although %s.", name, found[name].evidence)
    return replace(inputs, allowed=tuple(leaking))


def screenings(dataset: Dataset, inputs: RunInputs, names: Iterable[str]) -> dict[str, Screening]:
    """Screen the inputs that are present, except those that we make from pinned sources."""
    exempt = set(inputs.side.verified)
    if dataset.synthetic or dataset.origin.trusted:
        exempt |= set(BUILT_IN) - inputs.arguments.keys()
    chosen = sorted(name for name in set(names) - exempt if name in inputs.side)
    return {name: screen_input(inputs.side[name], dataset) for name in chosen}


def load_input(
    source: InputSource,
    dataset: Dataset,
    name_rows: Callable[[int], list[str] | None] = lambda _: None,
) -> InputTable:
    """Read an input, put it in the dataset's order, and say what was taken.

    The input ``semantics`` must be a similarity of at least half of the diseases. If it has no
    names, ``name_rows`` gets the number of its rows and may return them.
    """
    table: Any = source.table(*downloaded(source)) if callable(source.table) else source.table
    options = ReadOptions.parse(source.read_options)
    is_semantics = source.name == "semantics"
    name = Path(table).name if _is_path(table) else f"The input {source.name}"
    if _is_path(table):
        found = read_input(Path(table), options, square=is_semantics)
    elif hasattr(table, "shape"):
        found = from_memory(table, name)
    else:
        raise InputError(f"{name} is {type(table).__name__}, not a file, array or DataFrame.")
    if is_semantics:
        found = as_similarity(found, name)
        found = replace(found, rows=found.rows or name_rows(len(found.values)))
    aligner = Aligner(dataset, name, options.genome, ("disease",) if is_semantics else SIDES)
    aligned = aligner.align(found)
    if is_semantics and aligned.known.mean() < 0.5:
        absent = dataset.diseases[~aligned.known]
        raise DataError(f"{name} lacks {len(absent)} of the diseases, such as {absent[0]!r}.")
    _report(name, aligned, dataset, aligner.unused)
    return aligned


def downloaded(source: InputSource) -> list[Path]:
    """Return a checked local copy of each of a source's downloads."""
    return [fetch_file(File(url=url, sha256=sha256)) for url, sha256 in source.downloads.items()]


def _report(name: str, table: InputTable, dataset: Dataset, unused: int) -> None:
    width = table.values.shape[1]
    contents = {"similarity": "a similarity", "links": f"links to {width} things"}
    what = contents.get(table.shape, f"{width} features")
    rows = dataset.kind.plural if table.side == "circrna" else "diseases"
    text = f"{name}: {what} for {np.count_nonzero(table.known)} of {len(table.known)} {rows}"
    if unused:
        text += f"; {unused} of its names are not in {dataset.name}"
    if table.known.all():
        logger.info("%s.", text)
    else:
        labels = dataset.circrnas if table.side == "circrna" else dataset.diseases
        logger.warning("%s. It lacks %r, for example.", text, labels[~table.known][0])


def _arguments(source: InputSource) -> tuple[str, ...] | None:
    """Return the words of a command line that give a source, unless it is in memory."""
    if callable(source.table) or registered_inputs().get(source.name) is source:
        return ()
    if not _is_path(source.table):
        return None
    words = ["--input", f"{source.name}={source.table}"]
    for key, value in source.read_options.items():
        words += ["--read", f"{source.name}.{key}={value}"]
    return tuple(words)


def _is_path(table: object) -> TypeGuard[PathLike]:
    return isinstance(table, str | os.PathLike)


@cache
def registered_inputs() -> dict[str, InputSource]:
    """Return the inputs of installed packages by name."""

    def name_of(source: object) -> str:
        if not isinstance(source, InputSource):
            raise TypeError(f"register_inputs must return InputSource objects, not {source!r}")
        return source.name

    return plugins.collect("register_inputs", name_of)
