"""A user's list of circRNAs, placed in a dataset."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Ints
from cdabench.data.annotation import load_probes
from cdabench.data.cleaning.inputs import with_probes
from cdabench.data.cleaning.pairs import draft_from_pairs
from cdabench.data.dataset import Dataset
from cdabench.data.matching.correspondence import Finder, row_keys
from cdabench.data.matching.extension import grown
from cdabench.data.reading.links import read_circrnas
from cdabench.data.reading.options import ReadOptions
from cdabench.errors import InputError
from cdabench.files import PathLike

logger = logging.getLogger(__name__)


def with_circrnas(dataset: Dataset, file: PathLike, **read_options: Any) -> tuple[Dataset, Ints]:
    """Return the dataset with the file's unseen circRNAs appended, and the rows of all it lists.

    The rows are distinct and in the file's order. Appended ones come last, sorted by name, and
    have no links. A circRNA that the dataset has keeps the dataset's own side inputs.
    """
    if not all(row_keys(dataset)):
        raise InputError(f"{dataset.name} has no circRNA names, so a list cannot be matched to it.")
    path, options = Path(file).expanduser(), ReadOptions.parse(read_options)
    listing = read_circrnas(path, options)
    probes = load_probes() if dataset.card.get("annotated") else None
    draft = draft_from_pairs(listing, probes.ids if probes else {}, options.keep_names)
    listed = (with_probes(draft, probes) if probes else draft).circrnas or []
    finder = Finder(dataset.circrnas, row_keys(dataset))
    rows = [next(iter(finder.find(each.label, each.keys)), -1) for each in listed]
    unseen = [at for at, row in enumerate(rows) if row < 0]
    unseen.sort(key=lambda at: listed[at].label.casefold())
    for row, at in enumerate(unseen, dataset.shape[0]):
        rows[at] = row
    dropped = "".join(f"; dropped {count} rows ({why})" for why, count in listing.dropped.items())
    logger.info(
        "%s: %d circRNAs, %d of them new to %s%s.",
        path.name,
        len(listed),
        len(unseen),
        dataset.name,
        dropped,
    )
    return grown(dataset, [listed[at] for at in unseen]), np.array(list(dict.fromkeys(rows)))
