"""Measure circrank, as its page reports it.

    python benchmarks/circrank.py design|ablation|presence|aliases|rewired|mndr|time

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
from circrank_data import mndr_only, past

V2 = "circr2disease-v2"
EARLIER_CUTOFFS = (30_400_000, 31_000_000, 31_500_000)
SWITCHES = ("knowledge", "semantics", "host_genes", "mirnas", "names", "cooccurrence")
VARIANTS = {
    "circrank": {},
    **{f"without {name}": {name: False} for name in SWITCHES},
    "links alone": dict.fromkeys(SWITCHES[:-1], False),
    "plain sum": {"combine": "sum"},
}


class Presence(cdabench.Model):
    """Knows only which circRNAs have an input, and which diseases those are linked to."""

    name = "presence"
    inputs = ("host_genes", "mirnas", "names")
    of: str
    by_disease: bool

    def score(self, view, rng):
        has = {
            "host gene": view.host_genes != "",
            "miRNAs": np.isin(np.arange(view.shape[0]), view.mirnas.circrna_mirna[:, 0]),
            "circBase number": np.array([x[-7:].isdecimal() for x in view.names.circrnas]),
        }[self.of]
        if not self.by_disease:
            return np.outer(has, np.ones(view.shape[1]))
        counts = np.array([view.links[~has].sum(axis=0), view.links[has].sum(axis=0)]) + 0.5
        return (counts / counts.sum(axis=1, keepdims=True))[has.astype(int)]


def mean(model, dataset, folds, metric="matched_auc"):
    return float(np.mean([measure_fold(model, dataset, fold)[metric] for fold in folds]))


def variants(dataset, splits):
    rows = [
        [label, *(mean(cdabench.get_model("circrank", **params), dataset, x) for x in splits)]
        for label, params in VARIANTS.items()
    ]
    print(markdown_table(["matched_auc", "temporal", "by-study"], rows))


def official_splits():
    dataset = cdabench.load_dataset(V2)
    return dataset, [cdabench.split(dataset, each).folds for each in ("temporal", "by-study")]


def design():
    dataset = past()
    temporal = [cdabench.split(dataset, "temporal", cutoff=x).folds[0] for x in EARLIER_CUTOFFS]
    variants(dataset, [temporal, cdabench.split(dataset, "by-study", repeats=3).folds])


def ablation():
    variants(*official_splits())


def presence():
    dataset, splits = official_splits()
    rows = [
        [of]
        + [
            mean(Presence(of=of, by_disease=metric != "auc"), dataset, folds, metric)
            for metric in ("auc", "matched_auc")
            for folds in splits
        ]
        for of in ("host gene", "miRNAs", "circBase number")
    ]
    header = [f"{x}, {y}" for x in ("auc", "matched_auc") for y in ("temporal", "by-study")]
    print(markdown_table(["having", *header], rows))


def aliases():
    """Leave out the test links that may be a known link under another name of the same molecule."""
    dataset, splits = official_splits()
    genes = dataset.side.host_genes

    def without_repeats(fold):
        known = {(genes[row], column) for row, column in fold.train.links if genes[row]}
        repeats = np.array([(genes[row], column) in known for row, column in fold.test.links])
        unused = np.concatenate([fold.unused, fold.test.links[repeats]])
        test = replace(fold.test, links=fold.test.links[~repeats])
        return replace(fold, test=test, unused=unused)

    for protocol, folds in zip(("temporal", "by-study"), splits, strict=True):
        kept = list(map(without_repeats, folds))
        before, after = (sum(len(fold.test.links) for fold in each) for each in (folds, kept))
        print(f"{protocol}: {mean('circrank', dataset, kept):.3f} on {after} of {before} links")


def rewired(times=10):
    datasets = [cdabench.rewire(cdabench.load_dataset(V2), seed) for seed in range(times)]
    for protocol in ("temporal", "by-study"):
        values = [mean("circrank", x, cdabench.split(x, protocol).folds) for x in datasets]
        print(f"{protocol}: {np.mean(values):.3f}, sd {np.std(values, ddof=1):.3f} of {times}")


def mndr():
    dataset = mndr_only()
    models = [cdabench.get_model("circrank", combine=each) for each in ("learned", "sum")]
    records = cdabench.run_records(models, dataset, "by-study", jobs=1)
    print(dataset, records[0].split.facts)
    print(cdabench.render_leaderboard(cdabench.leaderboard_tables(dataset=dataset.name)))


def time():
    dataset = cdabench.load_dataset(V2)
    folds = cdabench.split(dataset, "5fold").folds

    def fit(model, fold):
        model.score(fold.view(dataset.side, model.used_inputs()), fold.rng())

    for model in map(cdabench.get_model, ("circrank", "mhda")):
        fit(cdabench.get_model(model, **model.quick), folds[0])  # Loads the libraries.
        seconds = sum(cpu_seconds(partial(fit, model, fold)) for fold in folds)
        print(f"{model.name}: {seconds:.1f} CPU seconds for {len(folds)} folds")


if __name__ == "__main__":
    parts = {
        each.__name__: each for each in (design, ablation, presence, aliases, rewired, mndr, time)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
