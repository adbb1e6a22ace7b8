"""The kinds of RNA. Each module here, apart from ``kind``, defines one as ``KIND``."""

import pkgutil
from functools import cache
from importlib import import_module

from cdabench.rna.kind import RnaKind
from cdabench.validation import resolve_name

__all__ = ["DEFAULT_KIND", "RnaKind", "kind_named", "kinds"]
DEFAULT_KIND = "circrna"


@cache
def kinds() -> dict[str, RnaKind]:
    """Return every kind by its name, with the default one first."""
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.name != "kind"]
    names.sort(key=lambda name: name != DEFAULT_KIND)
    return {name: import_module(f"{__name__}.{name}").KIND for name in names}


def kind_named(name: str) -> RnaKind:
    """Return a kind, or raise ``InputError`` with the names that exist."""
    return kinds()[resolve_name(name, kinds(), "kind of RNA")]
