"""A pretend CUDA device, which computes on the CPU but enforces CUDA's rules of placement.

A tensor on the device wraps a CPU tensor. To torch it lies on the device type ``lazy``, which
every build knows and nothing else here uses. So torch itself passes the device on to new tensors
and gradients, as it would with CUDA. This needs torch's private hooks for tensor subclasses.

It cannot show that CUDA has a kernel for an operation, or how that kernel rounds.
"""

from collections import Counter
from contextlib import contextmanager
from unittest import mock

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

aten = torch.ops.aten
CPU = torch.device("cpu")
DEVICE = torch.device("lazy", 0)
COPIES = {aten.copy_, aten._to_copy}
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
FROM_DATA = {torch.tensor, torch.as_tensor, torch.asarray}


class PlacementError(RuntimeError):
    """CUDA would have refused this operation."""


class DeviceTensor(torch.Tensor):
    """A tensor on the pretend device. Its values are in the CPU tensor ``held``."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        strides = held.stride() if held.layout == torch.strided else None
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, strides, dtype=held.dtype, device=DEVICE
        )
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        raise RuntimeError("A tensor on the pretend device was used after its block ended.")

    def __repr__(self):
        return f"DeviceTensor({self.held})"

    def __getitem__(self, index):
        return super().__getitem__(_with_tensors(index))

    def __setitem__(self, index, value):
        if isinstance(value, int | float):
            value = torch.tensor(value, dtype=self.dtype)
        super().__setitem__(_with_tensors(index), value)

    def tolist(self):
        return self.cpu().tolist()

    def numpy(self, *, force=False):
        if not force:
            raise PlacementError("NumPy cannot read a tensor on the device. Call .cpu() first.")
        return self.detach().cpu().numpy()


def _with_tensors(index):
    """Turn the lists and arrays of an index into tensors, which torch cannot do on this device."""
    if isinstance(index, tuple):
        return tuple(map(_with_tensors, index))
    return torch.tensor(index) if isinstance(index, list | np.ndarray) else index


class _Requests(TorchFunctionMode):
    """Sends whatever asks for CUDA to the pretend device."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function is not torch.device:
            args, kwargs = tree_map(_redirected, (args, kwargs))
        if function is torch.Tensor.cuda:
            return args[0].to(DEVICE)
        if function in FROM_DATA and kwargs.get("device") == DEVICE:
            wants_gradient = kwargs.pop("requires_grad", False)
            tensor = function(*args, **kwargs | {"device": CPU}).to(DEVICE)
            return tensor.requires_grad_() if wants_gradient else tensor
        return function(*args, **kwargs)


def _redirected(value):
    if isinstance(value, str | torch.device) and str(value).partition(":")[0] == "cuda":
        return DEVICE
    return value


class _Operators(TorchDispatchMode):
    """Checks and counts every operator, those of backward passes too, and runs it on the CPU."""

    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        inputs = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        wrappers = {id(x.held): x for x in inputs if isinstance(x, DeviceTensor)}
        target = kwargs.get("device") or (DEVICE if wrappers else CPU)
        if not wrappers and target == CPU:
            self.counts["cpu"] += 1
            return operator(*args, **kwargs)
        if operator.overloadpacket not in COPIES:
            _check_placement(operator, args, kwargs)
            self.counts["cuda"] += 1

        args, kwargs = tree_map_only(DeviceTensor, lambda tensor: tensor.held, (args, kwargs))
        if "device" in kwargs:
            kwargs["device"] = CPU
        result = operator(*args, **kwargs)
        if target == CPU:
            return result
        # An operator that works in place returns its input, which stays where it was.
        given = {id(tensor): tensor for tensor in inputs} | wrappers
        return tree_map_only(
            torch.Tensor, lambda x: given[id(x)] if id(x) in given else DeviceTensor(x), result
        )


def _check_placement(operator, args, kwargs):
    """Raise if CUDA would refuse these arguments of an operator that involves the device."""
    if "mkldnn" in operator.name():
        raise PlacementError(f"{operator} runs only on the CPU.")
    if any(isinstance(leaf, torch.Generator) for leaf in tree_leaves((args, kwargs))):
        raise PlacementError(f"{operator} draws on the device with a generator of the CPU.")
    if kwargs.get("device"):
        return  # As in zeros_like, an input gives only its shape to the new tensor.
    parameters = operator._schema.arguments
    named = dict(zip((parameter.name for parameter in parameters), args, strict=False)) | kwargs
    for parameter in parameters:
        for value in tree_leaves(named.get(parameter.name)):
            on_cpu = isinstance(value, torch.Tensor) and value.is_cpu
            if on_cpu and not _may_be_on_cpu(operator, parameter, value):
                raise PlacementError(f"{operator} mixes devices: `{parameter.name}` is on the CPU.")


def _may_be_on_cpu(operator, parameter, tensor):
    """CUDA accepts indices in square brackets, and single numbers that are only read."""
    if operator.overloadpacket in INDEXING and parameter.name == "indices":
        return True
    is_written = parameter.alias_info is not None and parameter.alias_info.is_write
    takes_numbers = torch.Tag.pointwise in operator.tags or parameter.name in ("value", "values")
    return tensor.ndim == 0 and takes_numbers and not is_written


@contextmanager
def pretend_cuda():
    """Let torch find one CUDA device. Yield the counts of operators run on `cpu` and on `cuda`."""
    cuda = mock.patch.multiple(
        torch.cuda,
        is_available=lambda: True,
        current_device=lambda: 0,
        get_rng_state=lambda device: None,
        set_rng_state=lambda state, device: None,
    )
    was_deterministic = torch.are_deterministic_algorithms_enabled()
    try:
        with cuda, _Requests(), _Operators() as operators:
            yield operators.counts
    finally:
        torch.use_deterministic_algorithms(was_deterministic)
