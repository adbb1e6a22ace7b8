"""Stand-ins for losses over whole matrices: the gradient is the loss's, the value is not.

A loss's logarithms cost more than its gradient, so its value is computed only within
``true_values``, for the training curve.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.sparse import Sparse

_wanted = [False]


@contextmanager
def true_values(*, wanted: bool = True) -> Iterator[None]:
    """Give the stand-ins of this block the values of their losses."""
    _wanted.append(wanted)
    try:
        yield
    finally:
        _wanted.pop()


def with_gradient(
    outputs: Tensor, gradient: Tensor, value: Callable[[], Tensor] | None = None
) -> Tensor:
    """Return a scalar whose gradient with respect to ``outputs`` is ``gradient``.

    Leave out ``value`` where another stand-in of the same loss has it.
    """
    with torch.no_grad():
        true = value().sum() if value and _wanted[-1] else outputs.new_zeros(())
    stand_in: Tensor = _StandIn.apply(outputs, gradient.detach(), true)  # type: ignore[no-untyped-call]
    return stand_in


class _StandIn(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, _outputs: Tensor, gradient: Tensor, value: Tensor) -> Tensor:
        context.save_for_backward(gradient)
        return value.clone()

    @staticmethod
    def backward(context: Any, factor: Tensor) -> tuple[Tensor, None, None]:
        (gradient,) = context.saved_tensors
        return gradient if factor == 1 else gradient * factor, None, None


def cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor | float) -> Tensor:
    """Stand in for the weighted sum of the binary cross-entropies of ``sigmoid(logits)``."""
    gradient = logits.detach().sigmoid().sub_(targets).mul_(weights)
    return with_gradient(
        logits, gradient, lambda: weights * (functional.softplus(logits) - targets * logits)
    )


def squared_error(outputs: Tensor, targets: Tensor, weight: float) -> Tensor:
    """Stand in for ``weight`` times the mean squared error, with ``targets`` held fixed."""
    scale = weight / outputs.numel()
    gradient = (outputs.detach() - targets).mul_(2 * scale)
    return with_gradient(outputs, gradient, lambda: scale * (outputs - targets).square())


def product_squared_error(left: Tensor, right: Tensor, targets: Sparse, weight: float) -> Tensor:
    """Stand in for ``squared_error`` of ``left @ right.T``, without forming that product."""
    scale = 2 * weight / (len(left) * len(right))
    with torch.no_grad():
        on_left = times(left, times(right.T, right)).sub_(targets @ right).mul_(scale)
        on_right = times(right, times(left.T, left)).sub_(targets.T @ left).mul_(scale)

    def value() -> Tensor:
        dense = targets @ torch.eye(len(right), device=right.device)
        return (left @ right.T - dense).square() * (scale / 2)

    return with_gradient(left, on_left, value) + with_gradient(right, on_right)


def through_sigmoid(gradient: Tensor, outputs: Tensor) -> Tensor:
    """Turn a gradient on a sigmoid's outputs into one on its inputs, in place."""
    torch.ops.aten.sigmoid_backward(gradient, outputs, grad_input=gradient)
    return gradient


def cost_sensitive_weights(targets: Tensor, positive_weight: float, counts: Tensor) -> Tensor:
    """Weights for a mean over all pairs, when each row of ``targets`` stands for ``counts``."""
    return (1 + (positive_weight - 1) * targets) * counts / (counts.sum() * targets.shape[1])
