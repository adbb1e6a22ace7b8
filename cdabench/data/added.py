"""Adding a user's file to a workspace."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from cdabench.data.build import build_file, files_of
from cdabench.data.dataset import Dataset
from cdabench.data.manifest import NAME, VERSION
from cdabench.errors import InputError
from cdabench.files import atomic, cache_path, checksum, locked, write_whole


def add_to_folder(name: str, file: Path, folder: Path, read_options: Mapping[str, Any]) -> Dataset:
    """Check that ``file`` reads, and copy it. The manifest comes last, so a kill is harmless."""
    if not re.fullmatch(NAME, name):
        raise InputError(f"{name!r} cannot name a dataset. Use up to 64 letters, digits, - and _.")
    dataset = build_file(file, read_options)
    manifest, copies = folder / f"{name.lower()}.toml", folder / name.lower()
    with locked(cache_path() / "adding"):
        if manifest.exists():
            raise InputError(
                f"The workspace already has a dataset named {name}. Choose another name, or "
                f"delete {manifest} first."
            )
        content: dict[str, Any] = {"version": VERSION, "name": name, "counts": dataset.counts}
        content["summary"] = f"Added from {file.name}"
        for key, (path, options) in files_of(file, read_options).items():
            content[key] = _copy(path, copies, key) | {
                "read": options.model_dump(exclude_defaults=True)
            }
        write_whole(manifest, tomli_w.dumps(content).encode(errors="replace"))
    return replace(dataset, name=name)


def _copy(file: Path, folder: Path, role: str) -> dict[str, Any]:
    digest = checksum(file)
    # The checksum in the name keeps the copy of an earlier dataset of this name from being lost.
    target = folder / f"{role}-{digest[:8]}{file.suffix.lower()}"
    with atomic(target) as partial:
        shutil.copyfile(file, partial)
    return {"path": f"{folder.name}/{target.name}", "sha256": digest}
