"""The protocols by name."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cdabench.protocols import splitters
from cdabench.protocols.assignment import Assignment


@dataclass(frozen=True)
class Protocol:
    """A way of splitting.

    Attributes:
        folds, repeats: the defaults. ``folds`` is ``None`` where the number is no choice.
        pooled: whether folds are too small to be measured one by one.
        refit: whether models fit the validation links too. The papers' protocols hold them back.
    """

    splitter: Callable[..., Iterator[Assignment]]
    summary: str
    needs: str = ""
    folds: int | None = None
    repeats: int = 1
    pooled: bool = False
    refit: bool = True


PROTOCOLS = {
    "5fold": Protocol(
        splitters.random_links, "Five random folds of links, as in MHDA", folds=5, refit=False
    ),
    "10fold": Protocol(splitters.random_links, "Ten random folds of links", folds=10, refit=False),
    "loocv": Protocol(
        splitters.leave_one_out,
        "One link at a time, pooled; never ranked",
        pooled=True,
        refit=False,
    ),
    "cold-circrna": Protocol(splitters.cold_circrnas, "Five folds of whole circRNAs", folds=5),
    "cold-disease": Protocol(splitters.cold_diseases, "Five folds of whole diseases", folds=5),
    "by-study": Protocol(
        splitters.by_study, "Five folds of whole papers, five times", "PMIDs", folds=5, repeats=5
    ),
    "temporal": Protocol(
        splitters.temporal, "Links first reported after a cut-off", "years or PMIDs"
    ),
    "external": Protocol(
        splitters.external, "Links that only a second dataset has", "--test-dataset"
    ),
}
