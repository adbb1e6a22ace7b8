"""A control that knows where a circRNA's record comes from, and no biology."""

import re
from collections import Counter
from itertools import chain

import numpy as np
from numpy.random import Generator

from cdabench import Floats, Input, Model, TrainingView

PENALTY = 10.0
MOST_TRAITS = 500
_MASK = str.maketrans("123456789", "0" * 9)
_NUMBER = re.compile(r"\d+")


class NullProvenance(Model):
    """How a circRNA is named and which inputs it has, regressed on its diseases.

    Papers on one disease use the same platforms and spell names alike, and well-studied diseases
    get well-annotated circRNAs. A ridge regression on such traits predicts each disease, and
    another the popularity of a circRNA's diseases. Their sum is the score.

    The traits are the name with its digits masked, its prefix, and the length, size, first digit
    and thousands of its number. They also say whether the circRNA has a host gene, a sequence and
    miRNAs, and which catalogues list it.
    """

    name = "null-provenance"
    version = 2
    control = True
    inputs = ("names",)
    optional_inputs = ("host_genes", "sequences", "mirnas", "catalogues")

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        circrnas, diseases = view.positives.T
        traits = _traits(view, self.optional_inputs)
        traits -= traits[circrnas].mean(axis=0)
        popularity = np.log1p(view.diseases.degree)
        popularity -= popularity[diseases].mean()
        gram = traits[circrnas].T @ traits[circrnas] + PENALTY * np.eye(traits.shape[1])
        effects = np.linalg.solve(gram, (view.sparse_links().T @ traits).T)
        shares = (view.diseases.degree + 1) / len(diseases)
        trend = np.outer(effects @ popularity, popularity) / max(popularity[diseases].var(), 1e-9)
        scores: Floats = traits @ (effects / shares + trend)
        return scores


def _traits(view: TrainingView, inputs: tuple[Input, ...]) -> Floats:
    """Return a 0/1 column for each of the commonest traits of names, and of ``inputs``."""
    words = [_of_name(name.casefold()) for name in view.names.circrnas]
    counts = Counter(chain.from_iterable(words))
    shared = sorted((word for word in counts if counts[word] > 1), key=lambda x: (-counts[x], x))
    place = {word: number for number, word in enumerate(shared[:MOST_TRAITS], start=1)}
    marks = np.zeros((len(words), len(place) + 1), dtype=bool)
    np.put_along_axis(marks, np.array([[place.get(x, 0) for x in own] for own in words]), True, 1)
    columns = [marks[:, 1:]]
    for name in view.side.available:
        if name in inputs:
            table = view.side[name]
            columns.append(table.values if name == "catalogues" else table.known)
    return np.column_stack(columns).astype(float)


def _of_name(name: str) -> list[str]:
    number, masked = max(_NUMBER.findall(name), key=len, default=""), name.translate(_MASK)
    return [
        f"format {masked}",
        f"prefix {masked.partition('0')[0][:12]}",
        f"length {len(number)}",
        f"start {len(number)} {number[:1]}",
        f"thousands {len(number)} {number[:-3]}",
        f"size {len(number)} {len(number.lstrip('0'))}",
    ]
