"""How small a lead a board's tests could detect, and how many test links they rest on."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import stdtrit

from cdabench.records.schema import Record
from cdabench.stats import ALPHA, Estimate

POWER = 0.8
UNTIED_VARIANCE = 1 / 12
"""Without skill or ties, the share of its matches that a link wins is uniform from 0 to 1."""


@dataclass(frozen=True)
class Power:
    """What a board's ranking rests on, and the leads in ``matched_auc`` that it could detect.

    Attributes:
        matched_links: about how many test links of one repeat are in some match.
        lead_over_chance, lead_between_models: ``None`` if the board has no tests.
    """

    matched_links: int
    lead_over_chance: float | None = None
    lead_between_models: float | None = None


def detectable_lead(error: float, freedom: float, tests: int) -> float:
    """Return the lead that a two-sided t test finds with ``POWER`` at Holm's strictest step."""
    return error * float(stdtrit(freedom, 1 - ALPHA / (2 * tests)) + stdtrit(freedom, POWER))


def board_power(record: Record, estimates: Sequence[Estimate], models: int) -> Power | None:
    """Work it out from any finished run of a board, its rows' intervals, and its tested models.

    A model that ties most pairs has a narrow interval. So the standard error comes from the widest
    interval, and is never below that of independent links without ties.
    """
    coverage = record.mean("matched_coverage")
    if not coverage:
        return None
    links = max(round(coverage * sum(record.split.facts["test_links"].values())), 1)
    if not estimates or not record.resamples:
        return Power(links)
    freedom = min(unit.clusters for unit in record.resamples.values()) - 1
    # An interval is cut off at 0 and at 1, so its longer side is the half-width.
    widest = max(max(found.high - found.value, found.value - found.low) for found in estimates)
    error = max(widest / float(stdtrit(freedom, 1 - ALPHA / 2)), (UNTIED_VARIANCE / links) ** 0.5)
    pairs = models * (models - 1) // 2
    return Power(
        links,
        detectable_lead(error, freedom, max(models, 1)),
        detectable_lead(error * 2**0.5, freedom, max(pairs, 1)),
    )
