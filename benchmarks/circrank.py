"""Measure circrank, as its page reports it.

    python benchmarks/circrank.py design|ablation|aliases|controls|mndr|time

`design` reads no link from the cut-off on. It is the only part to consult when changing the model.
"""

import argparse
from dataclasses import replace
from functools import partial

from timing import cpu_seconds  # isort: skip

import numpy as np

import cdabench
from cdabench.testing import measure_fold
from cdabench.text import markdown_table
from circrank_data import mndr_only, past, with_knowledge, wrong_genes, wrong_screens

V2 = "circr2disease-v2"
EARLIER_CUTOFFS = (30_400_000, 31_000_000, 31_500_000)
SWITCHES = ("screens", "knowledge", "semantics", "host_genes", "mirnas", "cooccurrence")
VARIANTS = {
    "circrank": {},
    **{f"without {name}": {name: False} for name in SWITCHES},
    "links alone": dict.fromkeys(SWITCHES[:-1], False),
    "plain sum": {"combine": "sum"},
}


def mean(model, dataset, folds, metric="matched_auc"):
    return float(np.mean([measure_fold(model, dataset, fold)[metric] for fold in folds]))


def variants(dataset, splits):
    rows = [
        [label, *(mean(cdabench.get_model("circrank", **params), dataset, x) for x in splits)]
        for label, params in VARIANTS.items()
    ]
    print(markdown_table(["matched_auc", "temporal", "by-study"], rows))


def official_splits():
    dataset = with_knowledge(cdabench.load_dataset(V2))
    return dataset, [cdabench.split(dataset, each).folds for each in ("temporal", "by-study")]


def design():
    dataset = past()
    temporal = [
        cdabench.split(dataset, "temporal", cutoff=x, repeats=1).folds[0] for x in EARLIER_CUTOFFS
    ]
    variants(dataset, [temporal, cdabench.split(dataset, "by-study", repeats=3).folds])


def ablation():
    variants(*official_splits())


def aliases():
    """Leave out the test links that may be a known link under another name of the same molecule."""
    dataset, splits = official_splits()
    genes = dataset.side.host_genes

    def without_repeats(fold):
        known = {(genes[row], column) for row, column in fold.fitted.links if genes[row]}
        repeats = np.array([(genes[row], column) in known for row, column in fold.test.links])
        unused = np.concatenate([fold.unused, fold.test.links[repeats]])
        test = replace(fold.test, links=fold.test.links[~repeats])
        return replace(fold, test=test, unused=unused)

    for protocol, folds in zip(("temporal", "by-study"), splits, strict=True):
        kept = list(map(without_repeats, folds))
        before, after = (sum(len(fold.test.links) for fold in each) for each in (folds, kept))
        print(f"{protocol}: {mean('circrank', dataset, kept):.3f} on {after} of {before} links")


def controls(times=10):
    """Break the links, the knowledge and the screens. Each time has its own `by-study`."""
    dataset = with_knowledge(cdabench.load_dataset(V2))
    for broken in (cdabench.rewire, wrong_genes, wrong_screens):
        datasets = [broken(dataset, seed) for seed in range(times)]
        for protocol in ("temporal", "by-study"):
            values = [
                mean("circrank", each, cdabench.split(each, protocol, repeats=1, seed=seed).folds)
                for seed, each in enumerate(datasets)
            ]
            spread = f"sd {np.std(values, ddof=1):.3f} of {times}"
            print(f"{broken.__name__}, {protocol}: {np.mean(values):.3f}, {spread}")


def mndr():
    dataset = mndr_only()
    chosen = "circrank", "without screens", "without knowledge"
    models = [cdabench.get_model("circrank", **VARIANTS[each]) for each in chosen]
    records = cdabench.run_records(models, dataset, "by-study", jobs=1)
    with_gene = np.mean(dataset.side.host_genes[dataset.links[:, 0]] != "")
    print(dataset, f"{with_gene:.0%} of links have a host gene", records[0].split.facts)
    print(cdabench.render_leaderboard(cdabench.leaderboard_tables(dataset=dataset.name)))


def time():
    dataset, (_, folds) = official_splits()
    model = cdabench.get_model("circrank")

    def fit(fold):
        model.score(fold.view(dataset.side, model.used_inputs()), fold.rng())

    fit(folds[0])  # Loads the libraries.
    seconds = np.mean([cpu_seconds(partial(fit, fold)) for fold in folds])
    print(f"{seconds:.3f} CPU seconds for a fold of by-study")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (design, ablation, aliases, controls, mndr, time)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
