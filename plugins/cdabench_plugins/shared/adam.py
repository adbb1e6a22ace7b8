"""Adam, straight on torch's fused kernel.

``torch.optim.Adam`` spends longer on its bookkeeping than a small network does on its gradients,
and takes a second to load torch's compiler.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


class Adam:
    """Takes the steps of ``torch.optim.Adam``, with weight decay added to the gradient.

    Attributes:
        param_groups: each group's ``params``, and the settings that its next step will use.
    """

    def __init__(self, parameters: Iterable[Tensor], rate: float, weight_decay: float = 0) -> None:
        self.param_groups: list[dict[str, Any]] = []
        self._states: list[list[tuple[Tensor, Tensor, Tensor, Tensor]]] = []
        self.add_group(parameters, rate, weight_decay)

    def add_group(self, parameters: Iterable[Tensor], rate: float, weight_decay: float) -> None:
        """Train more parameters, with settings of their own."""
        params = list(parameters)
        settings = {"lr": rate, "weight_decay": weight_decay, "betas": (0.9, 0.999), "eps": 1e-8}
        self.param_groups.append({"params": params, **settings})
        self._states.append(
            [
                (
                    each,
                    torch.zeros_like(each),
                    torch.zeros_like(each),
                    each.new_zeros((), dtype=torch.float32),
                )
                for each in params
            ]
        )

    def zero_grad(self) -> None:
        """Forget the gradients."""
        for group in self.param_groups:
            for each in group["params"]:
                each.grad = None

    @torch.no_grad()
    def step(self) -> None:
        """Move each parameter that has a gradient. The others do not count the step."""
        for group, states in zip(self.param_groups, self._states, strict=True):
            moved = [state for state in states if state[0].grad is not None]
            if not moved:
                continue
            parameters, means, squares, steps = zip(*moved, strict=True)
            torch._foreach_add_(steps, 1)
            torch._fused_adam_(
                parameters,
                [each.grad for each in parameters],
                means,
                squares,
                [],
                steps,
                lr=group["lr"],
                beta1=group["betas"][0],
                beta2=group["betas"][1],
                weight_decay=group["weight_decay"],
                eps=group["eps"],
                amsgrad=False,
                maximize=False,
            )
