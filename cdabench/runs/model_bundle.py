"""A model packed with its source code and with the values that this session has set.

A fit imports copies of the model's modules, and not the files on its disk. So it runs the code
that was hashed, even if a file is edited later or a cluster's worker does not have it.
"""

import linecache
import logging
import pickle
import sys
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import cloudpickle

from cdabench.arrays import fingerprint
from cdabench.errors import InputError, ModelError
from cdabench.models.contract import Model
from cdabench.runs.digest import attributes, digest
from cdabench.runs.sources import Source, own_sources

logger = logging.getLogger(__name__)
_COPY = f"from {__name__} import run_module as __run\n__run(globals(), {{!a}}, {{!a}})\n"
_first_seen: dict[str, tuple[object, str]] = {}
"""The spec and the digest that each module had when it was first packed."""


@dataclass(frozen=True, eq=False)
class ModelBundle:
    """All that a worker needs to rebuild a model.

    Attributes:
        values: the digest and the pickle of each attribute of its modules and their classes.
        code: a hash of the model's class and source code.
        identity: a hash of ``code``, the parameters and ``values``.
    """

    pickled: bytes
    sources: dict[str, Source]
    values: dict[tuple[str, ...], tuple[str | None, bytes | None]]
    code: str
    identity: str

    @classmethod
    def pack(cls, model: Model) -> Self:
        """Pack a model as it is now."""
        try:
            pickled = cloudpickle.dumps(model)
        except Exception as error:
            raise InputError(f"{model.name} cannot be sent to a worker: {error}.") from None
        classes = [base for base in type(model).__mro__ if issubclass(base, Model)]
        packages = {base.__module__.partition(".")[0] for base in classes} - {"cdabench"}
        modules: set[str] = set()
        # What cannot be hashed gets a random name, so that it is never mistaken for something else.
        kind = digest([type(model).__mro__, model.__pydantic_private__], modules) or _unique()
        params = digest(vars(model), modules) or _unique()
        sources = own_sources(modules, packages)
        while True:  # A value can refer to a further module, which nothing imports.
            held = dict(_session_values(sources))
            digests = {path: digest(value, modules) for path, value in held.items()}
            before = sources
            sources = own_sources(modules, packages)
            if sources.keys() == before.keys():
                break
        if edited := [name for name, source in sources.items() if _was_edited(name, source)]:
            logger.warning(
                "%s changed after this session imported it. The run uses the files as they are "
                "now, and no value that the session set in a module; reload it to use those too.",
                edited[0],
            )
            held = {}
        values = {path: (digests[path], _pickled(value)) for path, value in held.items()}
        code = fingerprint(kind, {name: source.digest for name, source in sources.items()})
        identity = fingerprint(code, params, [[*path, digests[path]] for path in sorted(values)])
        return cls(pickled, sources, values, code, identity)

    def open(self, folder: Path) -> tuple[Model, dict[str, str]]:
        """Load the model in a new process, from copies of its modules in ``folder``.

        Also return the digest of each value that differs between the session and the source code.
        """
        for name, source in self.sources.items():
            copy = folder.joinpath(*name.split("."))
            if Path(source.file).name == "__init__.py":
                copy /= "__init__"
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.with_suffix(".py").write_text(_COPY.format(source.file, source.text))
            sys.modules.pop(name, None)
        sys.path.insert(0, str(folder))
        changed = {}
        for path, (wanted, pickled) in self.values.items():
            module, *classes, name = path
            owner = reduce(getattr, classes, import_module(module))
            if name in vars(owner) and digest(vars(owner)[name]) == wanted:
                continue
            if pickled is None:
                raise ModelError(f"{'.'.join(path)} was set in the session, and cannot be pickled.")
            setattr(owner, name, pickle.loads(pickled))
            changed[".".join(path)] = wanted or ""
        return pickle.loads(self.pickled), changed


def run_module(namespace: dict[str, Any], file: str, text: str) -> None:
    """Run the copy of a module as if it lay at ``file``, so that it finds the data beside it."""
    namespace["__file__"] = file
    namespace["__spec__"] = spec_from_file_location(namespace["__name__"], file)
    if "__path__" in namespace:
        namespace["__path__"].append(str(Path(file).parent))
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    exec(compile(text, file, "exec", dont_inherit=True), namespace)


def _unique() -> str:
    return uuid.uuid4().hex


def _pickled(value: object) -> bytes | None:
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception:
        return None


def _session_values(sources: dict[str, Source]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield the path and value of each attribute of the imported modules and their classes."""
    linecache.checkcache()
    for module in sources:
        if module not in sys.modules:
            continue
        for name, value in attributes(sys.modules[module]).items():
            if not isinstance(value, ModuleType):
                yield (module, name), value
            if isinstance(value, type) and (value.__module__, value.__name__) == (module, name):
                for key, member in attributes(value).items():
                    yield (module, name, key), member


def _was_edited(name: str, source: Source) -> bool:
    """Whether an imported module's file has changed since it was first packed, with no reload."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None:
        return False
    if name not in _first_seen or _first_seen[name][0] is not spec:  # A reload makes a new spec.
        _first_seen[name] = spec, source.digest
    return _first_seen[name][1] != source.digest
