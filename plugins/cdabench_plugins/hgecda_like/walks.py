"""Random walks through miRNAs. Nodes are numbered circRNAs first, then diseases, then miRNAs."""

from itertools import pairwise, permutations

import numpy as np
from numpy.random import Generator

from cdabench import Ints, TrainingView, incidence
from cdabench_plugins.shared.sampling import Sampler

PATTERNS = ("CMDMC", "DMCMD", "CMC", "DMD", "MCM", "MDM")
LONGEST = max(map(len, PATTERNS))
ENDED = -1


def node_count(view: TrainingView) -> int:
    """The number of circRNAs, diseases and miRNAs."""
    return sum(view.shape) + view.mirnas.count


def draw_walks(view: TrainingView, repeats: int, rng: Generator) -> Ints:
    """Walk each pattern ``repeats`` times from each node that can take its first step.

    Each row is a walk, filled up with ``ENDED`` after its last node.
    """
    steps = _steps(view)
    drawn = []
    for pattern in PATTERNS:
        starts = np.repeat(np.flatnonzero(steps[pattern[:2]].degree), repeats)
        walks = np.full((len(starts), LONGEST), ENDED)
        walks[:, 0] = starts
        going = np.arange(len(starts))
        for place, (here, there) in enumerate(pairwise(pattern)):
            step = steps[here + there]
            going = going[step.degree[walks[going, place]] > 0]
            walks[going, place + 1] = step.linked(walks[going, place], rng)
        drawn.append(walks)
    return np.concatenate(drawn)


def context_pairs(walks: Ints) -> Ints:
    """Return the nodes at every ordered pair of different places in a walk, as two rows."""
    pairs = walks[:, list(permutations(range(LONGEST), 2))].reshape(-1, 2).T
    return pairs[:, (pairs[0] != ENDED) & (pairs[1] != ENDED)]


def _steps(view: TrainingView) -> dict[str, Sampler]:
    nodes, first_mirna = node_count(view), sum(view.shape)
    steps = {}
    for kinds, links, starts in (
        ("CM", view.mirnas.circrna_mirna, (0, first_mirna)),
        ("MD", view.mirnas.mirna_disease, (first_mirna, view.shape[0])),
    ):
        matrix = incidence(links + np.array(starts), (nodes, nodes))
        steps[kinds], steps[kinds[::-1]] = Sampler(matrix), Sampler(matrix.T.tocsr())
    return steps
