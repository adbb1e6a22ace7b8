"""How often the intervals and the test against chance are wrong when there is nothing to find.

    python benchmarks/calibration.py [--dataset D] [--protocol P] [--rewirings N]

Each rewiring keeps all degrees, papers and host genes, so the true matched_auc is 0.5.
"""

import argparse

import timing  # noqa: F401  # isort: skip

import numpy as np

import cdabench
from cdabench import split
from cdabench.metrics.resamples import clusterings
from cdabench.records.schema import FoldPart
from cdabench.runs.description import model_part
from cdabench.runs.summary import new_record
from cdabench.runs.task import FoldResult, measure
from cdabench.stats.inference import ALPHA, estimate


class HostGene(cdabench.Model):
    """Counts the training links that the circRNA's host gene has with the disease."""

    name = "host-gene"
    inputs = ("host_genes",)

    def score(self, view, rng):
        genes, gene_of = np.unique(view.host_genes, return_inverse=True)
        counts = np.zeros((len(genes), view.shape[1]))
        np.add.at(counts, (gene_of[view.positives[:, 0]], view.positives[:, 1]), 1)
        counts[genes == ""] = 0
        return counts[gene_of]


def record_of(model, setting):
    """Run a model in this process."""
    model, results = cdabench.get_model(model), []
    for fold in setting.folds:
        scores = model.score(fold.view(setting.dataset.side, model.used_inputs()), fold.rng())
        measured = measure(fold.restore(scores), fold, clusterings(setting))
        results.append(FoldResult(FoldPart(repeat=fold.repeat, number=fold.number), *measured))
    part = model_part(model, setting.dataset, 0, model.name)
    return new_record(part.label, part, setting, "finished", results)


def calibrate(dataset, protocol, rewirings):
    """Return, by model, the shares of rewirings in which the test fires and 0.5 is covered."""
    outcomes = {"gip-rls": [], "host-gene": []}
    for seed in range(rewirings):
        setting = split(cdabench.rewire(dataset, seed), protocol, seed=seed)
        for model in (cdabench.get_model("gip-rls"), HostGene()):
            found = estimate(record_of(model, setting))
            outcomes[model.name].append((found.p < ALPHA, found.low <= 0.5 <= found.high))
    return {name: np.mean(each, axis=0) for name, each in outcomes.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dataset", default="circr2disease-v2")
    parser.add_argument("--protocol", default="temporal")
    parser.add_argument("--rewirings", type=int, default=200)
    arguments = parser.parse_args()
    dataset = cdabench.load_dataset(arguments.dataset)
    for name, (fired, covered) in calibrate(
        dataset, arguments.protocol, arguments.rewirings
    ).items():
        print(f"{name}: the test fires in {fired:.1%}, the interval covers 0.5 in {covered:.1%}")


if __name__ == "__main__":
    main()
