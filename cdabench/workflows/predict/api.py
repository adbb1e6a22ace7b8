"""``predict``: from names to a ranked list."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.arrays import Bools, Ints, generator
from cdabench.data.dataset import Dataset
from cdabench.data.inputs.supply import Inputs, given_sources, with_inputs
from cdabench.data.matching import find_circrna, find_disease, with_circrnas
from cdabench.data.registry import file_of, load_among
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.models.registry import ModelLike, configure
from cdabench.protocols.options import DEFAULT_SEED, DatasetLike
from cdabench.signatures import applied_to, public
from cdabench.workers.execution import Execution
from cdabench.workflows.predict.confirmation import Confirmation, confirm
from cdabench.workflows.predict.fitting import fit_on_all_links
from cdabench.workflows.predict.neighbourhood import Neighbourhoods
from cdabench.workflows.predict.notes import database_notes, list_notes
from cdabench.workflows.predict.ranking import Ranking, popularity
from cdabench.workflows.predict.result import Candidate, Prediction, Share
from cdabench.workflows.predict.selection import asked_pairs, known_pairs, refuse_known

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TOP = 25
NEAREST = 7


@public
def rank_candidates(
    model: ModelLike,
    dataset: DatasetLike,
    *,
    disease: str | None = None,
    circrna: str | None = None,
    top: int = DEFAULT_TOP,
    candidates: PathLike | None = None,
    databases: Sequence[DatasetLike] | None = None,
    params: Mapping[str, Any] | None = None,
    inputs: Inputs | None = None,
    seed: int = DEFAULT_SEED,
    device: str = "cpu",
    timeout: float | None = None,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
) -> Prediction:
    """Train on all known links and rank unknown pairs. A failed fit raises ``ModelError``.

    Args:
        disease, circrna: rank only its pairs; any alias will do. With both, that one pair is
            listed, with its rank among the disease's candidates.
        candidates: a file of circRNAs, with or without host genes, to rank instead of all.
        read_options: for the dataset's file, the candidates and the databases' files.
        databases: where to look the pairs up; by default in every other registered dataset.
    """
    if top < 1:
        raise InputError(f"--top must be at least 1, not {top}.")
    execution = Execution(device=device, timeout=timeout)
    built, *others = configure(model, params or {})
    if others:
        raise InputError("predict takes one model at a time.")
    database = next(filter(None, (file_of(each, workspace) for each in databases or ())), None)
    listed_in = None if candidates is None else Path(candidates).expanduser()
    given, read_options = given_sources(
        inputs, read_options, dataset, listed_in, database, workspace=workspace
    )
    data, rest = load_among(
        dataset, read_options, workspace, candidates=listed_in, database=database
    )
    rows = None
    if candidates is not None:
        data, rows = with_circrnas(data, candidates, **rest["candidates"])
    data = with_inputs(data, built.used_inputs(), given)
    row = None if circrna is None else find_circrna(data, circrna)
    column = None if disease is None else find_disease(data, disease)
    if row is not None and rows is not None and row not in rows:
        raise InputError(f"{circrna} is not among the circRNAs of {candidates}.")
    known = known_pairs(data)
    if row is not None and column is not None:
        refuse_known(data, known, row, column)
    elif row is not None:
        rows = np.array([row])
    asked = asked_pairs(data.shape, rows, column)
    pool = asked & ~known
    if not pool.any():
        raise InputError(f"Nothing is left to rank: {data.name} links every pair asked about.")
    confirmation = confirm(data, databases, workspace, rest["database"])

    scores = fit_on_all_links(built, data, seed, execution)
    ranking, pairs = Ranking.of(scores, pool), np.argwhere(pool)
    chosen: Ints
    if row is not None and column is not None:
        chosen, shares = np.flatnonzero(pairs[:, 0] == row), []
    else:
        chosen = ranking.first(top, generator(seed, "lots"))
        shares = list(_shares(built.name, ranking, data, pool, len(chosen), confirmation))
    neighbourhoods, genes = Neighbourhoods(data), data.side.host_genes
    listed = [
        Candidate(
            rank=int(ranking.above[at]) + 1,
            tied=int(ranking.tied[at]),
            circrna=data.circrnas[i],
            host_gene="" if genes is None else genes[i],
            disease=data.diseases[j],
            score=float(scores[i, j]),
            confirmed=confirmation.verdict((i, j)),
            reports=confirmation.reports.get((i, j), []),
            nearest=neighbourhoods.nearest(i, j, NEAREST),
        )
        for at, (i, j) in zip(chosen, pairs[chosen].tolist(), strict=True)
    ]
    notes = [
        *list_notes(built.name, data, listed, asked, known),
        *database_notes(confirmation),
    ]
    return Prediction(listed, shares, confirmation, notes)


@applied_to(rank_candidates)
def predict(prediction: Prediction) -> pd.DataFrame:
    """Return a row for each of the best unknown pairs. See :func:`rank_candidates`.

    The frame's ``attrs`` hold the confirmed ``shares`` and the ``notes``.
    """
    return prediction.frame()


def _shares(
    model: str, own: Ranking, dataset: Dataset, pool: Bools, top: int, confirmation: Confirmation
) -> Iterator[Share]:
    if not confirmation.checked:
        return
    baselines = {"popularity": popularity(dataset), "chance": np.zeros(dataset.shape)}
    rankings = [(model, own), *((name, Ranking.of(s, pool)) for name, s in baselines.items())]
    masks = [confirmation.mask(dataset.shape, same_family=each)[pool] for each in (True, False)]
    for name, ranking in rankings:
        anywhere, outside = (ranking.expected_share(top, mask) for mask in masks)
        yield Share(name, top, anywhere * top, anywhere, outside * top)
