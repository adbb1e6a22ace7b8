"""The folder that ``splits`` writes and ``evaluate`` reads. This is a stored format."""

from typing import Literal

from cdabench.arrays import fingerprint
from cdabench.model_files.folder import Labels, identifiers
from cdabench.protocols.fold import Fold
from cdabench.protocols.options import SplitOptions

SPLIT_FILE = "split.json"


class SplitFile(SplitOptions):
    """How to make the split again, and the fingerprints that show it is the same.

    ``snapshot`` names the dataset in the workspace. The folder itself holds no test links.
    """

    format: Literal[1, 2, 3] = 3
    inputs: tuple[str, ...]
    dataset_fingerprint: str
    split_fingerprint: str
    snapshot: str = ""


def labels_of(fold: Fold) -> Labels:
    """Label a fold's rows and columns, by a tag that comes from its training links alone."""
    tag = fingerprint([fold.seed, fold.repeat, fold.number], fold.train.links)
    return identifiers(fold.shape, tag)
