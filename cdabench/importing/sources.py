"""What the ``register_datasets`` hook returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.resources import files
from pathlib import Path

from cdabench.cache import cached
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import InputSource
from cdabench.files import PathLike
from cdabench.importing.build import build_manifest
from cdabench.importing.compat import first_manifest
from cdabench.importing.download import fetch_file, recipe
from cdabench.importing.manifest import Manifest, read_manifest


@dataclass(frozen=True)
class DatasetSource:
    """A named dataset that is not yet loaded. ``counts`` lets it be listed without a download.

    One that a manifest describes has that ``manifest``, and the ``folder`` that it lies in.
    """

    name: str
    load: Callable[[], Dataset]
    summary: str = ""
    counts: Mapping[str, int] = field(default_factory=dict)
    manifest: Manifest | None = None
    folder: Path = Path()

    def first_edition(self) -> "DatasetSource":
        """Return the source of ``NAME@1``. Only manifests after version 1 have another."""
        return _source(first_manifest(self.manifest), self.folder) if self.manifest else self


def manifest_sources(folder: PathLike) -> list[DatasetSource]:
    """Return a source for each ``*.toml`` manifest in ``folder``."""
    return [manifest_source(path) for path in sorted(Path(folder).glob("*.toml"))]


def manifest_source(path: Path) -> DatasetSource:
    """Return the source that one manifest describes."""
    return _source(read_manifest(path), path.parent)


def _source(manifest: Manifest, folder: Path) -> DatasetSource:
    counts = {str(what): count for what, count in manifest.counts.items()}
    load = partial(_load, manifest, folder)
    return DatasetSource(manifest.name, load, manifest.summary, counts, manifest, folder)


def _load(manifest: Manifest, folder: Path) -> Dataset:
    build = partial(build_manifest, manifest, folder)
    if manifest.links.url:
        dataset = cached(manifest.name, manifest.model_dump_json() + recipe(), build)
    else:
        dataset = build()  # A local file may have been edited, and must open without MeSH.
    sources = {
        name: InputSource(
            name, partial(fetch_file, file, folder), file.read.model_dump(exclude_defaults=True)
        )
        for name, file in manifest.inputs.items()
    }
    is_ours = folder == Path(str(files("cdabench_datasets")))
    side = dataset.side.as_verified() if is_ours else dataset.side
    return replace(dataset, side=side, sources=sources)
