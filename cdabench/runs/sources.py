"""Finding and hashing the source code of a model's own modules, which are all but libraries."""

import ast
import base64
import hashlib
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, find_spec, resolve_name
from pathlib import Path

from cdabench.arrays import fingerprint

_LIBRARY_FOLDERS = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])


@dataclass(frozen=True)
class Source:
    """A module as it was read.

    Attributes:
        digest: a hash of the code, which ignores comments, docstrings and layout.
        imports: all modules that it imports, also inside functions.
        top_imports: the modules that it imports as soon as it is loaded.
    """

    file: str
    text: str
    digest: str
    imports: frozenset[str]
    top_imports: frozenset[str]


def is_library(file: str) -> bool:
    """Whether a file belongs to Python, to an installed package or to the core of cdabench."""
    path = Path(file)
    if "site-packages" in path.parts or "dist-packages" in path.parts:
        return True
    return any(path.is_relative_to(folder) for folder in _LIBRARY_FOLDERS)


def own_sources(names: Iterable[str], packages: Collection[str] = ()) -> dict[str, Source]:
    """Read the named modules and all that they import, without importing anything.

    Libraries are left out, except for the top-level ``packages``.
    """
    folders: dict[str, list[str] | None] = {"": None, "__main__": None}
    sources: dict[str, Source] = {}

    def visit(name: str) -> None:
        if name in folders:
            return
        folders[name] = None
        parent = name.rpartition(".")[0]
        visit(parent)
        if parent and folders[parent] is None:
            return
        if (spec := _find(name, folders[parent])) is None:
            return
        file = spec.origin if spec.has_location else None
        if file and is_library(file) and name.partition(".")[0] not in packages:
            return
        if spec.submodule_search_locations is not None:
            folders[name] = list(spec.submodule_search_locations)
        if file and file.endswith(".py") and (source := _read(file, spec.parent or "")):
            sources[name] = source
            for imported in source.imports:
                visit(imported)

    for name in names:
        visit(name)
    return dict(sorted(sources.items()))


def _find(name: str, parent_folders: list[str] | None) -> ModuleSpec | None:
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    if parent_folders is None:
        return find_spec(name)
    # With its full name, a namespace package would need its parent to be imported.
    spec = PathFinder.find_spec(name.rpartition(".")[2], parent_folders)
    if spec is not None:
        if spec.origin is None:
            spec.submodule_search_locations = [str(Path(x, spec.name)) for x in parent_folders]
        spec.name = name
    return spec


def _read(file: str, package: str) -> Source | None:
    try:
        return _parse(decode_source(Path(file).read_bytes()), file, package)
    except OSError, SyntaxError, ValueError:
        return None  # Importing the module will report the fault.


@lru_cache(maxsize=1024)
def _parse(text: str, file: str, package: str) -> Source:
    tree = ast.parse(text, file)
    imports = frozenset(imported_by(ast.walk(tree), package))
    top_imports = frozenset(imported_by(tree.body, package))
    return Source(file, text, fingerprint(meaning(tree)), imports, top_imports)


def imported_by(nodes: Iterable[ast.AST], package: str) -> Iterator[str]:
    """Yield the name of everything that the import statements among ``nodes`` may load."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            try:
                module = resolve_name("." * node.level + (node.module or ""), package)
            except ImportError:
                continue
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)


def meaning(node: object) -> object:
    """Return a syntax tree as JSON, without docstrings and the same in all versions of Python."""
    if isinstance(node, ast.JoinedStr):
        return ["f", *(meaning(part) for part in node.values if getattr(part, "value", "") != "")]
    if isinstance(node, list):
        return [meaning(child) for child in node if not _is_docstring(child)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = {
        name: meaning(value) for name, value in ast.iter_fields(node) if value not in (None, [])
    }
    return [type(node).__name__, fields]


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_as_released(source: Source) -> bool:
    """Whether a file of cdabench's plugins has the hash that its installer noted.

    An editable installation notes no hashes, so its files count as released.
    """
    expected = _installed_hashes().get(Path(source.file))
    if expected is None:
        return True
    found = hashlib.new(expected.mode, Path(source.file).read_bytes()).digest()
    return base64.urlsafe_b64encode(found).decode().rstrip("=") == expected.value


@cache
def _installed_hashes() -> dict[Path, metadata.FileHash | None]:
    return {Path(file.locate()): file.hash for file in metadata.files("cdabench") or ()}
