"""The leaderboard of a workspace, with the official records merged in."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cdabench.errors import InputError
from cdabench.files import PathLike, atomic
from cdabench.importing.registry import registered_names
from cdabench.metrics.values import METRICS, RANKING_METRIC
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.naming import known_records
from cdabench.records.schema import Record
from cdabench.reports.board import Board, make_boards
from cdabench.reports.formats import FORMATS, render_leaderboard
from cdabench.reports.frames import BOARD_COLUMNS, board_objects, frame
from cdabench.reports.sections import SuiteReport
from cdabench.validation import applied_to, public, resolve_name

if TYPE_CHECKING:
    import pandas as pd


def select_records(
    dataset: str | None, protocol: str | None, official: bool | None, workspace: PathLike | None
) -> tuple[list[Record], set[str]]:
    """Return the chosen records, the user's own last, and the ids of the official ones."""
    known = known_records(workspace)
    records = known.own if official is False else known.shipped + known.own
    if official is None and known.own and not (dataset or protocol):
        in_use = {record.table for record in known.own}
        records = [record for record in records if record.table in in_use]
    if dataset:
        records = _on_dataset(records, dataset, workspace)
    if protocol:
        name = resolve_name(protocol, PROTOCOLS, "protocol")
        records = [record for record in records if record.split.protocol == name]
    return records, known.official


def _on_dataset(records: list[Record], dataset: str, workspace: PathLike | None) -> list[Record]:
    """Keep the records of a dataset that is given by name, or as the file that was run."""

    def names(record: Record) -> set[str]:
        typed = record.split.options.dataset
        return {name.casefold() for name in (record.dataset.name, typed, Path(typed).stem)}

    if found := [record for record in records if dataset.casefold() in names(record)]:
        return found
    known = {*registered_names(workspace), *(record.dataset.name for record in records)}
    given = Path(dataset).stem if Path(dataset).is_file() else dataset
    name = resolve_name(given, known, "dataset")
    return [record for record in records if record.dataset.name == name]


def tables_of(runs: Sequence[Record], workspace: PathLike | None) -> list[Board]:
    """Return boards of just these runs, with the ranks and verdicts that the leaderboard gives."""
    records, official = select_records(None, None, True, workspace)
    splits = {run.table for run in runs}
    rows = {(run.table, run.label) for run in runs}
    others = [r for r in records if r.table in splits and (r.table, r.label) not in rows]
    ids = {run.id for run in runs}
    return [board.only(ids) for board in make_boards([*others, *runs], official=official)]


@public
def leaderboard_tables(
    *,
    dataset: str | None = None,
    protocol: str | None = None,
    sort: str = RANKING_METRIC,
    official: bool | None = None,
    workspace: PathLike | None = None,
) -> list[Board]:
    """Rank a workspace's records, without loading any data or model.

    Official records join the tables that the workspace has runs in. All of them are shown if the
    workspace is empty, if a filter is given, or if ``official`` is true; none if it is false.
    """
    sort = resolve_name(sort, METRICS, "metric")
    records, shipped = select_records(dataset, protocol, official, workspace)
    return make_boards(records, sort, shipped)


@applied_to(leaderboard_tables)
def leaderboard(tables: list[Board]) -> pd.DataFrame:
    """Return the leaderboard with a row for each run. See :func:`leaderboard_tables`."""
    return frame(board_objects(tables), BOARD_COLUMNS)


def write_leaderboard(
    tables: Sequence[Board] | SuiteReport,
    output: PathLike,
    form: str = "table",
    *,
    all_figures: bool = False,
    workspace: PathLike | None = None,
) -> Path:
    """Write the tables, or a suite's report, to a file or, for ``html``, a folder.

    Returns the file to open. A site has PDF and PNG copies of the figures that show your own runs,
    or with ``all_figures`` of every one. It also shows the audits of its models in ``workspace``.
    """
    path = Path(output)
    if resolve_name(form, FORMATS, "format") == "html":
        from cdabench.reports.site.builder import write_site  # Loads matplotlib and jinja2.

        return write_site(tables, path, all_figures=all_figures, workspace=workspace)
    if path.is_dir():
        raise InputError(f"{path} is a folder; the {form} format needs a file name.")
    with atomic(path) as temporary:
        temporary.write_text(render_leaderboard(tables, form), encoding="utf-8")
    return path
