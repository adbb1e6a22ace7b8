"""A model's class from a Python file that is not installed."""

import inspect
import re
import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any

from cdabench.arrays import fingerprint
from cdabench.errors import InputError
from cdabench.files import checksum
from cdabench.models.contract import Model
from cdabench.validation import resolve_name

_loaded: dict[Path, tuple[str, ModuleType]] = {}


def script_class(path: Path, choice: str) -> type[Model]:
    """Return the file's one model, or the one whose class or name is ``choice``."""
    module = _module(path.resolve())
    found = {
        kind.__name__: kind
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Model) and not inspect.isabstract(kind)
    }
    own = {name: kind for name, kind in found.items() if kind.__module__ == module.__name__}
    if choice:
        found |= {getattr(kind, "name", ""): kind for kind in found.values()}
        return found[choice if choice in found else resolve_name(choice, found, f"model of {path}")]
    named = {name: kind for name, kind in own.items() if hasattr(kind, "name")} or own or found
    if not named:
        raise InputError(f"{path} has no subclass of cdabench.Model with a `score` method.")
    if len(named) > 1:
        choices = " or ".join(f"{path}:{name}" for name in named)
        raise InputError(f"{path} has several models. Give {choices}.")
    return next(iter(named.values()))


def _module(path: Path) -> ModuleType:
    """Import the file once for each content. As for a script, the modules beside it import too."""
    content = checksum(path)
    if path in _loaded and _loaded[path][0] == content:
        return _loaded[path][1]
    _refuse_shared_modules(path)
    name = _loaded[path][1].__name__ if path in _loaded else _free_name(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    spec: Any = spec_from_file_location(name, path)
    module = sys.modules[name] = module_from_spec(spec)
    try:
        # Bytecode would hide an edit that kept the file's size and second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        lines = [
            frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        where = f"{path.name}, line {lines[-1]}" if lines else path.name
        raise InputError(f"{where}: {type(error).__name__}: {error}") from None
    _loaded[path] = content, module
    return module


def _free_name(path: Path) -> str:
    stem = re.sub(r"\W", "_", path.stem)
    spec = getattr(sys.modules[stem], "__spec__", None) if stem in sys.modules else find_spec(stem)
    taken = stem in sys.modules or (spec and Path(spec.origin or "").resolve() != path)
    return f"{stem}_{fingerprint(str(path))[:6]}" if taken else stem


def _refuse_shared_modules(path: Path) -> None:
    """Python knows one module of a name, so a model could get another's ``utils``."""
    folder = path.parent
    text = path.read_text(errors="replace")
    text += "".join(file.read_text(errors="replace") for file in folder.glob("*.py"))
    for name in set(re.findall(r"^\s*(?:from|import) +(\w+)", text, re.MULTILINE)):
        if (folder / f"{name}.py").is_file() or (folder / name / "__init__.py").is_file():
            spec = getattr(sys.modules.get(name), "__spec__", None) or find_spec(name)
            other = Path(spec.origin).resolve() if spec and spec.origin else folder
            if any(map(other.is_relative_to, {x.parent for x in _loaded} - {folder})) and (
                not other.is_relative_to(folder)
            ):
                raise InputError(
                    f"{path} and another model each have a module named {name}. Rename one, or "
                    "run them in separate commands."
                )
