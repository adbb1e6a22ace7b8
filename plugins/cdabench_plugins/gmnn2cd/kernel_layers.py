"""The two layers that touch a whole node x node kernel, a band of rows at a time.

A band stays in the processor's cache, and its memory is used again for the next one.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.sparse import Sparse

BAND_ROWS = 768
"""A multiple of 64, so that the bands' dropout masks are those of the whole matrix."""
UNITS_AT_ONCE = 16
"""Live units are rounded up to a multiple of this, since oneDNN compiles each new shape."""


def bands_of(matrix: Tensor) -> tuple[Tensor, ...]:
    """Cut a matrix into bands of rows."""
    return torch.split(matrix, BAND_ROWS)


def live_units(inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Apply ReLU, and return the units that fire on some node, with few others, and their numbers.

    Two thirds of the circRNA encoder's units fire nowhere after a few steps. They add nothing to
    the next layers and get no gradient, so leaving them out changes nothing.
    """
    dead = inputs.amax(0) <= 0
    count = UNITS_AT_ONCE * math.ceil(max(int((~dead).sum()), 1) / UNITS_AT_ONCE)
    live = dead.int().argsort(stable=True)[:count]
    return inputs.gather(1, live.expand(len(inputs), -1)).relu_(), live


def encode(graph: Sparse, bands: Sequence[Tensor], weight: Tensor) -> tuple[Tensor, Tensor]:
    """Return the ``live_units`` of a convolution of the kernel."""
    hidden, live = _Encoder.apply(weight, graph, bands)
    return hidden, live


class _Encoder(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, weight: Tensor, graph: Sparse, bands: Sequence[Tensor]
    ) -> tuple[Tensor, Tensor]:
        hidden, live = live_units(graph @ torch.cat([times(band, weight) for band in bands]))
        context.graph, context.bands, context.shape = graph, bands, weight.shape
        context.save_for_backward(hidden, live)
        return hidden, live

    @staticmethod
    def backward(context: Any, gradient: Tensor, _: Tensor) -> tuple[Tensor, None, None]:
        hidden, live = context.saved_tensors
        on_rows = context.graph.T @ (gradient * hidden.sign())
        on_weight = gradient.new_zeros(len(live), context.shape[0])
        for band, rows in zip(context.bands, bands_of(on_rows), strict=True):
            on_weight += times(rows.T, band)
        on_all = gradient.new_zeros(context.shape[::-1]).index_copy_(0, live, on_weight)
        return on_all.T.contiguous(), None, None


def reconstruction_error(inputs: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
    """Return the mean squared error between ``sigmoid(inputs @ weight)`` and ``targets``."""
    errors = [
        mse_loss(times(rows, weight).sigmoid_(), band, reduction="sum")
        for rows, band in zip(bands_of(inputs), bands_of(targets), strict=True)
    ]
    return torch.stack(errors).sum() / targets.numel()
