"""Stand-ins for losses over whole matrices: the gradient is the loss's, the value is not.

Training never reads the value of a loss, and its logarithms cost more than its gradient.
"""

import torch
from torch import Tensor


def with_gradient(outputs: Tensor, gradient: Tensor) -> Tensor:
    """Return a scalar whose gradient with respect to ``outputs`` is ``gradient``."""
    return torch.dot(outputs.ravel(), gradient.detach().ravel())


def cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor | float) -> Tensor:
    """Stand in for the weighted sum of the binary cross-entropies of ``sigmoid(logits)``."""
    return with_gradient(logits, logits.detach().sigmoid().sub_(targets).mul_(weights))


def squared_error(outputs: Tensor, targets: Tensor, weight: float) -> Tensor:
    """Stand in for ``weight`` times the mean squared error, with ``targets`` held fixed."""
    return with_gradient(outputs, outputs.detach() - targets) * (2 * weight / outputs.numel())


def sigmoid_squared_error(logits: Tensor, targets: Tensor, weight: float) -> Tensor:
    """Stand in for ``squared_error`` of ``sigmoid(logits)``, with fewer temporary matrices."""
    outputs = logits.detach().sigmoid()
    gradient = (outputs - targets).mul_(outputs)
    gradient.addcmul_(gradient, outputs, value=-1)
    return with_gradient(logits, gradient) * (2 * weight / logits.numel())


def cost_sensitive_weights(targets: Tensor, positive_weight: float, counts: Tensor) -> Tensor:
    """Weights for a mean over all pairs, when each row of ``targets`` stands for ``counts``."""
    return (1 + (positive_weight - 1) * targets) * counts / (counts.sum() * targets.shape[1])
