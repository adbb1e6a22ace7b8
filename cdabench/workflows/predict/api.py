"""``predict``: from names to a ranked list."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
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
from cdabench.workflows.predict.confirmation import Confirmation, confirm
from cdabench.workflows.predict.fitting import Fitter, all_links
from cdabench.workflows.predict.listing import Lister
from cdabench.workflows.predict.notes import (
    database_notes,
    input_notes,
    list_notes,
    new_disease_note,
)
from cdabench.workflows.predict.ranking import (
    Question,
    Ranking,
    ask,
    known_links,
    listed_pairs,
    popularity,
)
from cdabench.workflows.predict.result import Prediction, Share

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
        read_options: for the dataset's file, the candidates and the databases' files.
        allow_inputs: inputs to use although the screen refuses them.
        databases: where to look the pairs up; by default in every other registered dataset.
        backtest: fit once more, without some links, to say what to expect of the list.
    """
    if top < 1:
        raise InputError(f"--top must be at least 1, not {top}.")
    execution = Execution(device=device, timeout=timeout)
    built, *others = configure(model, params or {})
    if others:
        raise InputError("predict takes one model at a time.")
    database = next(filter(None, (file_of(source, workspace) for source in databases or ())), None)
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
    columns = []
    for name in [disease] if isinstance(disease, str) else disease or ():
        data, column = with_disease(data, name)
        if column not in columns:
            columns.append(column)
    used = find_inputs(data, built.used_inputs(), sources, allow=allow_inputs)
    data = replace(data, side=used.side)
    row = None if circrna is None else find_circrna(data, circrna)
    if row is not None and listed and row not in listed:
        raise InputError(f"{circrna} is not among the circRNAs of {candidates}.")
    pmids = known_links(given_data)
    each: Sequence[int | None] = [*columns] or [None]
    asked = [ask(data, pmids, list(listed), row, column, top, seed) for column in each]
    questions = [question for question, _ in asked]
    known = [pair for _, pairs in asked for pair in pairs]
    pool = np.any([question.pool for question in questions], axis=0)
    confirmation = confirm(data, databases, workspace, plan.options("database"))

    lister = Lister(data, listed, pmids)
    unlinked = [column for column in columns if column not in data.links[:, 1]]
    told = [new_disease_note(data, column) for column in unlinked]
    with closing(Fitter(built, execution)) as fitter:
        scored = fitter.fit(all_links(data, seed), partial(listed_pairs, questions))
        expectations: list[Expectation] = []
        if backtest:
            had_links = lister.degree[pool.any(axis=1)] > 0
            tested = _as_given(data, given_data)
            all_new = bool(columns) and unlinked == columns
            expectations, note = expect(fitter, tested, seed, had_links, new_disease=all_new)
            told.append(note)
    told += input_notes(used, built.used_inputs(), backtest=bool(expectations))
    reasons = iter(scored.reasons or repeat([]))
    answers = [question.answer(scored.scores) for question in questions]
    lists = [
        [
            lister.candidate((i, j), tie, float(scored.scores[i, j]), next(reasons), confirmation)
            for (i, j), tie in ranking.places(chosen)
        ]
        for ranking, chosen in answers
    ]
    found = [candidate for own in lists for candidate in own]
    rankings = [ranking for ranking, _ in answers]
    shares = list(_shares(built.name, rankings, data, questions, confirmation))
    notes = [
        *list_notes(built.name, data, lists, int(pool.sum()), known),
        *told,
        *database_notes(confirmation),
    ]
    unresolved = list(lister.unresolved(given_data.shape[0]))
    return Prediction(
        found, shares, confirmation, notes, expectations, lister.known(known), unresolved
    )


@applied_to(rank_candidates)
def predict(prediction: Prediction) -> pd.DataFrame:
    """Return a row for each of the best unknown pairs. See :func:`rank_candidates`.

    The frame's ``attrs`` hold the confirmed ``shares``, the ``notes``, the ``expectations``, and
    of a list of candidates the ``known`` links and the ``unresolved`` names.
    """
    return prediction.frame()


def _as_given(extended: Dataset, dataset: Dataset) -> Dataset:
    """Return the dataset without what was appended, and with the inputs that were supplied."""
    rows, columns = map(np.arange, dataset.shape)
    tables = [name for name, x in extended.side.stored.items() if isinstance(x, InputTable)]
    side = dataset.side.updated(extended.side.select(tables).take(rows, columns))
    return replace(dataset, side=side)


def _shares(
    model: str,
    own: Sequence[Ranking],
    dataset: Dataset,
    questions: Sequence[Question],
    confirmation: Confirmation,
) -> Iterator[Share]:
    if not confirmation.checked or questions[0].row is not None:
        return
    masks = [confirmation.mask(dataset.shape, same_family=counted) for counted in (True, False)]
    tops = [ranking.top for ranking in own]
    by_degree = popularity(dataset)
    popular = [Ranking.of(by_degree, question.pool, question.top) for question in questions]
    shares = {
        model: [[ranking.expected_share(mask) for ranking in own] for mask in masks],
        "popularity": [[ranking.expected_share(mask) for ranking in popular] for mask in masks],
        "chance": [[mask[question.pool].mean() for question in questions] for mask in masks],
    }
    for name, by_mask in shares.items():
        anywhere, outside = (np.array(by_mask) @ tops).tolist()
        yield Share(name, sum(tops), anywhere, anywhere / sum(tops), outside)
