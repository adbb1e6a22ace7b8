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
from cdabench.importing.compat import in_edition
from cdabench.importing.download import fetch_file, recipe
from cdabench.importing.manifest import Manifest, read_manifest
from cdabench.importing.rules import EDITION
from cdabench.rna import DEFAULT_KIND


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

    @property
    def rna(self) -> str:
        """The kind of RNA that its manifest states, which is known without a download."""
        return (self.manifest and self.manifest.links.read.rna) or DEFAULT_KIND

    def first_edition(self) -> DatasetSource:
        """Return the source of ``NAME@1``. Only manifests after version 1 have another."""
        return variant(self, 1)


def manifest_sources(folder: PathLike) -> list[DatasetSource]:
    """Return a source for each ``*.toml`` manifest in ``folder``."""
    return [manifest_source(path) for path in sorted(Path(folder).glob("*.toml"))]


def manifest_source(path: Path) -> DatasetSource:
    """Return the source that one manifest describes."""
    return _source(read_manifest(path), path.parent)


def variant(source: DatasetSource, edition: int, before: int | None = None) -> DatasetSource:
    """Return a manifest's source in another edition, or with only the reports before a date."""
    return _source(source.manifest, source.folder, edition, before) if source.manifest else source


def _source(
    manifest: Manifest, folder: Path, edition: int = EDITION, before: int | None = None
) -> DatasetSource:
    manifest, edition = in_edition(manifest, edition)
    counts = {str(what): count for what, count in manifest.counts.items()}
    load = partial(_load, manifest, folder, edition, before)
    return DatasetSource(manifest.name, load, manifest.summary, counts, manifest, folder)


def _load(manifest: Manifest, folder: Path, edition: int, before: int | None) -> Dataset:
    build = partial(build_manifest, manifest, folder, edition, before)
    if manifest.links.url:
        key = f"{manifest.model_dump_json()} {edition} {before} {recipe()}"
        dataset = cached(manifest.name, key, build)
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
