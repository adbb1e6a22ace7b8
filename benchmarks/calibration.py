"""How often the intervals and the test against chance are wrong when there is nothing to find.

    python benchmarks/calibration.py [--dataset D] [--protocol P] [--null papers|rewired]
                                     [--models M,M] [--draws N] [--first SEED] [--repeats N]

Both kinds of null data keep the papers, names and host genes, and have a true matched_auc of 0.5
under the protocols that hold whole papers out.
The dataset `past` is the links of circr2disease-v2 from before its cut-off.
"""

import argparse

import timing  # noqa: F401  # isort: skip

import numpy as np

import cdabench
from cdabench import split
from cdabench.dataset.rewiring import shuffle_papers
from cdabench.importing.supply import find_inputs
from cdabench.metrics.matched import Tally, matched_auc, matches
from cdabench.metrics.resamples import clusterings, weighted_auc
from cdabench.metrics.ties import Tolerance
from cdabench.records.schema import FoldPart, Metric, Resamples
from cdabench.runs.job import Job
from cdabench.runs.summary import new_record
from cdabench.runs.task import FoldResult, measure
from cdabench.stats import ALPHA, estimate, paired
from circrank_data import past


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


class DegreeTrend(cdabench.Model):
    """Gives rare diseases to the rows with many links. Exact degrees hold it at 0.5."""

    name = "degree-trend"

    def score(self, view, rng):
        popularity = np.log1p(view.diseases.degree)
        usual = np.median(popularity[view.positives[:, 1]])
        return np.outer(np.log1p(view.circrnas.degree), usual - popularity)


OWN_MODELS = {model.name: model for model in (HostGene, DegreeTrend)}
CONTROL = "null-provenance"
NULLS = {"papers": shuffle_papers, "rewired": cdabench.rewire}


def scores_of(model, setting):
    """Yield each fold with the scores of a model, fitted in this process, or with fixed scores."""
    if isinstance(model, np.ndarray):
        yield from ((fold, model) for fold in setting.folds)
        return
    side = find_inputs(setting.dataset, model.used_inputs(), {}).side
    for fold in setting.folds:
        yield fold, fold.restore(model.score(fold.view(side, model.used_inputs()), fold.rng()))


def record_of(model, setting):
    """Return the record of a run."""
    model, results = cdabench.get_model(model), []
    for fold, scores in scores_of(model, setting):
        measured = measure(scores, fold, clusterings(setting))
        results.append(FoldResult(FoldPart(repeat=fold.repeat, number=fold.number), *measured))
    part = Job(model, setting).part
    return new_record(part.label, part, setting, "finished", results)


def quick_record(model, setting, like):
    """Give `record_of(model, setting)` without the other metrics, from any record."""
    clusters, values, resampled = clusterings(setting), [], []
    for fold, scores in scores_of(model, setting):
        tolerance = Tolerance.suiting(np.sort(scores[::7], None))
        blocks = list(matches(scores, fold, fold.candidates(), tolerance))
        weights = np.hstack([each.weights(fold) for each in clusters]).astype(np.float32)
        values.append(matched_auc(map(Tally.of, blocks)))
        part, whole = sum(weighted_auc(weights, block) for block in blocks)
        resampled.append(
            np.divide(part, whole, out=np.full(len(part), values[-1]), where=whole > 0)
        )
    by_unit = zip(clusters, np.split(np.mean(resampled, axis=0), len(clusters)), strict=True)
    found = {
        "metrics": {"matched_auc": Metric(mean=np.mean(values), sd=None, folds=values)},
        "resamples": {x.unit: Resamples.pack(own, x.effective_count) for x, own in by_unit},
        "split": like.split.model_copy(update={"facts": setting.facts}),
    }
    return like.model_copy(update=found)


def calibrate(dataset, protocol, null, models, seeds, repeats=None):
    """Return, by model, its record on each draw of null data."""
    like = record_of("null-popularity", split(dataset, protocol, repeats=repeats))
    found = {model.name: [] for model in models}
    for seed in seeds:
        setting = split(NULLS[null](dataset, seed), protocol, seed=seed, repeats=repeats)
        for model in models:
            found[model.name].append(quick_record(model, setting, like))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dataset", default="circr2disease-v2")
    parser.add_argument("--protocol", default="by-study")
    parser.add_argument("--null", choices=NULLS, default="papers")
    parser.add_argument("--models", default="gip-rls,circrank,null-provenance")
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--repeats", type=int)
    given = parser.parse_args()
    dataset = past() if given.dataset == "past" else cdabench.load_dataset(given.dataset)
    models = [cdabench.get_model(OWN_MODELS.get(x, x)) for x in given.models.split(",")]
    seeds = range(given.first, given.first + given.draws)
    records = calibrate(dataset, given.protocol, given.null, models, seeds, given.repeats)
    for name, own in records.items():
        found = map(estimate, own)
        values, margins, p = np.array([(x.value, x.high - x.value, x.p) for x in found]).T
        print(
            f"{name}: fires in {np.mean(p < ALPHA):.1%}; mean {values.mean():.4f}, "
            f"sd {values.std():.4f}, mean half-width {margins.mean():.4f}"
        )
        if name != CONTROL and CONTROL in records:
            leads = np.array([x.low for x in map(paired, own, records[CONTROL], strict=True)])
            skill = (p < ALPHA) & (values > 0.5) & (leads > 0)
            print(f"  above chance and {CONTROL} in {skill.mean():.1%}")


if __name__ == "__main__":
    main()
