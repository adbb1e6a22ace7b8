"""The sections of a suite's report, as its file describes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from cdabench.errors import InputError
from cdabench.metrics.values import METRICS, RANKING_METRIC
from cdabench.suites.expansion import Planned
from cdabench.validation import resolve_name

DEFAULT_METRICS = ("auc", "aupr", "f1", RANKING_METRIC)
FIGURES = ("sweep", "bars", "roc", "pr", "training", "recall", "diseases", "embeddings", "tsne")
STUDIES = ("audit", "cases")
"""The tables that need fits of their own. Only a paper has them."""
TABLES = ("results", "time", *STUDIES)


@dataclass(frozen=True)
class Outline:
    """The runs of the grids that share a title.

    Attributes:
        baseline: the label of the run that the others are tested against.
        figures: ``None`` leaves the choice to the report.
    """

    title: str
    runs: tuple[Planned, ...]
    baseline: str | None
    metrics: tuple[str, ...]
    figures: tuple[str, ...] | None
    tables: tuple[str, ...]

    @property
    def subjects(self) -> list[Planned]:
        """The runs that an audit or a case study is of: the baseline's, or the first model's."""
        label = self.baseline or self.runs[0].label
        return [run for run in self.runs if run.label == label]


def outlines(runs: Sequence[Planned]) -> list[Outline]:
    """Gather runs into sections, or raise ``InputError``. Titled grids hide the untitled."""
    by_title: dict[str, list[Planned]] = {}
    for run in [run for run in runs if run.grid.title] or runs:
        by_title.setdefault(run.grid.title or "Results", []).append(run)
    return [_outline(title, group) for title, group in by_title.items()]


def _outline(title: str, runs: list[Planned]) -> Outline:
    def agreed(key: str) -> Any:
        values = [value for run in runs if (value := getattr(run.grid, key)) is not None]
        if any(value != values[0] for value in values):
            raise InputError(f"The grids titled {title!r} differ in `{key}`. Make them agree.")
        return values[0] if values else None

    labels = _variants(title, runs) | {run.label: run.label for run in runs}
    baseline, metrics, figures = map(agreed, ("baseline", "metrics", "figures"))
    tables = _known(agreed("tables") or ["results"], TABLES, "table")
    if figures is None and "results" not in tables:
        figures = []
    outline = Outline(
        title,
        tuple(runs),
        labels[resolve_name(baseline, labels, f"baseline of {title!r},")] if baseline else None,
        _known(metrics or DEFAULT_METRICS, METRICS, "metric"),
        None if figures is None else _known(figures, FIGURES, "figure"),
        tables,
    )
    for key in ("diseases", "top", "databases"):
        if agreed(key) is not None and "cases" not in tables:
            raise InputError(f'In {title!r}, `{key}` has no effect without "cases" in `tables`.')
    if set(tables) & set(STUDIES) and any(run.trials for run in outline.subjects):
        raise InputError(
            f"In {title!r}, an audit or a case study cannot be tuned. Remove `trials` from its "
            "grid, and give the chosen values in `params`."
        )
    return outline


def _variants(title: str, runs: list[Planned]) -> dict[str, str]:
    """Return the label of each variant that stands for a single run."""
    names: dict[str, str] = {}
    labels: dict[str, set[str]] = {}
    for run in (run for run in runs if run.variant):
        if names.setdefault(run.label, run.variant) != run.variant:
            raise InputError(
                f"In {title!r}, the variants {names[run.label]!r} and {run.variant!r} are both "
                f"{run.label}. Give them different parameters."
            )
        labels.setdefault(run.variant, set()).add(run.label)
    return {name: found.pop() for name, found in labels.items() if len(found) == 1}


def _known(given: Iterable[str], known: Sequence[str], kind: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resolve_name(name, known, kind) for name in given))
