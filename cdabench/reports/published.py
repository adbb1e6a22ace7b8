"""A paper's figures for a run, and whether ours can be set against them."""

from collections.abc import Mapping
from dataclasses import dataclass

from cdabench.records.schema import Record
from cdabench.text import cell

AUC_KINDS = ("auc", "auc_all", "rank_auc")


@dataclass(frozen=True)
class Claim:
    """Published figures. ``obstacle`` says why ours cannot be compared with them, if so."""

    metrics: Mapping[str, float]
    obstacle: str | None

    @property
    def headline(self) -> str:
        """The metric that stands for the paper: its kind of AUC, if it reports one."""
        return next(name for name in (*AUC_KINDS, *self.metrics) if name in self.metrics)

    @property
    def figure(self) -> float:
        """The published value of the headline metric."""
        return self.metrics[self.headline]

    @property
    def standing(self) -> str:
        """Whether the figures are comparable, in a few words."""
        return f"not comparable: {self.obstacle}" if self.obstacle else "same matrix, 5 folds"

    def beside(self, record: Record | None, skip: tuple[str, ...] = ()) -> str:
        """List the published figures, each with the run's own."""
        return ", ".join(
            f"{name} {cell(value)}"
            + (f" (here {cell(record.mean(name))})" if record and name in record.metrics else "")
            for name, value in self.metrics.items()
            if name not in skip
        )


def claim(record: Record | None, given: Mapping[str, float] | None = None) -> Claim | None:
    """Return the ``given`` figures, else those that the record carries, if there are any.

    A record carries the figures of the model as published, so they are not set beside a variant.
    """
    if record is None:
        return Claim(given, "no run here") if given else None
    metrics = given or ({} if record.model.changed else record.model.published)
    differs = {
        "matrix": not record.model.published_on_this_data,
        "protocol": record.split.protocol != "5fold" or not record.model.published_as_5fold,
    }
    what = " and ".join(name for name, different in differs.items() if different)
    return Claim(metrics, f"another {what}" if what else None) if metrics else None


def above_ceiling(record: Record) -> float | None:
    """Return the AUC published for the model on this matrix, if it passes the folds' ceiling."""
    model = record.model
    if model.changed or not model.published_on_this_data:
        return None
    figure = model.published.get("auc", 0)
    return figure if figure > record.split.facts.get("ceiling", 1) else None
