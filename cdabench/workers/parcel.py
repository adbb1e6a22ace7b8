"""A model packed with its own code and with this session's values, to be opened in a worker.

A worker runs the modules in the parcel and not those on its disk. So a figure belongs to the code
that was hashed, whatever is edited while a batch waits, and whatever a cluster has installed.
"""

import logging
import marshal
import pickle
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import cloudpickle
import psutil

from cdabench.arrays import fingerprint
from cdabench.errors import InputError, ModelError
from cdabench.models.contract import Model
from cdabench.workers.digest import attributes, digest
from cdabench.workers.sources import Source, own_sources

logger = logging.getLogger(__name__)
_first_seen: dict[str, tuple[object, str]] = {}


@dataclass(frozen=True, eq=False)
class Parcel:
    """``code`` hashes the class and its modules. ``identity`` adds parameters and ``values``.

    ``values`` holds the digest and pickle of each attribute of the modules and their classes.
    """

    pickled: bytes
    sources: dict[str, Source]
    values: dict[tuple[str, ...], tuple[str, bytes | None]]
    code: str
    identity: str

    @classmethod
    def pack(cls, model: Model) -> Self:
        """Pack a model as it is now."""
        try:
            pickled = cloudpickle.dumps(model)
        except Exception as error:
            raise InputError(f"{model.name} cannot be sent to a worker: {error}.") from None
        modules: set[str] = set()
        kind = _digest([type(model).__mro__, model.__pydantic_private__], modules)
        params = _digest(vars(model), modules)
        while True:  # A value can refer to a module that nothing imports.
            sources = own_sources(modules)
            held = {path: (_digest(value, modules), value) for path, value in _values(sources)}
            if own_sources(modules).keys() == sources.keys():
                break
        if edited := [name for name, source in sources.items() if _is_edited(name, source)]:
            logger.warning(
                "%s changed after this session imported it. The run uses the files as they are "
                "now, and no value that the session set in a module; reload it to use those too.",
                edited[0],
            )
            held = {}
        values = {path: (found, _pickled(value)) for path, (found, value) in held.items()}
        code = fingerprint(kind, {name: source.digest for name, source in sources.items()})
        identity = fingerprint(code, params, [[*path, values[path][0]] for path in sorted(values)])
        # What cannot be hashed cannot be recognised.
        return cls(
            pickled, sources, values, code, identity if kind and params else uuid.uuid4().hex
        )

    def open(self) -> tuple[Model, dict[str, str]]:
        """Load the model in a new process. Also return the digests of the values that were set."""
        for name in self.sources.keys() & sys.modules.keys():
            del sys.modules[name]
        sys.meta_path.insert(0, self)
        changed = {}
        for path, (wanted, pickled) in self.values.items():
            owner = reduce(getattr, path[1:-1], import_module(path[0]))
            if path[-1] in vars(owner) and _digest(vars(owner)[path[-1]]) == wanted:
                continue
            if pickled is None:
                raise ModelError(f"{'.'.join(path)} was set in the session, and cannot be pickled.")
            setattr(owner, path[-1], pickle.loads(pickled))
            changed[".".join(path)] = wanted
        return pickle.loads(self.pickled), changed

    def find_spec(self, name: str, *_where: object) -> ModuleSpec | None:
        """Serve the packed modules, as an import hook."""
        if (source := self.sources.get(name)) is None or source.code is None:
            return None
        spec = ModuleSpec(name, self, origin=source.file)  # type: ignore[arg-type]
        spec.submodule_search_locations, spec.has_location = source.folders, bool(source.file)
        return spec

    def create_module(self, _spec: ModuleSpec) -> None:
        """Leave it to Python to make the module."""

    def exec_module(self, module: ModuleType) -> None:
        """Run a packed module."""
        exec(marshal.loads(self.sources[module.__name__].code or b""), vars(module))


def _digest(value: object, modules: set[str] | None = None) -> str:
    with suppress(Exception):
        return digest(value, modules)
    return ""


def _pickled(value: object) -> bytes | None:
    with suppress(Exception):
        return bytes(cloudpickle.dumps(value))
    return None


def _values(sources: dict[str, Source]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for module in filter(sys.modules.__contains__, sources):
        for name, value in attributes(sys.modules[module]).items():
            if not isinstance(value, ModuleType):
                yield (module, name), value
            if isinstance(value, type) and (value.__module__, value.__name__) == (module, name):
                yield from (((module, name, key), each) for key, each in attributes(value).items())


def _is_edited(name: str, source: Source) -> bool:
    """Whether a module that this session holds is older than its file."""
    if (spec := getattr(sys.modules.get(name), "__spec__", None)) is None or not source.file:
        return False
    if _first_seen.get(name, [None])[0] is not spec:  # A reload makes a new one.
        # Python wrote the bytecode when it imported the module, unless that was up to date.
        compiled, saved = Path(spec.cached or ""), Path(source.file).stat().st_mtime
        stale = compiled.is_file() and not sys.dont_write_bytecode
        stale = stale and saved > max(compiled.stat().st_mtime, psutil.Process().create_time())
        _first_seen[name] = spec, "" if stale else source.digest
    return _first_seen[name][1] != source.digest
