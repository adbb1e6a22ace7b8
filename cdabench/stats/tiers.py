"""Tiers of models that cannot be told apart."""

from collections.abc import Sequence

from cdabench.records.schema import Record
from cdabench.stats.inference import ALPHA, holm, paired


def against_first(ranked: Sequence[Record], models: int) -> dict[str, float]:
    """Return the p-value of each run against the first, by id.

    The first is picked by the same figures, so the correction counts every pair of the ``models``.
    """
    tests = {r.id: test.p for r in ranked[1:] if (test := paired(ranked[0], r))}
    return dict(zip(tests, holm(list(tests.values()), models * (models - 1) // 2), strict=True))


def tiers(ranked: Sequence[Record]) -> dict[str, int]:
    """Number runs, best first, by tier. One reaches from its best run to the last that ties it."""
    found: dict[str, int] = {}
    tier = 0
    while rest := ranked[len(found) :]:
        tier, p = tier + 1, against_first(rest, len(ranked))
        last = max(place for place, run in enumerate(rest) if p.get(run.id, 1) >= ALPHA)
        found |= {run.id: tier for run in rest[: last + 1]}
    return found
