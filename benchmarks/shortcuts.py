"""What rules without biology score on circr2disease-v2.

python benchmarks/shortcuts.py
"""

import re

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge

import cdabench
from calibration import quick_record, record_of
from cdabench.rna.circrna import KIND as CIRCRNA
from cdabench.stats import estimate, paired

PROTOCOLS = ("by-study", "temporal", "cold-circrna")


def masked(view):
    return [re.sub(r"\d", "0", name) for name in view.names.circrnas]


def prefixes(view):
    return [name.partition("0")[0] if "0000" in name else "" for name in masked(view)]


def numbers(view):
    return [max(re.findall(r"\d+", name), key=len, default="") for name in view.names.circrnas]


def thousands(view):
    return [f"{len(number)} {number[:-3]}" for number in numbers(view)]


def one_hot(values):
    kinds = np.unique(values, return_inverse=True)[1]
    return np.eye(kinds.max() + 1)[kinds]


class PopularityByStyle(cdabench.Model):
    """Some kinds of record go with popular diseases."""

    name = "popularity-by-style"
    inputs = ("names", "host_genes", "mirnas")

    def score(self, view, rng):
        kinds = one_hot([CIRCRNA.name_class(name) for name in view.names.circrnas])
        has = [view.side[name].known for name in ("host_genes", "mirnas")]
        traits = np.column_stack([kinds, *has, view.circrnas.degree])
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


class OnTheArray(cdabench.Model):
    """A ridge regression on one bit: whether the circRNA is on Arraystar's array."""

    name = "one-bit"
    inputs = ("names", "host_genes", "mirnas", "catalogues")

    def traits(self, view):
        return view.side["catalogues"].values[:, :1]

    def score(self, view, rng):
        traits, linked = self.traits(view), view.circrnas.degree > 0
        return Ridge(10).fit(traits[linked], view.links[linked]).predict(traits)


class Catalogues(OnTheArray):
    """The same, on all three catalogues."""

    name = "three-bits"

    def traits(self, view):
        return view.side["catalogues"].values


class Thousands(Catalogues):
    """The same, and on the name's prefix and the thousands of its number."""

    name = "thousands"

    def traits(self, view):
        return np.hstack([super().traits(view), one_hot(prefixes(view)), one_hot(thousands(view))])


class LastDigits(OnTheArray):
    """A ridge regression on the last two digits of the number, within each prefix."""

    name = "last-digits"

    def traits(self, view):
        return one_hot(
            [f"{x} {y[-2:]}" for x, y in zip(prefixes(view), numbers(view), strict=True)]
        )


class Combinations(OnTheArray):
    """A ridge regression on each combination of catalogues, prefix, inputs and degree."""

    name = "combinations"

    def traits(self, view):
        has = [view.side[name].known for name in ("host_genes", "mirnas")]
        kinds = zip(view.side["catalogues"].values, prefixes(view), *has, strict=True)
        degree = np.minimum(view.circrnas.degree, 2)
        return np.hstack([one_hot(list(map(str, kinds))), one_hot(degree)])


class Forest(Thousands):
    """Randomised trees on the traits of the rule `thousands`, which find their interactions."""

    name = "forest"

    def score(self, view, rng):
        traits, linked = self.traits(view), view.circrnas.degree > 0
        forest = ExtraTreesRegressor(10, min_samples_leaf=20, max_features=0.3, random_state=0)
        return forest.fit(traits[linked], view.links[linked]).predict(traits)


RULES = (
    *(OnTheArray, Catalogues, Thousands),
    *(LastDigits, Combinations, Forest, PopularityByStyle, Spelling, Annotation),
)


def measure(protocol, **options):
    """Return each rule's estimate and its lead over null-provenance, and the matched share."""
    setting = cdabench.split("circr2disease-v2", protocol, **options)
    control = record_of("null-provenance", setting)
    found = {"null-provenance": (estimate(control), None)}
    for rule in map(cdabench.get_model, RULES):
        record = quick_record(rule, setting, control)
        found[rule.name] = estimate(record), paired(record, control)
    return found, control.mean("matched_coverage")


if __name__ == "__main__":
    for protocol in PROTOCOLS:
        found, coverage = measure(protocol)
        print(f"{protocol}, coverage {coverage:.3f}")
        for name, estimates in found.items():
            texts = [f"{x.value:.3f} ({x.low:.3f} to {x.high:.3f})" for x in estimates if x]
            print(f"  {name}: {', lead '.join(texts)}")
