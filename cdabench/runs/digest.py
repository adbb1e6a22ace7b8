"""Hashing Python values, with the same result in every process.

The hash of a pickle would change with file names, line numbers and the order of sets.
"""

import ast
import copyreg
import hashlib
import linecache
import sys
import uuid
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from types import (
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

import numpy as np

from cdabench.arrays import fingerprint
from cdabench.runs.sources import imported_by, is_library, meaning


def digest(value: object, modules: set[str] | None = None) -> str | None:
    """Hash a value, or return ``None`` if it cannot be taken apart.

    Whatever a worker can import is hashed by its name, and its module is added to ``modules``.
    Other functions and classes, such as a notebook's, are hashed by their source and their values.
    """
    found = set() if modules is None else modules
    # This keeps each object alive, so that no other object gets its id.
    seen: dict[int, tuple[object, str]] = {}

    def visit(item: Any) -> str:
        if item is None or type(item) in (bool, int, float, complex, str):
            return repr(item)
        if id(item) not in seen:
            seen[id(item)] = item, "cycle"
            if name := _import_path(item):
                found.add(name[0])
            parts = [visit(part) for part in name or _parts(item, found)]
            if isinstance(item, set | frozenset):
                parts.sort()
            seen[id(item)] = item, fingerprint(type(item).__name__, parts)
        return seen[id(item)][1]

    try:
        return fingerprint(visit(value))
    except Exception:
        return None


def attributes(owner: object) -> dict[str, Any]:
    """Return what the author of a module or class defined, without what Python or pydantic add."""
    defined = {}
    for name, value in vars(owner).items():
        if name.startswith(("__annotate", "_abc_", "@")):
            continue
        if isinstance(value, MemberDescriptorType | GetSetDescriptorType):
            continue
        if not name.startswith("__") or _is_written_function(value):
            defined[name] = value
    return defined


def _is_written_function(value: object) -> bool:
    """Generated methods, such as the ``__init__`` of a dataclass, have no source."""
    if not isinstance(value, FunctionType) or is_library(value.__code__.co_filename):
        return False
    return bool(_definitions(value.__code__))


def _import_path(item: Any) -> tuple[str, ...]:
    if isinstance(item, ModuleType):
        return (item.__name__,)
    module = getattr(item, "__module__", None)
    name = getattr(item, "__qualname__", None)
    if not (callable(item) and isinstance(name, str) and module in sys.modules):
        return ()
    found: object = sys.modules[module]
    for part in name.split("."):
        found = getattr(found, part, None)
    if module == "builtins" or (found is item and module != "__main__"):
        return module, name
    return ()


def _parts(item: Any, modules: set[str]) -> Iterable[object]:
    if type(item).__module__.startswith("torch") and hasattr(item, "numpy"):
        return [item.numpy(force=True)]
    if isinstance(item, bytes | bytearray):
        return [hashlib.sha256(item).hexdigest()]
    if type(item) is np.ndarray:
        content = item.tolist() if item.dtype.hasobject else item.tobytes()
        return str(item.dtype), item.shape, content
    if type(item) in (list, tuple, set, frozenset):
        return list(item)
    if type(item) in (dict, MappingProxyType):
        return list(item.items())
    if isinstance(item, type):
        return item.__name__, item.__bases__, attributes(item)
    if isinstance(item, FunctionType):
        return _function_parts(item, modules)
    if isinstance(item, staticmethod | classmethod | property | cached_property):
        return [getattr(item, part, None) for part in ("__func__", "fget", "fset", "func")]
    reducer = copyreg.dispatch_table.get(type(item), lambda _: item.__reduce_ex__(4))
    return [list(part) if isinstance(part, Iterator) else part for part in reducer(item)]


def _function_parts(function: FunctionType, modules: set[str]) -> Iterable[object]:
    code = function.__code__
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    values: list[object] = [function.__defaults__, function.__kwdefaults__, closure]
    if is_library(code.co_filename) and code.co_name != "<lambda>":
        return code.co_qualname, values
    definitions = _definitions(code)
    nodes = [node for definition in definitions for node in ast.walk(definition)]
    modules.update(imported_by(nodes, function.__globals__.get("__package__") or ""))
    names = {node.id for node in nodes if isinstance(node, ast.Name)} or set(code.co_names)
    values.append({name: function.__globals__.get(name) for name in sorted(names)})
    if not definitions:
        return _random_name(code), values
    if len(definitions) > 1:
        # The columns tell which of several lambdas on one line this is.
        values.append({position[2:] for position in code.co_positions()})
    return fingerprint(meaning(definitions)), values


def _definitions(code: CodeType) -> list[ast.AST]:
    """Return the syntax trees of the functions that start on the first line of ``code``."""
    text = "".join(linecache.getlines(code.co_filename))
    return _functions_by_line(text).get((code.co_name, code.co_firstlineno), [])


@lru_cache(maxsize=256)
def _functions_by_line(text: str) -> dict[tuple[str, int], list[ast.AST]]:
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return {}
    found: dict[tuple[str, int], list[ast.AST]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = node.decorator_list[0] if node.decorator_list else node
            found[node.name, first.lineno] = [node]
    return found


@cache
def _random_name(_code: CodeType) -> str:
    """Name a function whose source is lost. No other session will recognise it."""
    return uuid.uuid4().hex
