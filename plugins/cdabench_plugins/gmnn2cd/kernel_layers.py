"""The two layers that touch a whole node x node kernel, a band of rows at a time.

A band stays in the processor's cache, and its memory is used again for the next one.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.gradients import through_sigmoid, with_gradient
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
    hidden, live = _Encoder.apply(weight, graph, bands)  # type: ignore[no-untyped-call]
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


def reconstruction_error(inputs: Tensor, weight: Tensor, targets: Tensor, share: float) -> Tensor:
    """Stand in for ``share`` times the mean squared error of ``sigmoid(inputs @ weight)``."""
    scale = share / (len(inputs) * weight.shape[1])
    pairs = list(zip(bands_of(inputs.detach()), bands_of(targets), strict=True))
    on_inputs, on_weight = [], torch.zeros_like(weight)
    with torch.no_grad():
        for rows, band in pairs:
            outputs = times(rows, weight).sigmoid_()
            on_logits = through_sigmoid(outputs - band, outputs)
            on_inputs.append(times(on_logits, weight.T))
            on_weight.add_(times(rows.T, on_logits), alpha=2 * scale)

    def value() -> Tensor:
        errors = (times(rows, weight).sigmoid_().sub_(band) for rows, band in pairs)
        return scale * torch.stack([each.square_().sum() for each in errors])

    stand_in = with_gradient(inputs, torch.cat(on_inputs).mul_(2 * scale), value)
    return stand_in + with_gradient(weight, on_weight)
