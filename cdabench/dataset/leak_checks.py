"""The structural tests, which catch an input that was computed from all links.

No test knows a formula. Each measures how closely the input follows the full matrix, and is
compared with what it gives when the rows are matched at random.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.arrays import (
    Bools,
    Floats,
    Ints,
    Pairs,
    auc_from_ranks,
    generator,
    incidence,
    mid_ranks,
)
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import InputTable
from cdabench.errors import DataError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_ROWS = 600
"""More rows are sampled, which leaves 180,000 cells. So are more columns of the links."""
BLOCK_COLUMNS = 2048
"""A wide input is read this many columns at a time, which bounds the memory."""
_SHUFFLES, _DEVIATIONS = 20, 4
_TESTS = {
    "fixed_by_distance": (0.1, "{:.0%} of its cells are fixed by how far two rows' links differ"),
    "follows_distance": (
        0.8,
        "its cells follow how far two rows' links differ (correlation {:.2f})",
    ),
    "shared_link_auc": (0.85, "its cells tell which two rows share a link (AUC {:.3f})"),
    "restated_links": (0.2, "single columns of it restate {:.0%} of the links"),
    "counts_links": (1, "a column of it counts each row's links"),
}
_Test = Callable[[Ints], float]


@dataclass(frozen=True)
class Probe:
    """What an input alone predicts, with a 95% confidence interval, over this many ``links``."""

    matched_auc: float
    low: float
    high: float
    links: int

    def __str__(self) -> str:
        return f"{self.matched_auc:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Screening:
    """The ``figures`` of the structural tests, the ``probe``, and in words any ``evidence``."""

    figures: dict[str, float]
    evidence: str
    probe: Probe | None = None

    def refuse_leak(self, name: str, input_name: str = "") -> None:
        """Raise if it leaks. A dataset's own similarity has no ``input_name``."""
        if self.evidence:
            allow = f"--allow-input {input_name}"
            if not input_name:
                allow = "--input semantics=FILE --allow-input semantics"
            raise DataError(
                f"{name} is refused, as it behaves as if computed from the links themselves: "
                f"{self.evidence}. It would leak test links. Compute such things from each fold's "
                "training links. `cdabench review` and `cdabench audit` show what it adds. "
                f"To run with it all the same, marked and unranked, give {allow}."
            )


def screen(table: InputTable, links: Pairs, shape: tuple[int, int]) -> Screening:
    """Run the structural tests on an input, against all links of a dataset."""
    rng = generator("screen")
    profiles = incidence(links, shape)
    if table.side == "disease":
        profiles = profiles.T.tocsr()
    rows = np.flatnonzero(table.known)
    if len(rows) < 6:
        return Screening({}, "")
    rows = np.sort(rng.permutation(rows)[:MAX_ROWS])
    figures: dict[str, float] = {}
    evidence: dict[str, str] = {}
    for name, test in _tests(table, rows, profiles[rows]):
        limit, words = _TESTS[name]
        value = test(np.arange(len(rows)))
        figures[name] = max(value, figures.get(name, 0))
        if value >= limit:
            null = np.array([test(rng.permutation(len(rows))) for _ in range(_SHUFFLES)])
            margin = limit if name == "fixed_by_distance" else 0
            if value - null.mean() > max(_DEVIATIONS * null.std(), margin):
                evidence[name] = words.format(figures[name])
    return Screening(figures, ", and ".join(evidence.values()))


def votes(table: InputTable, links: Floats) -> Floats:
    """Score pairs by an input alone: similar rows vote for their links, by their similarity."""
    own = links.T if table.axis else links
    if table.shape == "similarity":
        scores = table.values @ own
    else:
        unit = _unit(table.values)
        scores = unit @ (unit.T @ own)
    return np.asarray(scores.T if table.axis else scores)


def _similarity(table: InputTable, rows: Ints, standardised: bool) -> Floats:
    """Return a similarity as it is, whether two texts are equal, or the cosine of the rows."""
    if table.shape == "text":
        _, texts = np.unique(table.values[rows], return_inverse=True)
        return np.asarray(np.equal.outer(texts, texts), dtype=float)
    if table.shape == "similarity":
        return np.asarray(table.values[np.ix_(rows, rows)])
    values = _unit(table.values[rows].T, centred=True).T if standardised else table.values[rows]
    unit = _unit(values)
    cosines: Floats = unit @ unit.T
    return cosines


def _tests(table: InputTable, rows: Ints, profiles: csr_array) -> Iterator[tuple[str, _Test]]:
    shared = (profiles @ profiles.T).toarray().astype(np.int64)
    degrees, upper = shared.diagonal(), np.triu_indices(len(rows), 1)
    distance = degrees[:, None] + degrees - 2 * shared

    has_columns = table.shape in ("features", "links")

    def of(matrix: Ints, measure: Callable[[Ints], float], order: Ints) -> float:
        return measure(matrix[order[upper[0]], order[upper[1]]])

    for standardised in (False, True) if has_columns else (False,):
        cells = _similarity(table, rows, standardised)[upper]
        # Rounding to six digits undoes the noise of arithmetic.
        fraction, exponent = np.frexp(cells)
        levels = np.unique(np.ldexp(fraction.round(6), exponent), return_inverse=True)[1]
        ranks = mid_ranks(levels)
        yield "fixed_by_distance", partial(of, distance, partial(_fixed, levels))
        yield "follows_distance", partial(of, distance, partial(_correlation, ranks))
        yield "shared_link_auc", partial(of, shared, partial(_auc, ranks))
    if has_columns:
        common = np.flatnonzero(profiles.sum(axis=0) > 2)
        sample = generator("screen").permutation(common)[:MAX_ROWS]
        linked = profiles[:, sample].toarray().T
        shares = linked.sum(axis=1) / max(degrees.sum(), 1) * len(common) / max(len(sample), 1)
        columns = table.values[rows].T
        yield "restated_links", partial(_restated, linked, shares, _unit(columns, centred=True))
        ranked = np.array([mid_ranks(column) for column in columns])
        counts = mid_ranks(degrees)[None], np.ones(1), _unit(ranked, centred=True)
        yield "counts_links", partial(_restated, *counts, closeness=0.98)


def _restated(
    targets: Floats, shares: Floats, columns: Floats, order: Ints, closeness: float = 0.9
) -> float:
    """Add up the shares of the targets that some column closely correlates with."""
    unit = _unit(targets[:, order], centred=True)
    closest = np.zeros(len(targets))
    for start in range(0, len(columns), BLOCK_COLUMNS):
        correlations = np.abs(unit @ columns[start : start + BLOCK_COLUMNS].T)
        closest = np.maximum(closest, correlations.max(axis=1))
    return float(shares[closest > closeness].sum())


def _fixed(levels: Ints, distances: Ints) -> float:
    """The share of cells whose value recurs, and always at one distance."""
    counts = np.bincount(levels)
    means = np.bincount(levels, distances) / counts
    strays = np.bincount(levels, distances != means[levels])
    return float(counts[(counts > 1) & (strays == 0)].sum() / len(levels))


def _correlation(ranks: Floats, distances: Ints) -> float:
    first, second = _unit(np.vstack([ranks, mid_ranks(distances)]), centred=True)
    return abs(float(first @ second))


def _auc(ranks: Floats, shared: Ints) -> float:
    """A distance tells as much as a similarity, so the result is never below one half."""
    value = auc_from_ranks(ranks, shared > 0)
    return max(value, 1 - value)


def _unit(rows: Floats, *, centred: bool = False) -> Floats:
    rows = rows - rows.mean(axis=1, keepdims=True) if centred else rows
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    unit: Floats = np.divide(rows, norms, out=np.zeros(rows.shape), where=norms > 1e-12)
    return unit


RESTATES_AUC = 0.9
_NOTES = {
    "semantics": "From an ontology, or screened against the links.",
    "names": "One paper's RNAs share a name format, which random splits reward.",
    "host_genes": "Describes the circRNA alone, as first reported.",
    "sequences": "Describes the RNA alone. Aliases share one.",
    "mirnas": "Measured by counting miRNAs that a circRNA and a disease share.",
    "lncrnas": "Measured by counting paths through a miRNA and a lncRNA.",
}


def check_inputs(dataset: Dataset) -> dict[str, dict[str, Any]]:
    """Describe each side input.

    ``path_auc`` is how well paths alone, with no link, rank the links above unknown pairs.
    ``mean_links`` compares circRNAs with and without the input, as its presence can be a hint.
    """
    side, (height, width) = dataset.side, dataset.shape
    report: dict[str, dict[str, Any]] = {
        name: {"note": _NOTES.get(name, ""), "restates_labels": False} for name in side.available
    }
    for name, values in (("host_genes", side.host_genes), ("sequences", side.sequences)):
        if values is not None:
            report[name] |= _presence(dataset, values != "")
    if mirnas := side.mirnas:
        binding = incidence(mirnas.circrna_mirna, (height, mirnas.count))
        report["mirnas"] |= _presence(dataset, binding.sum(axis=1) > 0)
        to_disease = incidence(mirnas.mirna_disease, (mirnas.count, width))
        report["mirnas"] |= _paths(dataset, binding @ to_disease)
        if lncrnas := side.lncrnas:
            to_lncrna = incidence(lncrnas.mirna_lncrna, (mirnas.count, lncrnas.count))
            to_disease = incidence(lncrnas.lncrna_disease, (lncrnas.count, width))
            report["lncrnas"] |= _paths(dataset, binding @ (to_lncrna @ to_disease))
    return report


def _presence(dataset: Dataset, present: Bools) -> dict[str, Any]:
    degrees = np.bincount(dataset.links[:, 0], minlength=len(present))
    groups = {"with": degrees[present], "without": degrees[~present]}
    means = {name: float(group.mean()) if len(group) else None for name, group in groups.items()}
    return {"circrna_coverage": float(present.mean()), "mean_links": means}


def _paths(dataset: Dataset, paths: csr_array) -> dict[str, Any]:
    counts = paths.toarray()
    linked = dataset.matrix()
    if linked.all():
        return {}
    auc = auc_from_ranks(mid_ranks(counts.ravel()), linked.ravel())
    return {
        "links_with_path": float(np.mean(counts[linked] > 0)),
        "unknown_with_path": float(np.mean(counts[~linked] > 0)),
        "path_auc": auc,
        "restates_labels": auc >= RESTATES_AUC,
    }
