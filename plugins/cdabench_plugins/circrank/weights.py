"""Learning how much each kind of evidence is worth, on links hidden from the graph."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from cdabench import Floats, Ints, Pairs
from cdabench_plugins.circrank.evidence import Evidence, Graph


class Round(NamedTuple):
    """Hidden links: for each, evidence and an offset for every disease, and the true disease."""

    evidence: dict[str, Floats]
    offsets: Floats
    diseases: Ints


def hide_links(
    evidence: Evidence, graph: Graph, links: Pairs, rounds: int, examples: int
) -> Iterator[Round]:
    """Hide each of ``rounds`` parts of the links in turn, until ``examples`` links were hidden."""
    for part in filter(len, np.array_split(links, rounds)):
        if examples <= 0:
            return
        rest, (rows, diseases) = graph.without(part), part[:examples].T
        examples -= len(rows)
        # A disease that the circRNA is still linked to cannot be the hidden one.
        offsets = np.where(rest.links[rows].toarray() > 0, -np.inf, np.log(rest.popularity))
        yield Round(dict(evidence.of(rest, rows)), offsets, diseases)


def fit_weights(rounds: Iterable[Round], penalty: float) -> dict[str, float]:
    """Maximise the penalised likelihood of the hidden diseases under a softmax.

    No weight is negative: a relative's link is never a reason against a pair.
    """
    parts = list(rounds)
    names = list(parts[0].evidence) if parts else []
    if not names:
        return {}
    values = np.array([np.concatenate([part.evidence[x] for part in parts]) for x in names])
    offsets = np.concatenate([part.offsets for part in parts])
    truth = np.arange(len(offsets)), np.concatenate([part.diseases for part in parts])

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs = log_softmax(offsets + np.tensordot(weights, values, 1), axis=1)
        errors = np.exp(logs)
        errors[truth] -= 1
        value = penalty * weights @ weights / 2 - logs[truth].sum()
        return float(value), penalty * weights + np.tensordot(values, errors, 2)

    bounds = [(0, None)] * len(names)
    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds)
    return dict(zip(names, best.x.tolist(), strict=True))
