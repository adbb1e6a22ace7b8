"""Matching names and datasets to a dataset, and growing it by what does not match."""

from cdabench.data.matching.candidates import with_circrnas, with_disease
from cdabench.data.matching.correspondence import (
    Correspondence,
    correspond,
    find_circrna,
    find_disease,
)
from cdabench.data.matching.union import Joined, join

__all__ = [
    "Correspondence",
    "Joined",
    "correspond",
    "find_circrna",
    "find_disease",
    "join",
    "with_circrnas",
    "with_disease",
]
