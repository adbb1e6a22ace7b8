"""Small views and literal, node-by-node pieces for checking the fast autoencoders."""

from contextlib import contextmanager

import numpy as np
import torch

from cdabench import SideInputs, TrainingView
from cdabench_plugins.shared.convolution import Dropout

CPU = torch.device("cpu")


def small_view(leaky=False):
    """40 x 9 with repeated rows, empty rows and an empty column; profiles may hold more links."""
    rng = np.random.default_rng(3)
    links = np.zeros((40, 9))
    links[np.arange(34), rng.choice(8, 34, p=np.arange(8, 0, -1) / 36)] = 1
    links[rng.integers(12, size=14), rng.integers(8, size=14)] = 1
    links = links[rng.permutation(40)]
    profiles = np.maximum(links, rng.random(links.shape) < 0.04)
    semantics = np.triu(rng.random((9, 9)) * (rng.random((9, 9)) < 0.5), 1)
    none = np.empty((0, 2), dtype=int)
    return TrainingView(
        shape=links.shape,
        positives=np.argwhere(links),
        negatives=none,
        validation_pairs=none,
        validation_labels=np.empty(0, dtype=bool),
        side=SideInputs(semantics=semantics + semantics.T + np.eye(9)),
        _profile_pairs=np.argwhere(profiles) if leaky else None,
    )


@contextmanager
def double_precision():
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        torch.set_default_dtype(torch.float64)
        try:
            yield
        finally:
            torch.set_default_dtype(torch.float32)


class PlainDropout:
    """The masks that a network with the same seed draws, applied to dense matrices."""

    def __init__(self, rate, seed):
        self.masks = Dropout(rate, np.random.default_rng(seed))

    def __call__(self, matrix, where=None):
        """Entries outside ``where`` get no draw, so they must be zero."""
        where = (
            torch.ones(matrix.shape, dtype=bool) if where is None else where.expand(matrix.shape)
        )
        assert not matrix[~where].any()
        draws = self.masks.mask((int(where.sum()),), CPU)
        return matrix * torch.zeros(matrix.shape).masked_scatter(where, draws)


def no_dropout(matrix, where=None):
    return matrix


def normalised(graph):
    scale = graph.sum(0).pow(-0.5).nan_to_num(posinf=0)
    return scale[:, None] * graph * scale


def assert_same_gradients(fast, plain, parameters):
    torch.testing.assert_close(fast, plain, rtol=1e-7, atol=1e-11)
    parameters = list(parameters)
    gradients = (torch.autograd.grad(loss, parameters) for loss in (fast, plain))
    for found, expected in zip(*gradients, strict=True):
        assert expected.any()
        torch.testing.assert_close(found, expected, rtol=1e-7, atol=1e-11)
