"""The manifests of the registered datasets, and in ``tables`` what they share."""

from pathlib import Path

from cdabench import DatasetSource, hookimpl, manifest_sources


@hookimpl
def register_datasets() -> list[DatasetSource]:
    """Return a source for each manifest in this folder."""
    return manifest_sources(Path(__file__).parent)
