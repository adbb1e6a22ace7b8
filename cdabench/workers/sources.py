"""A model's own modules: found through their imports, read once, and hashed by their meaning."""

import ast
import marshal
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from cdabench.arrays import fingerprint
from cdabench.files import checksum
from cdabench.workers.libraries import FORKABLE, library_of


@dataclass(frozen=True)
class Source:
    """A module as it was read. ``code`` is marshalled, and ``None`` for a compiled extension.

    ``imports`` says of each imported name whether it is imported at the top of the module.
    """

    file: str | None
    folders: list[str] | None
    code: bytes | None
    digest: str
    imports: dict[str, bool]


def own_sources(names: Iterable[str]) -> dict[str, Source]:
    """Read the named modules and all that they import, except for libraries."""
    found: dict[str, Source | None] = {"": None, "__main__": None}

    def visit(name: str) -> Source | None:
        if name not in found:
            found[name] = None
            parent = name.rpartition(".")[0]
            above = visit(parent)
            if name not in FORKABLE and (not parent or (above and above.folders is not None)):
                spec = _spec(name, above.folders if above else None)
                found[name] = source = _read(spec) if spec else None
                for each in source.imports if source else ():
                    visit(each)
        return found[name]

    for name in names:
        visit(name)
    return {name: source for name, source in sorted(found.items()) if source}


def _spec(name: str, folders: list[str] | None) -> ModuleSpec | None:
    """Find a module without importing anything."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    if folders is None:
        return find_spec(name)
    # By its last name, since a namespace package would look for its parent among the imported.
    if spec := PathFinder.find_spec(name.rpartition(".")[2], folders):
        places = [Path(each, spec.name) for each in folders]
        if spec.origin is None:
            spec.submodule_search_locations = [str(each) for each in places if each.is_dir()]
        spec.name = name
    return spec


def _read(spec: ModuleSpec) -> Source | None:
    places = spec.submodule_search_locations
    file, folders = (
        spec.origin if spec.has_location else None,
        None if places is None else [*places],
    )
    if any(library_of(each) for each in ([file] if file else folders or [])):
        return None
    if file and not file.endswith(".py"):
        return Source(file, folders, None, checksum(Path(file)), {})
    with suppress(OSError, SyntaxError):  # The import itself will say what is wrong.
        text = Path(file).read_bytes() if file else b""
        return Source(file, folders, *_compiled(text, file or spec.name, spec.parent))
    return None


@lru_cache(maxsize=1024)
def _compiled(text: bytes, file: str, package: str) -> tuple[bytes, str, dict[str, bool]]:
    tree = ast.parse(text, file)
    imports = dict.fromkeys(_imported(ast.walk(tree), package), False)
    imports |= dict.fromkeys(_imported(tree.body, package), True)
    code = marshal.dumps(compile(tree, file, "exec", dont_inherit=True))
    return code, fingerprint(_meaning(tree)), imports


def _imported(nodes: Iterable[ast.AST], package: str) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _meaning(node: object) -> object:
    """Restate a syntax tree without docstrings, or the empty parts that Pythons differ in."""
    if isinstance(node, ast.JoinedStr):
        return ["f", *(_meaning(each) for each in node.values if getattr(each, "value", "") != "")]
    if isinstance(node, list):
        bare = (
            each
            for each in node
            if not isinstance(each, ast.Expr) or not isinstance(each.value, ast.Constant)
        )
        return list(map(_meaning, bare))
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = {
        name: _meaning(value) for name, value in ast.iter_fields(node) if value not in (None, [])
    }
    return [type(node).__name__, fields]
