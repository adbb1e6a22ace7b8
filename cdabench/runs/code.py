"""A fingerprint of a model's code, so that results are never reused after it changes."""

import ast
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import cloudpickle

from cdabench.arrays import fingerprint
from cdabench.models.contract import Model


def code_fingerprint(model: type[Model], private: object = None) -> str:
    """Hash the modules of the class and its bases, and all they import from beside them.

    Comments, docstrings and layout are ignored. A class that has no importable module, as in a
    notebook, is hashed with the values that it refers to. So are an instance's ``private`` values.
    """
    parts: list[object] = [cloudpickle.dumps(private).hex()] if private else []
    for base in model.__mro__:
        if base is Model or not issubclass(base, Model):
            continue
        module = sys.modules.get(base.__module__)
        file = getattr(module, "__file__", None)
        if base.__module__ == "__main__" or getattr(module, base.__qualname__, None) is not base:
            parts.append(cloudpickle.dumps(base).hex())
        if file and file.endswith(".py") and Path(file).is_file():
            parts.append(_module_fingerprint(base.__module__, Path(file)))
    return fingerprint(*parts)


def _module_fingerprint(name: str, file: Path) -> str:
    root = file.parents[name.count(".") + (file.name == "__init__.py")]
    # A package shares its root with every installed library; a lone script or module does not.
    in_package = (file.parent / "__init__.py").exists()
    home = root / name.partition(".")[0] if in_package else root
    hashes: dict[Path, str] = {}
    waiting = [file]
    while waiting:
        path = waiting.pop()
        if path not in hashes:
            hashes[path], imports = _read(path.read_bytes(), path, root)
            waiting += [each for each in imports if _is_own(each, home, in_package)]
    return fingerprint(sorted(hashes.values()))


def _is_own(path: Path, home: Path, in_package: bool) -> bool:
    if in_package:
        return path.is_relative_to(home)
    return path.parent == home or home.name not in ("site-packages", "dist-packages")


@lru_cache(maxsize=1024)
def _read(source: bytes, path: Path, root: Path) -> tuple[str, list[Path]]:
    """Return the hash of a module's statements, and the files under ``root`` that it imports."""
    tree = ast.parse(source)
    imports = [
        file
        for stem in _imported(tree, path, root)
        for file in (stem.parent / f"{stem.name}.py", stem / "__init__.py")
        if file.is_file()
    ]
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not _is_docstring(each)]
    return fingerprint(ast.unparse(tree)), imports


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _imported(tree: ast.AST, path: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (root.joinpath(*alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = path.parents[node.level - 1] if node.level else root
            module = start.joinpath(*(node.module or "").split("."))
            yield from (module, *(module / alias.name for alias in node.names))
