"""What the screen refuses and what it passes. CDABENCH_MIRROR must hold IMCMDA's files.

python benchmarks/screen.py [leaks] [honest] [published] [random] [faint] [cost]
"""

import os
import sys
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import cdabench
from cdabench.dataset.leak_checks import screen, votes
from cdabench.importing.supply import find_inputs, load_input
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.screening import screen_input

V2 = "circr2disease-v2"
SMALL = ("circ2disease", "circrnadisease", "circr2cancer", "circr2disease", "circr2disease-585")
SMALL += ("circatlas",)
LARGE = (V2, "circfunbase", "mndr")
SIDES = ("circrna", "disease")
CASES = Path(__file__).parents[1] / "tests/cases"


def features(values, side="circrna"):
    return cdabench.InputTable(side, "features", values * 1.0, np.ones(len(values), dtype=bool))


def show(data, label, table):
    """Print a row, and return whether the input is refused."""
    found = screen_input(table, data)
    verdict = "passes"
    if found.evidence:
        structural = screen(table, data.links, data.shape).evidence
        verdict = "refused (structural)" if structural else "refused (probe)"
    print(f"{data.name:18} {table.side:8} {label:32} {found.probe!s:24} {verdict}", flush=True)
    return bool(found.evidence)


def svd(data, size, side="circrna"):
    """The first singular vectors of all links, standardised."""
    links = data.matrix() * 1.0
    vectors = np.linalg.svd(links.T if side == "disease" else links, full_matrices=False)[0]
    vectors = vectors[:, :size]
    return (vectors - vectors.mean(axis=0)) / vectors.std(axis=0)


def noisy(data, noise, side="circrna"):
    vectors = svd(data, 32, side)
    return features(vectors + np.random.default_rng(0).normal(0, noise, vectors.shape), side)


def leaks():
    data = cdabench.load_dataset(V2)
    rng = np.random.default_rng(0)
    for columns, size in ((1024, 64), (256, 32)):
        values = np.c_[rng.normal(size=(data.shape[0], columns)), svd(data, size)]
        show(data, f"{columns} random and SVD {size}", features(values))
    for filler in (0, 1):
        values = np.where(rng.random((data.shape[0], 1)) < 0.1, noisy(data, 2).values, filler)
        show(data, f"noise 2 in a tenth, rest {filler}", features(values))
    for name in (V2, "circr2disease", "circ2disease", "mndr"):
        data = cdabench.load_dataset(name)
        for noise in (2, 4, 8):
            show(data, f"SVD with noise {noise}", noisy(data, noise))
        for noise in (0, 0.5, 1, 2):
            show(data, f"SVD with noise {noise}", noisy(data, noise, "disease"))


def honest():
    counter = CountVectorizer(analyzer="char", ngram_range=(3, 3))
    for name in (*SMALL, *LARGE):
        data = cdabench.load_dataset(name)
        for own in data.side.available:
            show(data, own, data.side[own])
        if data.side.sequences is not None:
            counts = counter.fit_transform(data.side.sequences).toarray()
            show(data, "3-mers", features(counts / counts.sum(axis=1, keepdims=True).clip(1)))
        same = (
            np.equal.outer(data.side.host_genes, data.side.host_genes)
            & data.side["host_genes"].known
        )
        show(data, "same host gene", replace(features(same), shape="similarity"))
    data = cdabench.load_dataset(V2)
    side = find_inputs(data, cdabench.KNOWLEDGE, {}).side
    for name in cdabench.KNOWLEDGE:
        show(data, name, features(side[name].values, side[name].side))
    genes = np.unique(data.side.host_genes, return_inverse=True)[1]
    vectors = np.random.default_rng(0).normal(size=(genes.max() + 1, 64))
    show(data, "a random vector for each gene", features(vectors[genes]))


def published():
    folder = next(Path(os.environ["CDABENCH_MIRROR"]).glob("IMCMDA*/*/*/IMCMDA source code"))
    pairs = np.loadtxt(next(folder.glob("1.*/known*.txt")), dtype=int) - 1
    labels = ([f"{kind}{i}" for i in range(n)] for kind, n in zip("md", (495, 383), strict=True))
    data = cdabench.Dataset("HMDD v2.0", *labels, pairs)
    for file in sorted(folder.glob("[234].*/*matrix*.txt")):
        show(data, file.stem[-30:], load_input(cdabench.InputSource("x", file), data))
    data = cdabench.load_dataset(CASES / "best_match_links.csv")
    for file in (CASES / "best_match_functional.csv", CASES / "best_match_disease_groups.csv"):
        show(data, file.stem, load_input(cdabench.InputSource("x", file), data))


def random_input(rng, side, rows, kind):
    size = rows, rng.integers(2, 50)
    if kind == 4:
        square = rng.random((rows, rows))
        return replace(features(((square + square.T) / 2).round(2), side), shape="similarity")
    one_hot = np.eye(size[1])[rng.integers(size[1], size=rows)]
    choices = rng.normal(size=size), rng.lognormal(0, 2, size), rng.random(size) < 0.1, one_hot
    return features(choices[kind], side)


def random():
    for name in SMALL:
        data = cdabench.load_dataset(name)
        rng = np.random.default_rng(0)
        for side, rows in zip(SIDES, data.shape, strict=True):
            found = [screen_input(random_input(rng, side, rows, i % 5), data) for i in range(100)]
            refused = sum(bool(x.evidence) for x in found)
            probes = [x.probe for x in found if x.probe]
            lowest = max((x.low for x in probes), default=np.nan)
            print(
                f"{name:18} {side:8} {refused} refused, {len(probes)} probed, low <= {lowest:.3f}"
            )


def faint():
    """Add noise until the SVD passes, and measure what similar rows' votes then score."""
    for name in (V2, "circr2disease", "circ2disease"):
        data = cdabench.load_dataset(name)
        for side in SIDES:
            for noise in (0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8):
                table = noisy(data, noise, side)
                if not screen_input(table, data).evidence:
                    break
            show(data, f"SVD with noise {noise}", table)
            more = cdabench.SideInputs(more={"svd": table})
            given = replace(data, side=data.side.updated(more))
            split = cdabench.split(given, "by-study" if name == V2 else "5fold", repeats=1)
            values = [voted(table, fold) for fold in split.folds]
            print(f"  votes under {split.options.protocol}: matched AUC {np.mean(values):.3f}")


def voted(table, fold):
    links = cdabench.incidence(fold.fitted.links, fold.shape).toarray()
    return evaluate_fold(votes(table, links), fold).metrics["matched_auc"]


def cost():
    rng = np.random.default_rng(0)
    links = np.argwhere(rng.random((23000, 500)) < 0.01)
    labels = ([f"{kind}{i}" for i in range(n)] for kind, n in zip("cd", (23000, 500), strict=True))
    large = cdabench.Dataset("23,000 x 500", *labels, links)
    v2 = cdabench.load_dataset(V2)
    for data, axis, columns in ((v2, 0, 288), (v2, 0, 13000), (large, 0, 1300), (large, 1, 60000)):
        table = features(rng.normal(size=(data.shape[axis], columns)), SIDES[axis])
        tracemalloc.start()
        start = time.process_time()
        screen_input(table, data)
        seconds = time.process_time() - start
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"{data.name:18} {table.values.shape}: {seconds:.1f} CPU s, {megabytes:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (leaks, honest, published, random, faint, cost)}
    for name in sys.argv[1:] or parts:
        parts[name]()
