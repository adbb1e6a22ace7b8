"""``diagnose``: from a run's name to the reasons for its score."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.arrays import Floats
from cdabench.errors import InputError
from cdabench.files import PathLike, write_whole
from cdabench.importing.loading import load_split
from cdabench.metrics.values import RANKING_METRIC
from cdabench.protocols.splits import Split
from cdabench.records.schema import Record
from cdabench.records.scores import has_scores
from cdabench.reports.board import by_metric, make_boards
from cdabench.reports.leaderboard import select_records
from cdabench.reports.provisos import is_outdated
from cdabench.stats import estimate
from cdabench.text import csv_table
from cdabench.validation import public, resolve_name
from cdabench.workflows.diagnose.findings import findings
from cdabench.workflows.diagnose.groups import GroupTotals, LinkGroup, link_columns
from cdabench.workflows.diagnose.layout import render
from cdabench.workflows.diagnose.outcomes import (
    Total,
    as_record,
    matched_links,
    tied_share,
)
from cdabench.workflows.diagnose.remedies import remedies
from cdabench.workflows.diagnose.result import (
    Figure,
    GroupResult,
    Measured,
    group_rows,
    input_rows,
)
from cdabench.workflows.diagnose.scores import refitted, stored
from cdabench.workflows.diagnose.shortcuts import Explained, explained, tied_with_negatives

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """Why a run scores what it does. ``print`` shows it as the command does."""

    _found: Measured

    def __repr__(self) -> str:
        return render(self._found, self.findings)

    @property
    def findings(self) -> dict[str, str]:
        """Each finding or next step, under a key such as ``cold_links``."""
        return findings(self._found)

    @property
    def links(self) -> pd.DataFrame:
        """A row for each test link of each fold, with its result."""
        return self._found.links

    def to_dict(self) -> dict[str, Any]:
        """Return all figures and findings, as ``--json`` prints them."""
        found = self._found
        return {
            "id": found.run.id,
            "model": found.run.label,
            "dataset": found.run.dataset.name,
            "protocol": found.run.split.protocol,
            "leader": found.leader and found.leader.label,
            "auc": found.run.mean("auc"),
            "auc_ties": found.auc_ties,
            "shortcuts": found.shortcuts,
            "groups": group_rows(found),
            "inputs_judged_on": found.remedies.links,
            "inputs_added_to": found.remedies.base,
            "inputs": input_rows(found),
            "findings": self.findings,
        }

    def write_links(self, path: PathLike) -> None:
        """Write :attr:`links` as CSV."""
        text = csv_table(list(self.links.columns), self.links.itertuples(index=False))
        write_whole(Path(path), text.encode())


@public
def diagnose(
    run: str | Record,
    *,
    dataset: str | None = None,
    protocol: str | None = None,
    workspace: PathLike | None = None,
) -> Diagnosis:
    """Explain a run's score from the scores that the workspace keeps of it.

    Args:
        run: a record, its id, or a model as the leaderboard labels it. Of several runs with that
            label, the last is taken.
        dataset, protocol: look only among these runs.
    """
    import pandas as pd

    records, official = select_records(None, None, True, workspace)
    usable = [
        record
        for record in records
        if not is_outdated(record.metrics_version) and has_scores(record.id, workspace)
    ]
    among = (
        select_records(dataset, protocol, True, workspace)[0] if dataset or protocol else records
    )
    record = _chosen(run.id if isinstance(run, Record) else run, among, usable)
    split = load_split(record, workspace=workspace)
    leader = _leader(record, records, official)

    totals = GroupTotals(split)
    shares, ties, links = [], [], []
    for fold in split.folds:
        scores = stored(record, workspace)(fold)
        outcomes = totals.add(scores, fold)
        shares.append(explained(scores, fold, outcomes.tolerance))
        ties.append(tied_with_negatives(scores, fold, outcomes.tolerance))
        links.append(pd.DataFrame(link_columns(split.dataset, fold, scores, outcomes)))
    theirs = _totals_of(leader, split, usable, workspace) if leader else {}
    groups = {
        group: GroupResult(
            matched_links(own, split),
            tied_share(own),
            figure,
            _figure(group, theirs.get(group), split, leader) if leader else None,
        )
        for group, own in totals.by_group.items()
        if (figure := _figure(group, own, split, record))
    }
    judged = remedies(record, split, usable, workspace)
    table = pd.concat(links, ignore_index=True)
    return Diagnosis(
        Measured(record, leader, _means(shares), float(np.mean(ties)), groups, judged, table)
    )


def _chosen(name: str, records: Sequence[Record], usable: Sequence[Record]) -> Record:
    finished = [r for r in records if r.status == "finished" and not r.mistakes]
    runs = [record for record in finished if record.id == name]
    if not runs:
        labels = {label for r in finished for label in (r.label, r.model.plain_label)}
        by_file = [r for r in finished if r.model.file == name]
        label = by_file[-1].label if by_file else resolve_name(name, labels, "finished run")
        runs = [r for r in finished if label in (r.label, r.model.plain_label)]
    ids = {record.id for record in usable}
    if kept := [record for record in runs if record.id in ids]:
        return kept[-1]
    command = f": {runs[-1].command} --rerun" if runs[-1].command else "."
    raise InputError(
        f"This workspace has no current scores of {name}. Official, shared, outdated and loocv "
        f"runs cannot be diagnosed. Run the model here first{command}"
    )


def _leader(record: Record, records: Sequence[Record], official: set[str]) -> Record | None:
    (board,) = make_boards([r for r in records if r.table == record.table], official=official)
    others = (row.record for _, row in by_metric(board.models) if row.label != record.label)
    return next(others, None)


def _totals_of(
    leader: Record, split: Split, usable: Sequence[Record], workspace: PathLike | None
) -> dict[LinkGroup, list[Total]]:
    """An official record has no scores, but a run of the same model in the workspace may."""
    same = [r for r in usable if (r.table, r.label) == (leader.table, leader.label)]
    totals = GroupTotals(split)
    if scorer := stored(same[-1], workspace) if same else refitted(leader, split):
        for fold in split.folds:
            totals.add(scorer(fold), fold)
    return totals.by_group


def _figure(
    group: LinkGroup, totals: Sequence[Total] | None, split: Split, run: Record
) -> Figure | None:
    """Groups that the board shows too get the board's figure."""
    record = run if group.metric else as_record(totals, split, run) if totals else None
    metric = group.metric or RANKING_METRIC
    if record is None or (value := record.mean(metric)) is None:
        return None
    return Figure(value, estimate(record, metric))


def _means(folds: Sequence[Mapping[str, Explained]]) -> dict[str, dict[str, float | None]]:
    """Average each figure over the folds that have it."""

    def mean(values: Floats) -> float | None:
        defined = values[~np.isnan(values)]
        return float(defined.mean()) if len(defined) else None

    by_trait = {name: np.transpose([fold[name] for fold in folds]) for name in folds[0]}
    return {
        name: dict(zip(Explained._fields, map(mean, values), strict=True))
        for name, values in by_trait.items()
    }
