"""What rules without biology score on circr2disease-v2.

python benchmarks/shortcuts.py
"""

import re

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge

import cdabench
from calibration import quick_estimate, record_of
from cdabench.protocols.provenance import name_class

PROTOCOLS = ("by-study", "temporal", "cold-circrna")


def masked(view):
    return [re.sub(r"\d", "0", name) for name in view.names.circrnas]


class PopularityByStyle(cdabench.Model):
    """Some kinds of record go with popular diseases."""

    name = "popularity-by-style"
    inputs = ("names", "host_genes", "mirnas")

    def score(self, view, rng):
        kinds = np.unique([name_class(name) for name in view.names.circrnas], return_inverse=True)[
            1
        ]
        has = [view.side[name].known for name in ("host_genes", "mirnas")]
        traits = np.column_stack([np.eye(kinds.max() + 1)[kinds], *has, view.circrnas.degree])
        popularity, (rows, columns) = np.log1p(view.diseases.degree), view.positives.T
        guess = Ridge().fit(traits[rows], popularity[columns]).predict(traits)
        return -np.abs(guess[:, None] - popularity)


class Spelling(cdabench.Model):
    """Each disease's favourite pairs of characters, with digits and gene symbols masked."""

    name = "spelling"
    inputs = ("names",)

    def score(self, view, rng):
        names = [re.sub(r"(?!hsa|circ|rna)([a-z])[a-z]*", "x", x) for x in masked(view)]
        traits = CountVectorizer(analyzer="char", ngram_range=(2, 2)).fit_transform(names).toarray()
        linked = view.circrnas.degree > 0
        return Ridge(10).fit(traits[linked], view.links[linked]).predict(traits)


class Annotation(cdabench.Model):
    """Votes of the circRNAs with as long a name and the same inputs."""

    name = "annotation"
    inputs = ("names", "host_genes", "mirnas")

    def score(self, view, rng):
        traits = [view.side[name].known for name in ("host_genes", "mirnas")]
        traits.append([len(name) for name in view.names.circrnas])
        kinds = np.unique(np.column_stack(traits), axis=0, return_inverse=True)[1]
        members = np.eye(kinds.max() + 1)[kinds]
        return (members.T @ view.links / members.sum(axis=0)[:, None])[kinds]


def measure(protocol):
    """Return each rule's estimate, and the share of test links that are matched."""
    setting = cdabench.split("circr2disease-v2", protocol)
    like = record_of("null-popularity", setting)
    rules = map(cdabench.get_model, ("null-provenance", PopularityByStyle, Spelling, Annotation))
    return {x.name: quick_estimate(x, setting, like) for x in rules}, like.mean("matched_coverage")


if __name__ == "__main__":
    for protocol in PROTOCOLS:
        found, coverage = measure(protocol)
        print(f"{protocol}, coverage {coverage:.3f}")
        for name, each in found.items():
            print(f"  {name}: {each.value:.3f} ({each.low:.3f} to {each.high:.3f})")
