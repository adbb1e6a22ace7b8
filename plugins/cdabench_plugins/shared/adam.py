"""A light Adam optimiser, built on torch's public function ``adam``.

The class ``torch.optim.Adam`` takes the same steps. But it imports torch's compiler, and its
bookkeeping slows down a small network. ``benchmarks/tricks.py`` measures both costs.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.optim.adam import adam


class _State(NamedTuple):
    """A parameter's running means of its gradient and squared gradient, and its step count."""

    mean: Tensor
    square: Tensor
    steps: Tensor


class Adam:
    """Takes the steps of ``torch.optim.Adam``, with weight decay added to the gradient.

    Attributes:
        param_groups: each group's ``params``, and the settings that its next step will use.
    """

    def __init__(self, parameters: Iterable[Tensor], rate: float, weight_decay: float = 0) -> None:
        self.param_groups: list[dict[str, Any]] = []
        self._states: dict[Tensor, _State] = {}
        self.add_group(parameters, rate, weight_decay)

    def add_group(self, parameters: Iterable[Tensor], rate: float, weight_decay: float) -> None:
        """Train more parameters, with settings of their own."""
        params = list(parameters)
        settings = {"lr": rate, "weight_decay": weight_decay, "betas": (0.9, 0.999), "eps": 1e-8}
        self.param_groups.append({"params": params, **settings})
        for parameter in params:
            self._states[parameter] = _State(
                mean=torch.zeros_like(parameter),
                square=torch.zeros_like(parameter),
                steps=parameter.new_zeros((), dtype=torch.float32),
            )

    def zero_grad(self) -> None:
        """Forget the gradients."""
        for parameter in self._states:
            parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        """Move each parameter that has a gradient. The others do not count the step."""
        for group in self.param_groups:
            moved = [parameter for parameter in group["params"] if parameter.grad is not None]
            states = [self._states[parameter] for parameter in moved]
            adam(
                params=moved,
                grads=[parameter.grad for parameter in moved],
                exp_avgs=[state.mean for state in states],
                exp_avg_sqs=[state.square for state in states],
                max_exp_avg_sqs=[],
                state_steps=[state.steps for state in states],
                fused=True,
                lr=group["lr"],
                beta1=group["betas"][0],
                beta2=group["betas"][1],
                weight_decay=group["weight_decay"],
                eps=group["eps"],
                amsgrad=False,
                maximize=False,
            )
