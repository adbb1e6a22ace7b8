"""``predict``: from names to a ranked list."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import InputTable
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.importing.matching.candidates import Listed, with_circrnas, with_disease
from cdabench.importing.matching.correspondence import find_circrna
from cdabench.importing.registry import file_of, load_planned, plan_reading
from cdabench.importing.supply import Inputs, find_inputs, given_sources, input_files
from cdabench.model_files.loading import ModelLike, configure
from cdabench.protocols.options import DEFAULT_SEED, DatasetLike
from cdabench.rna import DEFAULT_KIND
from cdabench.runs.execution import Execution
from cdabench.validation import applied_to, public
from cdabench.workflows.predict.backtest import Expectation, expect
from cdabench.workflows.predict.confirmation import confirm
from cdabench.workflows.predict.controls import Controls, high_scoring
from cdabench.workflows.predict.filters import Comparison, parse_filter, select
from cdabench.workflows.predict.fitting import Fitter, all_links
from cdabench.workflows.predict.listing import Lister
from cdabench.workflows.predict.measurements import measure
from cdabench.workflows.predict.notes import (
    database_notes,
    input_notes,
    list_notes,
    measurement_notes,
    new_disease_note,
    tie_notes,
)
from cdabench.workflows.predict.question import ask, listed_pairs, refuse_all_tied
from cdabench.workflows.predict.result import Prediction
from cdabench.workflows.predict.shares import confirmed_shares
from cdabench.workflows.predict.user_table import UserTable

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TOP = 25


@public
def rank_candidates(
    model: ModelLike,
    dataset: DatasetLike,
    *,
    disease: str | Sequence[str] | None = None,
    circrna: str | None = None,
    top: int = DEFAULT_TOP,
    candidates: PathLike | None = None,
    filter: str | Sequence[str] | None = None,
    per_gene: int = 1,
    databases: Sequence[DatasetLike] | None = None,
    backtest: bool = True,
    params: Mapping[str, Any] | None = None,
    inputs: Inputs | None = None,
    allow_inputs: str | Sequence[str] = (),
    seed: int = DEFAULT_SEED,
    device: str = "cpu",
    timeout: float | None = None,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
) -> Prediction:
    """Train on all known links and rank unknown pairs. A failed fit raises ``ModelError``.

    Args:
        disease, circrna: rank only its pairs; any alias will do. With both, that one pair is
            listed, with its rank among the disease's candidates. The disease may be any in MeSH.
            Several diseases give their lists one after the other, each of ``top`` pairs.
        candidates: a file of circRNAs, with or without host genes, to rank instead of all.
        filter: comparisons on that file's columns, such as ``"padj < 0.05 and baseMean > 10"``.
        per_gene: the most rows of one host gene in a list, or 0 for no limit.
        read_options: for the dataset's file, the candidates and the databases' files.
        allow_inputs: inputs to use although the screen refuses them.
        databases: where to look the pairs up; by default in every other registered dataset.
        backtest: fit once more, without some links, to say what to expect of the list.
    """
    _check_counts(top, per_gene, circrna)
    comparisons = _comparisons(() if filter is None else filter, candidates)
    execution = Execution(device=device, timeout=timeout)
    built, *others = configure(model, params or {})
    if others:
        raise InputError("predict takes one model at a time.")
    database = next((file for x in databases or () if (file := file_of(x, workspace))), None)
    listed_in = None if candidates is None else Path(candidates).expanduser()
    files = {"candidates": listed_in, "database": database, **input_files(inputs)}
    plan = plan_reading(dataset, read_options, workspace, files)
    sources = given_sources(inputs, plan)
    data = load_planned(dataset, plan, workspace)
    if data.rna != DEFAULT_KIND:
        raise InputError(f"predict is for circRNAs, and {data.name} has {data.kind.plural}.")
    given_data = data
    listed: dict[int, Listed] = {}
    if candidates is not None:
        data, listed = with_circrnas(data, candidates, **plan.options("candidates"))
    data, columns = _with_diseases(data, () if disease is None else disease)
    used = find_inputs(data, built.used_inputs(), sources, allow=allow_inputs)
    data = replace(data, side=used.side)

    table = UserTable.of(listed)
    selection = select(table, comparisons)
    lines = table.by_row(selection.kept)
    row = None if circrna is None else find_circrna(data, circrna)
    if row is not None and listed and row not in lines:
        which = " that pass the --filter" if comparisons else ""
        raise InputError(f"{circrna} is not among the circRNAs of {candidates}{which}.")
    measured = measure(table, selection, data.shape[0])
    controls = Controls(given_data, data)
    lister = Lister(data, given_data.shape[0], listed, lines, measured, controls.pmids)
    each: Sequence[int | None] = [*columns] or [None]
    options = {"top": top, "per_gene": per_gene, "seed": seed}
    asked = [ask(lister, controls, row, column, **options) for column in each]
    questions = [question for question, _ in asked]
    ranked = np.any([question.pool.any(axis=1) for question in questions], axis=0)
    confirmation = confirm(data, databases, workspace, plan.options("database"))

    unlinked = [column for column in columns if column not in data.links[:, 1]]
    told = [new_disease_note(data, column) for column in unlinked]
    with closing(Fitter(built, execution)) as fitter:
        scored = fitter.fit(all_links(data, seed), partial(listed_pairs, questions))
        for question in questions:
            refuse_all_tied(question, scored.scores, lister, built)
        expectations: list[Expectation] = []
        if backtest:
            had_links = lister.degree[ranked] > 0
            tested = _as_given(data, given_data)
            all_new = bool(columns) and unlinked == columns
            expectations, note = expect(fitter, tested, seed, had_links, new_disease=all_new)
            told.append(note)
    told += input_notes(used, built.used_inputs(), backtest=bool(expectations))

    reasons = iter(scored.reasons or repeat([]))
    rankings, lists, known = [], [], []
    for question, left_out in asked:
        ranking, chosen = question.answer(scored.scores)
        places = ranking.places(chosen)
        unlisted = question.unlisted_rows(scored.scores, ranking.pairs[chosen])
        own = lister.candidates(places, scored.scores, reasons, unlisted, confirmation)
        rankings.append(ranking)
        lists.append(own)
        known += left_out if listed else high_scoring(left_out, scored.scores, own[-1].score)
    found = [candidate for own in lists for candidate in own]
    notes = [
        *list_notes(built.name, data, questions, [x for _, left_out in asked for x in left_out]),
        *measurement_notes(measured, ranked, found),
        *tie_notes(lists, measured),
        *told,
        *database_notes(confirmation),
    ]
    return Prediction(
        found,
        list(confirmed_shares(built.name, rankings, data, questions, confirmation)),
        confirmation,
        notes,
        expectations,
        lister.known(known),
        list(lister.unresolved()),
        measured.key_columns,
        data.diseases[columns].tolist(),
    )


@applied_to(rank_candidates)
def predict(prediction: Prediction) -> pd.DataFrame:
    """Return a row for each of the best unknown pairs. See :func:`rank_candidates`.

    The frame's ``attrs`` hold the confirmed ``shares``, the ``notes``, the ``expectations``, the
    pairs that are or may be ``known``, and the ``unresolved`` names of a list of candidates.
    """
    return prediction.frame()


def _as_given(extended: Dataset, dataset: Dataset) -> Dataset:
    """Return the dataset without what was appended, and with the inputs that were supplied."""
    rows, columns = map(np.arange, dataset.shape)
    tables = [name for name, x in extended.side.stored.items() if isinstance(x, InputTable)]
    side = dataset.side.updated(extended.side.select(tables).take(rows, columns))
    return replace(dataset, side=side)


def _check_counts(top: int, per_gene: int, circrna: str | None) -> None:
    if top < 1:
        raise InputError(f"--top must be at least 1, not {top}.")
    if per_gene < 0:
        raise InputError(f"--per-gene must be at least 1, or 0 for no limit, not {per_gene}.")
    if per_gene > 1 and circrna is not None:
        raise InputError("--per-gene has no effect with --circrna.")


def _with_diseases(dataset: Dataset, names: str | Sequence[str]) -> tuple[Dataset, list[int]]:
    columns = []
    for name in [names] if isinstance(names, str) else names:
        dataset, column = with_disease(dataset, name)
        if column not in columns:
            columns.append(column)
    return dataset, columns


def _comparisons(expressions: str | Sequence[str], candidates: PathLike | None) -> list[Comparison]:
    given = [expressions] if isinstance(expressions, str) else expressions
    if given and candidates is None:
        raise InputError("--filter selects rows of your own list, so it needs --candidates.")
    return [comparison for expression in given for comparison in parse_filter(expression)]
