"""How many of a list's pairs other databases report, beside two rankings that learn nothing."""

from collections.abc import Iterator, Sequence

import numpy as np

from cdabench.arrays import Bools, Floats
from cdabench.dataset.dataset import Dataset
from cdabench.workflows.predict.confirmation import Confirmation
from cdabench.workflows.predict.question import Question
from cdabench.workflows.predict.ranking import Ranking
from cdabench.workflows.predict.result import Share


def confirmed_shares(
    model: str,
    own: Sequence[Ranking],
    dataset: Dataset,
    questions: Sequence[Question],
    confirmation: Confirmation,
) -> Iterator[Share]:
    """Yield the shares of the model, popularity and chance, which all answer the same questions."""
    if not confirmation.checked or questions[0].row is not None:
        return
    masks = [confirmation.mask(dataset.shape, same_family=counted) for counted in (True, False)]
    tops = [ranking.top for ranking in own]
    by_degree = popularity(dataset)
    popular = [question.rank(by_degree) for question in questions]
    shares = {
        model: [[ranking.expected_share(mask) for ranking in own] for mask in masks],
        "popularity": [[ranking.expected_share(mask) for ranking in popular] for mask in masks],
        "chance": [[chance_share(question, mask) for question in questions] for mask in masks],
    }
    for name, by_mask in shares.items():
        anywhere, outside = (np.array(by_mask) @ tops).tolist()
        yield Share(name, sum(tops), anywhere, anywhere / sum(tops), outside)


def popularity(dataset: Dataset) -> Floats:
    """Score a pair by (links of its circRNA + 1) x (links of its disease + 1).

    The disease's count alone would leave all candidates of one disease tied.
    """
    ends = zip(dataset.links.T, dataset.shape, strict=True)
    rows, columns = (
        np.bincount(indices, minlength=size).astype(np.float32) + 1 for indices, size in ends
    )
    return np.outer(rows, columns)


def chance_share(question: Question, marked: Bools) -> float:
    """Return the expected share of marked pairs if all scores tie.

    It counts by gene, as a ``Ranking`` of millions of tied pairs would be slow.
    """
    height, width = marked.shape
    limited = (question.genes >= 0) & (question.per_gene > 0)
    groups = np.where(limited, height + question.genes, np.arange(height))
    room = np.repeat([width, question.per_gene], height)
    listed, expected = 0, 0.0
    for part in question.parts():
        sizes, hits = (np.bincount(groups, x.sum(1), 2 * height) for x in (part, part & marked))
        kept = np.minimum(sizes, room)
        room = room - kept
        if taken := min(question.top - listed, int(kept.sum())):
            expected += taken * float(np.average(hits / np.maximum(sizes, 1), weights=kept))
            listed += taken
    return expected / listed
