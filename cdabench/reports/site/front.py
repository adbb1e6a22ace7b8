"""The finding that the front page tells, from whichever boards and audits the site has."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from cdabench.metrics.values import RANKING_METRIC
from cdabench.records.schema import Record
from cdabench.reports.audits import StoredAudit, in_order
from cdabench.reports.board import Row
from cdabench.reports.published import AUC_KINDS, Claim, claim
from cdabench.reports.site.cells import Scale
from cdabench.reports.site.contents import SKILL_PROTOCOLS, Board, Contents

_COLUMNS = 10


@dataclass(frozen=True)
class Gap:
    """A paper's AUC, and the same kind of AUC as measured here."""

    record: Record
    paper: Claim
    published: float
    measured: float


@dataclass(frozen=True)
class Across:
    """Boards of one version of the metrics, side by side."""

    boards: list[Board]

    def runs(self, *, control: bool) -> list[Record]:
        """A run for each label: as the first board ranks them, then as the others add to them."""
        rows = [row for board in self.boards for row in _by_skill(board.table.rows)]
        records = [row.record for row in rows]
        records += [record for board in self.boards for record in board.table.left_out]
        return list({r.label: r for r in records if r.model.control == control}.values())


class Front:
    """``papers`` is the board that is most like the papers', and ``skill`` the strictest one."""

    def __init__(self, site: Contents) -> None:
        self._site = site
        random_folds = (each for each in site.papers_first if each.protocol == "5fold")
        self.papers = next(random_folds, None)
        strict = (b for b in site.boards if b.protocol in SKILL_PROTOCOLS and b.table.leader)
        self.skill = max(
            strict,
            key=lambda b: (b.is_usual, b.protocol == "by-study", len(b.table.models)),
            default=None,
        )

    @cached_property
    def gaps(self) -> list[Gap]:
        """Each published AUC on the papers' board: the comparable ones, then the highest."""
        found = [
            Gap(row.record, paper, paper.metrics[paper.headline], ours)
            for row in (self.papers.table.models if self.papers else ())
            if (paper := claim(row.record))
            and paper.headline in AUC_KINDS
            and (ours := row.record.mean(paper.headline)) is not None
        ]
        return sorted(found, key=lambda gap: (bool(gap.paper.obstacle), -gap.published))

    @cached_property
    def shortcut(self) -> Record | None:
        """The control with the highest AUC on the papers' board."""
        controls = (row.record for row in (self.papers.table.controls if self.papers else ()))
        return max(controls, key=lambda record: record.mean("auc") or 0, default=None)

    @property
    def auc_axis(self) -> Scale:
        """The scale of the gaps."""
        return Scale.over([1, *(gap.measured for gap in self.gaps)])

    @cached_property
    def audits(self) -> list[StoredAudit]:
        """The audits, first those that can be set against a paper."""

        def likeness(audit: StoredAudit) -> tuple[bool, bool, bool]:
            paper = claim(audit.safe)
            return not paper, bool(paper and paper.obstacle), not audit.smallest

        return sorted(self._site.audits, key=likeness)[:_COLUMNS]

    @property
    def conditions(self) -> list[str]:
        """The conditions that every audit has."""
        shared = (set(each.conditions) for each in self.audits)
        return in_order(list(set.intersection(*shared)))

    @property
    def across(self) -> list[Across]:
        """Every board, in as few tables as can be read."""
        boards = sorted(self._site.boards, key=lambda b: (-_version(b), b is not self.skill))
        versions = (list(each) for _, each in groupby(boards, _version))
        return [
            Across(each[at : at + _COLUMNS])
            for each in versions
            for at in range(0, len(each), _COLUMNS)
        ]


def _version(board: Board) -> int:
    return board.table.metrics_version


def _by_skill(rows: tuple[Row, ...]) -> list[Row]:
    return sorted(rows, key=lambda row: -(row.record.mean(RANKING_METRIC) or 0))
