"""A user's list of circRNAs, placed in a dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Ints
from cdabench.data.cleaning.pairs import draft_from_pairs
from cdabench.data.dataset import Dataset
from cdabench.data.matching.correspondence import Finder, row_keys, rules_for
from cdabench.data.matching.extension import grown
from cdabench.data.notes import tell
from cdabench.data.reading.links import read_circrnas
from cdabench.data.reading.options import ReadOptions
from cdabench.errors import InputError
from cdabench.files import PathLike


def with_circrnas(dataset: Dataset, file: PathLike, **read_options: Any) -> tuple[Dataset, Ints]:
    """Return the dataset with the file's unseen circRNAs appended, and the rows of all it lists.

    The rows are distinct and in the file's order. Appended ones come last, sorted by name, and
    have no links. A circRNA that the dataset has keeps the dataset's own side inputs.
    """
    if not all(row_keys(dataset)):
        raise InputError(f"{dataset.name} has no circRNA names, so a list cannot be matched to it.")
    path, options = Path(file).expanduser(), ReadOptions.parse(read_options)
    listing = read_circrnas(path, options)
    rules = rules_for(dataset, path.name, options.genome)
    draft = draft_from_pairs(listing, replace(rules, keep_names=options.keep_names))
    listed, finder = draft.circrnas or [], Finder(dataset.circrnas, row_keys(dataset))
    rows = [next(iter(finder.find_mention(each.first, each.keys)), -1) for each in listed]
    unseen = [at for at, row in enumerate(rows) if row < 0]
    unseen.sort(key=lambda at: listed[at].label.casefold())
    for row, at in enumerate(unseen, dataset.shape[0]):
        rows[at] = row
    counts = (
        f"{len(set(rows))} circRNAs ({listing.took}), {len(unseen)} of them new to {dataset.name}"
    )
    tell(path.name, counts, draft.cleaning)
    return grown(dataset, [listed[at] for at in unseen]), np.array(list(dict.fromkeys(rows)))
