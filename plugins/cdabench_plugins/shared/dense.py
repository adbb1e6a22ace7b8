"""Products of dense matrices, which are most of the work of most networks.

torch's builds for x86 hold two libraries, MKL and oneDNN. ``@`` uses MKL, which is much slower on
an AMD processor. Only a private operator of torch reaches oneDNN, so we check that operator once,
and use ``@`` if it fails. ``benchmarks/tricks.py`` measures the gain.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

LEAST_WORK = 2**22
"""A product with fewer multiplications than this is not worth oneDNN's cost per call."""


def times(left: Tensor, right: Tensor) -> Tensor:
    """Return ``left @ right`` for two matrices, with its gradients."""
    if not _suits_onednn(left, right):
        return left @ right
    if torch.is_grad_enabled() and (left.requires_grad or right.requires_grad):
        traced: Tensor = _Product.apply(left, right)
        return traced
    # oneDNN reads its second factor in either layout, but copies a first that is transposed.
    if not left.is_contiguous() and left.numel() > right.numel() + len(left) * right.shape[1]:
        return _onednn(right.T, left.T).T.contiguous()
    return _onednn(left, right)


class Linear(nn.Linear):
    """``nn.Linear`` by way of :func:`times`."""

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim < 2 or not _suits_onednn(input, self.weight.T):
            return super().forward(input)
        outputs = times(input.flatten(0, -2), self.weight.T)
        if self.bias is not None:
            outputs += self.bias
        return outputs if input.ndim == 2 else outputs.unflatten(0, input.shape[:-1])


def _suits_onednn(left: Tensor, right: Tensor) -> bool:
    large = left.numel() * right.shape[1] >= LEAST_WORK
    return large and left.is_cpu and left.dtype == torch.float32 and _onednn_works()


@cache
def _onednn_works() -> bool:
    """Whether torch has both libraries, and oneDNN's products are right in every layout."""
    if not (torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()):
        return False
    # Products of small whole numbers are exact, and they need no random draw.
    square = torch.arange(25, dtype=torch.float32, device="cpu").reshape(5, 5)
    layouts = square, square.T
    try:
        return all(
            torch.equal(_onednn(left, right), left @ right) for left in layouts for right in layouts
        )
    except Exception:  # Another version of torch may change a private operator in any way.
        return False


def _onednn(left: Tensor, right: Tensor) -> Tensor:
    # A slice with gaps would go to its reference kernel, which is a thousand times slower.
    weight = right.T if right.T.is_contiguous() else right.contiguous().T
    product: Tensor = torch.ops.mkldnn._linear_pointwise(left, weight, None, "none", [], "")
    return product


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, left: Tensor, right: Tensor) -> Tensor:
        context.save_for_backward(left, right)
        return times(left, right)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None]:
        left, right = context.saved_tensors
        on_left = None
        on_right = None
        if context.needs_input_grad[0]:
            on_left = times(gradient, right.T)
        if context.needs_input_grad[1]:
            # In the layout of ``right``, so that autograd need not copy it.
            on_right = (
                times(left.T, gradient) if right.is_contiguous() else times(gradient.T, left).T
            )
        return on_left, on_right
