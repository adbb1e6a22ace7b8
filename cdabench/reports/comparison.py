"""Comparing two runs on the same folds."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.metrics.values import RANKING_METRIC, RESAMPLED, RESAMPLES
from cdabench.records.schema import Record
from cdabench.reports import provisos
from cdabench.reports.board import Board, standing_runs
from cdabench.reports.leaderboard import select_records
from cdabench.reports.publishable import publishable, replacements
from cdabench.stats import ALPHA, Estimate, covers_seeds, paired
from cdabench.validation import public, resolve_name

if TYPE_CHECKING:
    import pandas as pd


_MATCHED = (
    "matched AUC: how often a test link outscores, for its disease, the {rna} of another test "
    "link that is as well studied and named alike; chance is 0.5"
)
_MEANINGS = {
    RANKING_METRIC: _MATCHED,
    "matched_auc_warm": f"{_MATCHED}. Only test links with both ends in training counted",
    "matched_auc_cold": f"{_MATCHED}. Only test links with an end absent from training counted",
    "matched_top_tenth": "the share of test links in the top tenth, for their disease, of the "
    "{rna}s of other test links that are as well studied and named alike; chance is 0.1",
    "auc": "the AUC of test links against sampled unknown pairs, which degrees alone can raise",
    "aupr": "the average precision of test links against sampled unknown pairs, which degrees "
    "alone can raise",
}


@public
def compare(
    first: str,
    second: str,
    *,
    metric: str = RANKING_METRIC,
    dataset: str | None = None,
    protocol: str | None = None,
    workspace: PathLike | None = None,
) -> pd.DataFrame:
    """Return ``first`` minus ``second`` in a metric, on every split that both ran on.

    Each is a label as the leaderboard shows it, or a record's id. A row has the paired difference,
    its 95% interval and p-value, a verdict, and a methods paragraph. Current runs come first.
    """
    import pandas as pd

    metric = resolve_name(metric, RESAMPLED, "metric with an interval")
    records, official = select_records(dataset, protocol, True, workspace)
    finished = [r for r in records if r.status == "finished" and not r.mistakes]
    ones = _runs_of(first, finished, official)
    others = _runs_of(second, finished, official)
    shared = [(a, b) for a in ones for b in others if a.table == b.table]
    if not shared:
        advice = "Run both with the same --dataset, --protocol, --seed and --repeats."
        if provisos.outdated([*ones, *others]):
            advice += " Outdated runs, official or not, are never compared with current ones."
        raise InputError(
            f"{first} and {second} have no finished runs on the same data and split. {advice}"
        )
    rows = [_row(a, b, metric, gap) for a, b in shared if (gap := paired(a, b, metric))]
    if not rows:
        raise InputError(
            f"{first} and {second} cannot be tested: on their splits {metric} is undefined, "
            "the records are too old to have its resamples, or there are "
            "too few independent test links."
        )
    order = ["outdated", "dataset", "protocol", "seed"]
    return pd.DataFrame(rows).sort_values(order, ignore_index=True)


def _runs_of(name: str, records: list[Record], official: Collection[str]) -> list[Record]:
    """A label without its mark stands for each of the runs that the marks tell apart."""
    if by_id := [record for record in records if record.id == name]:
        return by_id
    labels = {label for record in records for label in (record.label, record.model.plain_label)}
    label = resolve_name(name, labels, "finished run")
    return [r for r in standing_runs(records, official) if label in (r.label, r.model.plain_label)]


def _verdict(first: Record, second: Record, gap: Estimate) -> str:
    def name(record: Record) -> str:
        return provisos.marked(record.label, record)

    if first.model.allowed_inputs or second.model.allowed_inputs:
        return "There is no verdict."
    if gap.p >= ALPHA:
        return f"{name(first)} and {name(second)} cannot be told apart."
    ahead, behind = (first, second) if gap.value > 0 else (second, first)
    return f"{name(ahead)} is ahead of {name(behind)}. {ahead.model.caveat}".strip()


def _row(first: Record, second: Record, metric: str, gap: Estimate) -> dict[str, Any]:
    said = provisos.provisos([first, second])
    return {
        "dataset": first.dataset.name,
        "protocol": first.split.protocol,
        "seed": first.split.seed,
        "metric": metric,
        "table": Board.of(first).title,
        "first": first.label,
        "second": second.label,
        "first_value": first.mean(metric),
        "second_value": second.mean(metric),
        "difference": gap.value,
        "low": gap.low,
        "high": gap.high,
        "p": gap.p,
        "verdict": " ".join([_verdict(first, second, gap), *said]),
        "methods": _methods(first, second, metric, gap),
        "unverified": bool(first.model.unverified or second.model.unverified),
        "outdated": provisos.is_outdated(first.metrics_version),
    }


def _methods(first: Record, second: Record, metric: str, gap: Estimate) -> str:
    first, second = runs = publishable([first, second])
    data = first.dataset
    split = first.split
    name = f"the synthetic dataset {data.name}" if data.synthetic else data.name
    units = " and, separately, ".join(first.resamples)
    widest = f", keeping the wider interval ({gap.unit})" if len(first.resamples) > 1 else ""
    meaning = _MEANINGS[metric].format(rna=data.kind.label)
    by_catalogue = not (data.is_reference or provisos.is_outdated(first.metrics_version))
    if metric.startswith("matched") and by_catalogue:
        meaning += ". The two circRNAs of a match were also listed in the same catalogues, if known"
    seeds = " It includes the variation between seeds." if covers_seeds(first) else ""
    p = "p < 0.001" if gap.p < 0.001 else f"p = {gap.p:.3f}"
    text = (
        f"We compared {first.label} with {second.label} on {name} ({data.size}) using cdabench "
        f"{first.versions.get('cdabench', '')}, under its {split.protocol} protocol (seed "
        f"{split.seed}, {len(first.folds)} fold(s) in {split.repeats} repeat(s)). Both were given "
        "the same training and validation links, with rows and columns shuffled. The metric was "
        f"{meaning}. It was "
        f"{first.mean(metric):.3f} and {second.mean(metric):.3f}, a paired "
        f"difference of {gap.value:+.3f} (95% interval {gap.low:+.3f} to {gap.high:+.3f}; "
        f"two-sided {p}, not corrected for other comparisons). The interval is a t interval with "
        f"the standard error from {RESAMPLES} bootstrap resamples of {units}{widest}.{seeds}"
    )
    return " ".join([text, *replacements(runs), *provisos.provisos(runs)])
