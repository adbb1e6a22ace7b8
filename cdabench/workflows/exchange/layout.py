"""The folder that ``splits`` writes and ``evaluate`` reads. This is a stored format."""

import re
from typing import Literal

from cdabench.arrays import fingerprint
from cdabench.protocols.fold import Fold
from cdabench.protocols.options import SplitOptions

SPLIT_FILE = "split.json"
IDENTIFIER = re.compile(r"[cd]\d+_[0-9a-f]{6}")


class SplitFile(SplitOptions):
    """How to make the split again, and the fingerprints that show it is the same."""

    format: Literal[1] = 1
    inputs: tuple[str, ...]
    dataset_fingerprint: str
    split_fingerprint: str


def identifiers(fold: Fold) -> tuple[list[str], list[str]]:
    """Label the shuffled rows and columns, such as ``c17_5f3a9b``.

    The ending differs from fold to fold, so that scores of another fold are noticed. It comes
    from the training links alone.
    """
    tag = fingerprint([fold.seed, fold.repeat, fold.number], fold.train.links)[:6]
    rows, columns = fold.shape
    return [f"c{n + 1}_{tag}" for n in range(rows)], [f"d{n + 1}_{tag}" for n in range(columns)]
