"""The protocols by name."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from cdabench.protocols import splitters
from cdabench.protocols.assignment import Assignment


@dataclass(frozen=True)
class Protocol:
    """A way of splitting. ``pooled`` ones have folds too small to be measured one by one."""

    splitter: Callable[..., Iterator[Assignment]]
    summary: str
    needs: str = ""
    pooled: bool = False


PROTOCOLS = {
    "5fold": Protocol(
        partial(splitters.random_links, folds=5), "Five random folds of links, as in MHDA"
    ),
    "10fold": Protocol(partial(splitters.random_links, folds=10), "Ten random folds of links"),
    "loocv": Protocol(
        splitters.leave_one_out, "One link at a time, pooled; never ranked", pooled=True
    ),
    "cold-circrna": Protocol(splitters.cold_circrnas, "Five folds of whole circRNAs"),
    "cold-disease": Protocol(splitters.cold_diseases, "Five folds of whole diseases"),
    "by-study": Protocol(splitters.by_study, "Five folds of whole papers", needs="PMIDs"),
    "temporal": Protocol(
        splitters.temporal, "Links first reported after a cut-off", needs="years or PMIDs"
    ),
    "external": Protocol(
        splitters.external, "Links that only a second dataset has", needs="--test-dataset"
    ),
}
