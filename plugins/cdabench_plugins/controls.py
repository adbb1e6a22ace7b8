"""Rules that learn nothing about which circRNA goes with which disease."""

import re

import numpy as np
from numpy.random import Generator

from cdabench import Floats, Model, TrainingView, hookimpl
from cdabench_plugins.null_provenance import NullProvenance


class NullRandom(Model):
    """Random scores."""

    name = "null-random"
    version = 1
    control = True

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        return rng.random(view.shape)


class NullPopularity(Model):
    """The disease's number of training links."""

    name = "null-popularity"
    version = 1
    control = True

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        return np.broadcast_to(_degrees(view, 1), view.shape)


class NullDegree(Model):
    """The product of the circRNA's and the disease's numbers of training links, each plus one."""

    name = "null-degree"
    version = 1
    control = True

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        return np.outer(_degrees(view, 0) + 1, _degrees(view, 1) + 1)


class NullOrphan(Model):
    """circRNAs without a training link first, weighted by the disease's training links.

    A circRNA is listed only if it has a link, so an empty row shows where a test link is hidden.
    """

    name = "null-orphan"
    version = 1
    control = True

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        degree = _degrees(view, 0)
        weight = np.where(degree == 0, 1.0, np.minimum(1.0, 0.03 * degree))
        return np.outer(weight, _degrees(view, 1) + 1)


class NullNameFormat(Model):
    """The disease's share of the links of circRNAs whose names look alike.

    Names look alike if they are equal once letter case is ignored and each digit is masked.
    One paper names its circRNAs in one way, so this rule recognises papers, not biology.
    """

    name = "null-name-format"
    version = 1
    control = True
    inputs = ("names",)

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        masked = [re.sub(r"\d", "0", name.casefold()) for name in view.names.circrnas]
        formats, format_of = np.unique(np.array(masked, dtype=object), return_inverse=True)
        counts = np.zeros((len(formats), view.shape[1]))
        circrnas, diseases = view.links.nonzero()
        np.add.at(counts, (format_of[circrnas], diseases), 1)
        shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return shares[format_of]


def _degrees(view: TrainingView, axis: int) -> Floats:
    degrees: Floats = view.links.sum(axis=1 - axis)
    return degrees


@hookimpl
def register_models() -> list[type[Model]]:
    return [NullRandom, NullPopularity, NullDegree, NullOrphan, NullNameFormat, NullProvenance]
