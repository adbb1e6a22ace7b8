"""What the ``register_datasets`` hook returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from cdabench.cache import cached
from cdabench.data import references
from cdabench.data.dataset import Dataset
from cdabench.data.manifest import Manifest, read_manifest
from cdabench.files import PathLike


@dataclass(frozen=True)
class DatasetSource:
    """A named dataset that is not yet loaded. ``counts`` lets it be listed without a download."""

    name: str
    load: Callable[[], Dataset]
    summary: str = ""
    counts: Mapping[str, int] = field(default_factory=dict)


def manifest_sources(folder: PathLike) -> list[DatasetSource]:
    """Return a source for each ``*.toml`` manifest in ``folder``."""
    return [manifest_source(path) for path in sorted(Path(folder).glob("*.toml"))]


def manifest_source(path: Path) -> DatasetSource:
    """Return the source that one manifest describes."""
    manifest = read_manifest(path)
    counts = {str(what): count for what, count in manifest.counts.items()}
    load = partial(_load, manifest, path.parent)
    return DatasetSource(manifest.name, load, manifest.summary, counts)


def _load(manifest: Manifest, folder: Path) -> Dataset:
    def build() -> Dataset:
        from cdabench.data.build import build_manifest

        return build_manifest(manifest, folder)

    # A local file is read afresh: it may have been edited, and it must open without MeSH.
    if manifest.links.url is None:
        return build()
    return replace(cached(manifest.name, manifest.model_dump_json() + references.recipe(), build))
