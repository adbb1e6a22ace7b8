"""The leaderboard of a workspace, with the official records merged in."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cdabench.files import PathLike
from cdabench.metrics.values import METRICS, RANKING_METRIC
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.naming import told_apart
from cdabench.records.schema import Record
from cdabench.records.store import read_records, records_folder, shipped_records
from cdabench.reports.board import Table, make_tables
from cdabench.reports.frames import BOARD_COLUMNS, board_objects, frame
from cdabench.validation import applied_to, public, resolve_name

if TYPE_CHECKING:
    import pandas as pd


def select_records(
    dataset: str | None, protocol: str | None, official: bool | None, workspace: PathLike | None
) -> tuple[list[Record], set[str]]:
    """Return the chosen records, the user's own last, and the ids of the official ones."""
    own = read_records(records_folder(workspace))
    ids = {record.id for record in shipped_records()}
    records = told_apart([*shipped_records(), *own], ids)
    if official is False:
        records = records[len(ids) :]
    elif official is None and own and not (dataset or protocol):
        in_use = {record.table for record in own}
        records = [record for record in records if record.table in in_use]
    if dataset:
        records = _on_dataset(records, dataset, workspace)
    if protocol:
        name = resolve_name(protocol, PROTOCOLS, "protocol")
        records = [record for record in records if record.split.protocol == name]
    return records, ids


def _on_dataset(records: list[Record], dataset: str, workspace: PathLike | None) -> list[Record]:
    """Keep the records of a dataset that is given by name, or as the file that was run."""

    def names(record: Record) -> set[str]:
        return {
            record.dataset.name.casefold(),
            record.split.options.dataset.casefold(),
            Path(record.split.options.dataset).stem.casefold(),
        }

    if found := [record for record in records if dataset.casefold() in names(record)]:
        return found
    from cdabench.importing.registry import registered_names

    known = {*registered_names(workspace), *(record.dataset.name for record in records)}
    name = resolve_name(
        Path(dataset).stem if Path(dataset).is_file() else dataset, known, "dataset"
    )
    return [record for record in records if record.dataset.name == name]


def tables_of(runs: Sequence[Record], workspace: PathLike | None) -> list[Table]:
    """Return tables of just these runs, with the ranks and verdicts that the leaderboard gives."""
    records, official = select_records(None, None, True, workspace)
    tables, rows = {run.table for run in runs}, {(run.table, run.label) for run in runs}
    others = [r for r in records if r.table in tables and (r.table, r.label) not in rows]
    ids = {run.id for run in runs}
    return [table.only(ids) for table in make_tables([*others, *runs], official=official)]


@public
def leaderboard_tables(
    *,
    dataset: str | None = None,
    protocol: str | None = None,
    sort: str = RANKING_METRIC,
    official: bool | None = None,
    workspace: PathLike | None = None,
) -> list[Table]:
    """Rank a workspace's records, without loading any data or model.

    Official records join the tables that the workspace has runs in. All of them are shown if the
    workspace is empty, if a filter is given, or if ``official`` is true; none if it is false.
    """
    sort = resolve_name(sort, METRICS, "metric")
    records, shipped = select_records(dataset, protocol, official, workspace)
    return make_tables(records, sort, shipped)


@applied_to(leaderboard_tables)
def leaderboard(tables: list[Table]) -> pd.DataFrame:
    """Return the leaderboard with a row for each run. See :func:`leaderboard_tables`."""
    return frame(board_objects(tables), BOARD_COLUMNS)
