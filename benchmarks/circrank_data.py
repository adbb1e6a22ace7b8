"""The parts of datasets on which circrank is designed and tested."""

from dataclasses import replace

import numpy as np

import cdabench
from cdabench.importing.matching.correspondence import correspond
from cdabench.importing.supply import find_inputs


def with_knowledge(dataset):
    return replace(dataset, side=find_inputs(dataset, cdabench.KNOWLEDGE, {}).side)


def wrong_genes(dataset, seed):
    """Deal the knowledge to the wrong genes, keeping which circRNAs have any."""
    more = dict(dataset.side.more)
    for name, table in more.items():
        if isinstance(table, cdabench.PairTable):
            dealt = 1 + np.random.default_rng(seed).permutation(len(table.distinct) - 1)
            more[name] = cdabench.PairTable(table.distinct[[0, *dealt]], table.group, table.about)
    return replace(dataset, side=replace(dataset.side, more=more))


def subset(dataset, kept, name):
    """Keep the marked links, and only the circRNAs and diseases that have one of them."""
    links, side = dataset.links[kept], dataset.side
    rows, columns = np.unique(links[:, 0]), np.unique(links[:, 1])
    side = cdabench.SideInputs(
        semantics=side.semantics[np.ix_(columns, columns)],
        names=side.names.take(rows, columns),
        host_genes=None if side.host_genes is None else side.host_genes[rows],
        mirnas=replace(
            side.mirnas,
            circrna_mirna=_renumbered(side.mirnas.circrna_mirna, 0, rows),
            mirna_disease=_renumbered(side.mirnas.mirna_disease, 1, columns),
        ),
    )
    part = cdabench.Dataset(
        name,
        dataset.circrnas[rows],
        dataset.diseases[columns],
        _renumbered(_renumbered(links, 0, rows), 1, columns),
        side,
        pmids=dataset.pmids[kept],
        twins=_renumbered(_renumbered(dataset.twins, 0, rows), 1, rows),
    )
    return with_knowledge(part)


def _renumbered(pairs, axis, kept):
    pairs = pairs[np.isin(pairs[:, axis], kept)]
    pairs[:, axis] = np.searchsorted(kept, pairs[:, axis])
    return pairs


def past():
    """Return the links of CircR2Disease v2.0 from before its cut-off."""
    dataset = cdabench.load_dataset("circr2disease-v2")
    return subset(dataset, (dataset.pmids > 0) & (dataset.pmids < dataset.cutoff), "v2-past")


def mndr_only():
    """Return the links of MNDR that CircR2Disease v2.0 lacks."""
    mndr = cdabench.load_dataset("mndr")
    shared = correspond(mndr, cdabench.load_dataset("circr2disease-v2")).linked(mndr.links)
    return subset(mndr, ~shared, "mndr-only")
