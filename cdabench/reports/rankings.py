"""Mean ranks across the datasets of a protocol."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cdabench.reports.board import Board, Row, by_metric
from cdabench.reports.provisos import version_marks
from cdabench.stats import MeanRanks, mean_ranks


@dataclass(frozen=True)
class ProtocolRanks:
    """The mean ranks under one protocol and version of the metrics, and the rows behind them."""

    protocol: str
    metrics_version: int
    means: MeanRanks
    rows: tuple[Row, ...]

    @property
    def title(self) -> str:
        """The protocol, and whether the ranks are outdated."""
        return ", ".join([self.protocol, *version_marks(self.metrics_version)])


def rankings(boards: Sequence[Board]) -> list[ProtocolRanks]:
    """Rank models across the real circRNA datasets of each protocol, by their fullest boards."""
    fullest: dict[tuple[str, int], dict[str, Board]] = defaultdict(dict)
    for board in sorted(boards, key=lambda board: len(board.models)):
        if board.is_usual and not board.dataset.is_reference:
            fullest[board.split.protocol, board.metrics_version][board.dataset.name] = board
    found = []
    for (protocol, version), by_dataset in sorted(fullest.items()):
        results = [
            (name, board.dataset.family, {row.label: x for x, row in by_metric(board.models)})
            for name, board in sorted(by_dataset.items())
        ]
        if means := mean_ranks(results):
            rows = (row for name in means.datasets for row in by_dataset[name].models)
            ranked = tuple(row for row in rows if row.label in means.ranks)
            found.append(ProtocolRanks(protocol, version, means, ranked))
    return found
