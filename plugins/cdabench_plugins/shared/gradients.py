"""Stand-ins for losses over whole matrices: the gradient is the loss's, the value is not.

A loss's logarithms cost more than its gradient, so its value is computed only within
``true_values``, for the training curve.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.nn import functional

_wanted = [False]


@contextmanager
def true_values(*, wanted: bool = True) -> Iterator[None]:
    """Give the stand-ins of this block the values of their losses."""
    _wanted.append(wanted)
    try:
        yield
    finally:
        _wanted.pop()


def with_gradient(outputs: Tensor, gradient: Tensor, value: Callable[[], Tensor]) -> Tensor:
    """Return a scalar whose gradient with respect to ``outputs`` is ``gradient``."""
    stand_in = torch.dot(outputs.ravel(), gradient.detach().ravel())
    if not _wanted[-1]:
        return stand_in
    with torch.no_grad():
        true = value().sum()
    return stand_in - stand_in.detach() + true


def cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor | float) -> Tensor:
    """Stand in for the weighted sum of the binary cross-entropies of ``sigmoid(logits)``."""
    gradient = logits.detach().sigmoid().sub_(targets).mul_(weights)
    return with_gradient(
        logits, gradient, lambda: weights * (functional.softplus(logits) - targets * logits)
    )


def squared_error(outputs: Tensor, targets: Tensor, weight: float) -> Tensor:
    """Stand in for ``weight`` times the mean squared error, with ``targets`` held fixed."""
    errors = outputs.detach() - targets
    half = with_gradient(outputs, errors, lambda: errors.square() / 2)
    return half * (2 * weight / outputs.numel())


def sigmoid_squared_error(logits: Tensor, targets: Tensor, weight: float) -> Tensor:
    """Stand in for ``squared_error`` of ``sigmoid(logits)``, with fewer temporary matrices."""
    outputs = logits.detach().sigmoid()
    gradient = (outputs - targets).mul_(outputs)
    gradient.addcmul_(gradient, outputs, value=-1)
    half = with_gradient(logits, gradient, lambda: (outputs - targets).square_() / 2)
    return half * (2 * weight / logits.numel())


def cost_sensitive_weights(targets: Tensor, positive_weight: float, counts: Tensor) -> Tensor:
    """Weights for a mean over all pairs, when each row of ``targets`` stands for ``counts``."""
    return (1 + (positive_weight - 1) * targets) * counts / (counts.sum() * targets.shape[1])
