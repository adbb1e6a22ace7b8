"""The parts of datasets on which circrank is designed and tested."""

from dataclasses import replace

import numpy as np

import cdabench
from cdabench.dataset.inputs import Papers
from cdabench.importing.matching.correspondence import correspond
from cdabench.importing.supply import find_inputs


def with_knowledge(dataset):
    return replace(dataset, side=find_inputs(dataset, [*cdabench.KNOWLEDGE, "screens"], {}).side)


def wrong_genes(dataset, seed):
    """Deal the knowledge to the wrong genes, keeping which circRNAs have any."""
    more = dict(dataset.side.more)
    for name, table in more.items():
        if isinstance(table, cdabench.PairTable) and name != "screens":
            dealt = 1 + np.random.default_rng(seed).permutation(len(table.distinct) - 1)
            more[name] = cdabench.PairTable(table.distinct[[0, *dealt]], table.group, table.about)
    return replace(dataset, side=replace(dataset.side, more=more))


def wrong_screens(dataset, seed):
    """Deal the screens to other circRNAs, keeping which have a hit and which are on the array."""
    screens = dataset.side["screens"]
    nothing = np.empty((0, 2), dtype=int)
    has_hit = screens.for_training(Papers(nothing, nothing[:, 0])).values.any(axis=1)
    classes = 2 * dataset.side.catalogues[:, 0] + has_hit
    order = np.arange(len(classes))
    rng = np.random.default_rng(seed)
    for each in np.unique(classes):
        order[classes == each] = rng.permutation(order[classes == each])
    dealt = screens.take(order, np.arange(dataset.shape[1]))
    return replace(dataset, side=dataset.side.updated(cdabench.SideInputs.of({"screens": dealt})))


def past():
    """Return the links of CircR2Disease v2.0 from before its cut-off."""
    return with_knowledge(cdabench.split("circr2disease-v2", "development").dataset)


def mndr_only():
    """Return the links of MNDR that CircR2Disease v2.0 lacks."""
    mndr = cdabench.load_dataset("mndr")
    shared = correspond(mndr, cdabench.load_dataset("circr2disease-v2")).linked(mndr.links)
    return with_knowledge(mndr.subset(~shared, "mndr-only"))
