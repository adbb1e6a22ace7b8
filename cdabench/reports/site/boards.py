"""The leaderboard's site: a front page, a page for each table, and all that those link to."""

from collections.abc import Callable, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from cdabench.files import PathLike, workspace_path
from cdabench.metrics.values import RANKING_METRIC
from cdabench.records.store import read_records, shipped_records
from cdabench.reports import figures
from cdabench.reports.board import Table, ranks_by_protocol
from cdabench.reports.render import EMPTY
from cdabench.reports.site.builder import Picture, Site
from cdabench.reports.site.contents import INDEX, Board, Contents
from cdabench.reports.site.front import Front
from cdabench.reports.site.suites import add_suite, reproductions

AUDITS = "audits"
_CURVES = "Test links against sampled unknown pairs, averaged over the folds. The key gives the"
_FIGURES: dict[str, tuple[Callable[[Table], Figure | None], str, str]] = {
    "intervals": (
        figures.intervals_figure,
        "Intervals against chance",
        "The dashed line is chance. Verdicts are corrected for the number of models, so an "
        "interval can miss the line without showing skill.",
    ),
    "time": (
        figures.timing_figure,
        "Skill against time",
        "The median CPU time of a fit, on whichever machine made the record.",
    ),
    "roc": (lambda table: figures.roc_figure(table.rows), "ROC curves", f"{_CURVES} AUC."),
    "pr": (
        lambda table: figures.pr_figure(table.rows),
        "Precision-recall curves",
        f"{_CURVES} AUPR.",
    ),
    "published": (
        figures.published_figure,
        "Published against measured",
        "Each paper's figure beside the same metric for our implementation. A hollow mark "
        "comes from another matrix or protocol, and is not comparable.",
    ),
}


def write_site(
    tables: Sequence[Table],
    folder: PathLike,
    *,
    all_figures: bool = False,
    workspace: PathLike | None = None,
) -> Path:
    """Write the site of a leaderboard, and return the path of its first page.

    Official rows bring the shipped audits and reproductions with them. Other files in ``folder``
    stay as they are. If one is in the way, ``InputError`` is raised.
    """
    official = any(row.official for table in tables for row in table.rows)
    audited = shipped_records(AUDITS) if official else []
    audited += read_records(workspace_path(workspace) / AUDITS)
    site = Site(Contents(tables, reproductions() if official else [], audited, workspace))
    contents, everything = site.contents, site.downloads("results", tables)
    site.page(INDEX, "front.html", front=Front(contents), empty=EMPTY, download=everything)
    own = {b.protocol for b in contents.boards if _has_own_runs(b)}
    ranks = ranks_by_protocol(tables)
    diagrams = {
        protocol: site.picture(
            f"{protocol}.ranks",
            figures.ranks_figure(each),
            "Critical-difference diagram",
            "Mean rank by matched AUC. A bar joins models that cannot be told apart.",
            for_print=all_figures or protocol in own,
        )
        for protocol, each in ranks.items()
    }
    site.page("boards", "boards.html", ranks=ranks, diagrams=diagrams, download=everything)
    for board in contents.boards:
        site.page(
            board.slug,
            "board.html",
            board=board,
            metrics=list(dict.fromkeys((RANKING_METRIC, "auc", "aupr", board.table.sort)))[1:],
            pictures=_pictures(site, board, all_figures or _has_own_runs(board)),
            download=site.downloads(board.slug, [board.table]),
        )
    for suite in contents.suites:
        add_suite(site, suite, whole=all_figures)
    return site.write(Path(folder))


def _has_own_runs(board: Board) -> bool:
    return not all(row.official for row in board.table.rows)


def _pictures(site: Site, board: Board, for_print: bool) -> list[Picture | None]:
    return [
        site.picture(f"{board.slug}.{name}", draw(board.table), title, text, for_print=for_print)
        for name, (draw, title, text) in _FIGURES.items()
    ]
