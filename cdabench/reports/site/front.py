"""The finding that the front page tells, from whichever boards and audits the site has."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from cdabench.metrics.values import RANKING_METRIC
from cdabench.protocols.mistakes import Condition
from cdabench.records.schema import Record
from cdabench.reports.audits import StoredAudit
from cdabench.reports.provisos import current_first
from cdabench.reports.published import AUC_KINDS, Claim, claim
from cdabench.reports.site.cells import Scale
from cdabench.reports.site.contents import SKILL_PROTOCOLS, BoardPage, Contents

_COLUMNS = 10


@dataclass(frozen=True)
class Gap:
    """A paper's AUC, and the same kind of AUC as measured here."""

    record: Record
    paper: Claim
    measured: float


class Front:
    """``papers`` is the board that is most like the papers', and ``skill`` the strictest one."""

    def __init__(self, site: Contents) -> None:
        self._site = site
        random_folds = (board for board in site.papers_first if board.protocol == "5fold")
        self.papers = next(random_folds, None)
        strict = (b for b in site.ranked if b.protocol in SKILL_PROTOCOLS and b.leader)
        self.skill = max(
            strict,
            key=lambda b: (b.is_usual, not b.is_outdated, b.protocol == "by-study", len(b.models)),
            default=None,
        )

    @cached_property
    def gaps(self) -> list[Gap]:
        """Each published AUC on the papers' board: the comparable ones, then the highest."""
        found = [
            Gap(row.record, paper, ours)
            for row in (self.papers.models if self.papers else ())
            if (paper := claim(row.record))
            and paper.headline in AUC_KINDS
            and (ours := row.record.mean(paper.headline)) is not None
        ]
        return sorted(found, key=lambda gap: (bool(gap.paper.obstacle), -gap.paper.figure))

    @cached_property
    def shortcut(self) -> Record | None:
        """The control with the highest AUC on the papers' board."""
        controls = (row.record for row in (self.papers.controls if self.papers else ()))
        return max(controls, key=lambda record: record.mean("auc") or 0, default=None)

    @property
    def auc_axis(self) -> Scale:
        """The scale of the gaps."""
        return Scale.over([1, *(gap.measured for gap in self.gaps)])

    @cached_property
    def audits(self) -> list[StoredAudit]:
        """The audits of one version of the metrics, first those that can be set against a paper."""

        def likeness(audit: StoredAudit) -> tuple[bool, bool, bool]:
            paper = claim(audit.safe)
            return not paper, bool(paper and paper.obstacle), not audit.smallest

        # A submission's audit is on other data than the papers', and stays on its own page.
        audits = [audit for audit in self._site.audits if not audit.safe.model.submitted]
        newest = min((x.safe.metrics_version for x in audits), key=current_first, default=None)
        alike = (audit for audit in audits if audit.safe.metrics_version == newest)
        return sorted(alike, key=likeness)[:_COLUMNS]

    @property
    def conditions(self) -> list[Condition]:
        """The conditions that every audit has."""
        shown = [audit.conditions for audit in self.audits]
        return [made for made in shown[0] if all(made in conditions for conditions in shown)]

    @property
    def across(self) -> list[list[BoardPage]]:
        """The circRNA boards, in few tables. A table has one version of the metrics."""
        boards = sorted(
            self._site.ranked, key=lambda b: (current_first(b.metrics_version), b is not self.skill)
        )
        versions = (list(group) for _, group in groupby(boards, lambda b: b.metrics_version))
        return [x[at : at + _COLUMNS] for x in versions for at in range(0, len(x), _COLUMNS)]

    @staticmethod
    def runs(boards: list[BoardPage], *, control: bool) -> list[Record]:
        """A run for each label: as the first board ranks them, then as the others add to them."""
        records = []
        for board in boards:
            finished = (row.record for row in board.models + board.controls)
            records += sorted(finished, key=lambda record: -(record.mean(RANKING_METRIC) or 0))
        records += [row.record for board in boards for row in board.unranked]
        records += [record for board in boards for record in board.left_out]
        return list({r.label: r for r in records if r.model.control == control}.values())
