"""The leaderboard's site: an overview, and a page for each table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cdabench.files import PathLike
from cdabench.metrics.values import RANKING_METRIC
from cdabench.protocols.options import DEFAULT_SEED
from cdabench.protocols.registry import PROTOCOLS
from cdabench.records.schema import Record
from cdabench.reports import figures
from cdabench.reports.board import Row, Table, ranks_by_protocol
from cdabench.reports.render import EMPTY
from cdabench.reports.site.builder import INDEX, Picture, Site
from cdabench.stats.ranks import MeanRanks

_SKILL_FIRST = ("by-study", "temporal", *PROTOCOLS)


@dataclass(frozen=True)
class Board:
    """A table and its page. ``name`` tells it from the other tables of its protocol."""

    table: Table
    name: str
    slug: str

    def row(self, label: str) -> Row | None:
        """The finished run with this label."""
        return next((row for row in self.table.rows if row.record.label == label), None)

    def left_out(self, label: str) -> Record | None:
        """The failed or skipped run with this label."""
        return next((record for record in self.table.left_out if record.label == label), None)


@dataclass(frozen=True)
class Group:
    """The boards of one protocol, as the overview shows them."""

    protocol: str
    slug: str
    boards: list[Board]
    ranks: MeanRanks | None
    diagram: Picture | None

    @property
    def summary(self) -> str:
        """What the protocol holds out."""
        return f"{PROTOCOLS[self.protocol].summary}." if self.protocol in PROTOCOLS else ""

    def labels(self, *, control: bool) -> list[str]:
        """The models by mean rank, then as the fullest board has them; or the controls."""
        tables = sorted((board.table for board in self.boards), key=lambda t: -len(t.models))
        records = [row.record for table in tables for row in table.rows]
        records += [record for table in tables for record in table.left_out]
        ranked = self.ranks.ranks if self.ranks and not control else ()
        labels = (record.label for record in records if record.model.control == control)
        return list(dict.fromkeys([*ranked, *labels]))


def write_site(tables: Sequence[Table], folder: PathLike) -> Path:
    """Write the site of a leaderboard, and return the path of its first page.

    Other files in ``folder`` stay as they are. If one is in the way, ``InputError`` is raised.
    """
    site = Site(tables)
    boards = [
        Board(table, name, site.slug(f"{table.split.protocol} {name}"))
        for table, name in zip(tables, _names(tables), strict=True)
    ]
    ranks = ranks_by_protocol(tables)
    used = dict.fromkeys(table.split.protocol for table in tables)
    order = dict.fromkeys([*(each for each in _SKILL_FIRST if each in used), *used])
    groups = [_group(site, protocol, boards, ranks.get(protocol)) for protocol in order]
    site.page(INDEX, "overview.html", groups=groups, empty=EMPTY)
    for group in groups:
        for board in group.boards:
            site.page(
                board.slug,
                "board.html",
                board=board,
                group=group,
                groups=groups,
                metrics=list(dict.fromkeys((RANKING_METRIC, "auc", "aupr", board.table.sort)))[1:],
                pictures=_pictures(site, board),
            )
    return site.write(Path(folder))


def _names(tables: Sequence[Table]) -> list[str]:
    names, seen = [], Counter[tuple[str, str]]()
    for table in tables:
        split = table.split
        marks = ["synthetic"] * table.dataset.synthetic
        marks += [f"seed {split.seed}"] * (split.seed != DEFAULT_SEED)
        marks += [f"{split.repeats} repeats"] * (split.repeats > 1)
        name = table.dataset.name + (f" ({', '.join(marks)})" if marks else "")
        seen[name, split.protocol] += 1
        number = seen[name, split.protocol]
        names.append(name if number == 1 else f"{name}, table {number}")
    return names


def _group(site: Site, protocol: str, boards: list[Board], ranks: MeanRanks | None) -> Group:
    slug = site.slug(protocol)
    diagram = site.picture(
        f"{slug}.ranks",
        figures.ranks_figure(ranks) if ranks else None,
        "Critical-difference diagram",
        f"Mean rank by {RANKING_METRIC}. A bar joins models that cannot be told apart.",
    )
    own = [board for board in boards if board.table.split.protocol == protocol]
    return Group(protocol, slug, own, ranks, diagram)


def _pictures(site: Site, board: Board) -> list[Picture | None]:
    table, slug = board.table, board.slug
    return [
        site.picture(
            f"{slug}.intervals",
            figures.intervals_figure(table),
            "Intervals against chance",
            "The dashed line is chance. Verdicts are corrected for the number of models, so an "
            "interval can miss the line without showing skill.",
        ),
        site.picture(
            f"{slug}.time",
            figures.timing_figure(table),
            "Skill against time",
            "The median CPU time of a fit, on whichever machine made the record.",
        ),
        *site.curves(slug, table.rows),
        site.picture(
            f"{slug}.published",
            figures.published_figure(table),
            "Published against measured",
            "Each paper's figure beside the same metric for our implementation. A hollow mark "
            "comes from another matrix or protocol, and is not comparable.",
        ),
    ]
