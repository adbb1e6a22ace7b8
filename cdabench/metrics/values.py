"""The metrics' names, and the value of one that is undefined."""

from dataclasses import dataclass

METRICS_VERSION = 3
"""Raised by any change that can move a figure. Only runs of one version share a table."""

RANKING_METRIC = "matched_auc"
RESAMPLES = 500
RESAMPLED = (
    RANKING_METRIC,
    "matched_auc_warm",
    "matched_auc_cold",
    "matched_top_tenth",
    "auc",
    "aupr",
)
"""The metrics that have intervals and paired tests."""
METRICS = (
    "matched_auc",
    "matched_auc_warm",
    "matched_auc_cold",
    "matched_top_tenth",
    "matched_coverage",
    "auc",
    "aupr",
    "f1",
    "precision",
    "recall",
    "accuracy",
    "mcc",
    "auc_all",
    "aupr_all",
    "rank_auc",
    "mrr",
    "recall_at_10",
    "recall_at_50",
)


@dataclass(frozen=True)
class Undefined:
    """Stands for a metric that has no value, and says why."""

    reason: str


type Values = dict[str, float | Undefined]
