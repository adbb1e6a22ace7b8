"""Hashing live objects, functions and classes alike in every process.

A pickle will not do: it holds file names, line numbers, the order of sets and random ids.
"""

import copyreg
import hashlib
import sys
import types
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from cdabench.arrays import fingerprint

_METHODS = (types.FunctionType, staticmethod, classmethod, property, cached_property)


def attributes(owner: object) -> dict[str, Any]:
    """Return what a module or class defines, less the bookkeeping of Python and pydantic."""
    return {
        name: value
        for name, value in vars(owner).items()
        if isinstance(value, _METHODS) or not name.startswith(("__", "_abc_", "@"))
    }


def digest(value: object, modules: set[str] | None = None) -> str:
    """Hash a value, and add the modules that it refers to to ``modules``.

    What a worker can import counts by its name. The rest, such as a notebook's class, counts by
    its code and by the values that it uses. Raises for a value that cannot be taken apart.
    """
    seen: dict[int, tuple[object, str]] = {}

    def of(item: Any) -> str:
        if item is None or type(item) in (bool, int, float, complex, str):
            return repr(item)
        if id(item) not in seen:
            seen[id(item)] = item, "cycle"
            if (name := _importable(item)) and modules is not None:
                modules.add(name[0])
            parts = list(map(of, name or _parts(item)))
            unordered = isinstance(item, set | frozenset)
            seen[id(item)] = (
                item,
                fingerprint(type(item).__name__, sorted(parts) if unordered else parts),
            )
        return seen[id(item)][1]

    return fingerprint(of(value))


def _importable(item: Any) -> tuple[str, ...]:
    if isinstance(item, types.ModuleType):
        return (item.__name__,)
    module, name = getattr(item, "__module__", None), getattr(item, "__qualname__", None)
    if not (callable(item) and isinstance(name, str) and module in sys.modules):
        return ()
    found: object = sys.modules[module]
    for part in name.split("."):
        found = getattr(found, part, None)
    return (
        (module, name) if module == "builtins" or (found is item and module != "__main__") else ()
    )


def _parts(item: Any) -> Iterable[object]:
    if type(item).__module__.startswith("torch") and hasattr(item, "numpy"):
        return [item.numpy(force=True)]
    if isinstance(item, bytes | bytearray):
        return [hashlib.sha256(item).hexdigest()]
    if type(item) is np.ndarray:
        return (
            str(item.dtype),
            item.shape,
            item.tolist() if item.dtype.hasobject else item.tobytes(),
        )
    if type(item) in (list, tuple, set, frozenset):
        return list(item)
    if type(item) in (dict, types.MappingProxyType):
        return list(item.items())
    if isinstance(item, (type, types.CodeType, *_METHODS)):
        return _definition(item)
    reducer = copyreg.dispatch_table.get(type(item), lambda _: item.__reduce_ex__(4))
    return [list(each) if isinstance(each, Iterator) else each for each in reducer(item)]


def _definition(item: Any) -> Iterable[object]:
    if isinstance(item, type):
        own = attributes(item).items()
        return item.__name__, item.__bases__, {k: v for k, v in own if not _is_slot(v)}
    if isinstance(item, types.CodeType):
        return item.co_code, item.co_consts, item.co_names, item.co_varnames, item.co_exceptiontable
    if isinstance(item, types.FunctionType):
        used = {k: item.__globals__[k] for k in _names(item.__code__) if k in item.__globals__}
        cells = [cell.cell_contents for cell in item.__closure__ or ()]
        return item.__code__, item.__defaults__, item.__kwdefaults__, cells, used, vars(item)
    return [getattr(item, part, None) for part in ("__func__", "fget", "fset", "func")]


def _is_slot(value: object) -> bool:
    return isinstance(value, types.MemberDescriptorType | types.GetSetDescriptorType)


def _names(code: types.CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    return [*code.co_names, *(name for each in inner for name in _names(each))]
