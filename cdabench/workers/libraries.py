"""Telling a model's own code, which is hashed, from libraries, which count by their version."""

import os
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from cdabench.arrays import fingerprint
from cdabench.cache import cached
from cdabench.files import checksum

CORE = Path(__file__).parents[1]
FORKABLE = frozenset(
    {"cdabench", "dgl", "numpy", "pandas", "pydantic", "scipy", "sklearn", "torch"}
    | sys.stdlib_module_names - {"antigravity", "this", "tkinter"}
)
"""Libraries that a worker may import once for all its fits."""


@cache
def core_fingerprint() -> str:
    """Hash the version of Python, and the parts of cdabench that can move a figure."""
    paths = sorted(path.relative_to(CORE).as_posix() for path in CORE.rglob("*.py"))
    used = [each for each in paths if not each.startswith(("cli/", "reports/", "tracking/"))]
    return fingerprint(sys.version_info[:2], [checksum(CORE / each) for each in used])


@cache
def library_of(path: str) -> str | None:
    """Name the library that an absolute path lies in: a distribution, python or cdabench."""
    places = _places()
    while path and path not in places:
        path = path.rpartition(os.sep)[0]
    return places.get(path)


def loaded_libraries() -> set[str]:
    """Name the distributions that this process has imported."""
    tops = (vars(module) for name, module in [*sys.modules.items()] if module and "." not in name)
    paths = (path for top in tops for path in top.get("__path__") or [top.get("__file__") or ""])
    return {name for path in paths if (name := library_of(path))} - {"python", "cdabench"}


def version_of(library: str) -> str:
    """The version of a distribution that is installed, or an empty text."""
    return _installed()["versions"].get(library, "")


@cache
def _places() -> dict[str, str | None]:
    places: dict[str, str | None] = {sysconfig.get_path("stdlib"): "python"}
    places |= {each: None for each in sys.path if each.endswith("-packages")}
    return places | _installed()["places"] | {str(CORE): "cdabench"}


@cache
def _installed() -> dict[str, dict[str, str]]:
    """Reading every distribution's list of files is slow, so it is done once for each state."""
    folders = (Path(each).absolute() for each in sys.path)
    files = (each.glob(name) for each in folders for name in ("*-info/METADATA", "*-info/PKG-INFO"))
    stamps = [(str(path), path.stat().st_mtime_ns) for found in files for path in sorted(found)]
    with suppress(OSError):  # A cluster's worker need have no cache.
        return cached("libraries", fingerprint(stamps), _survey)
    return _survey()


def _survey() -> dict[str, dict[str, str]]:
    places, versions = dict[str, str](), dict[str, str]()
    for each in metadata.distributions():
        versions.setdefault(name := each.name, each.version)
        # A plugin, or a package from a local folder, changes without a new version.
        own = "[cdabench]" in (each.read_text("entry_points.txt") or "")
        if own or any(
            f'"{kind}_info"' in (each.read_text("direct_url.json") or "") for kind in ("dir", "vcs")
        ):
            continue
        listed = each.read_text("RECORD") or each.read_text("top_level.txt") or ""
        tops = {line.partition("/")[0].partition(",")[0] for line in listed.splitlines()}
        root = Path(str(each.locate_file(""))).absolute()
        places |= {str(root / top): name for top in tops - {"", "..", "__pycache__"}}
    return {"places": places, "versions": versions}
