"""Writing a site or a paper into a folder that may hold other files, which are never touched."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from cdabench.errors import InputError
from cdabench.files import write_whole

MANIFEST = ".cdabench-site"
"""Lists the checksum and name of each file written, so that the next rendering knows its own."""


def publish(files: Mapping[str, bytes], folder: Path) -> None:
    """Write ``files``, and remove those of an earlier rendering that are no longer among them.

    If any would replace a file that cdabench did not write, or that was edited, nothing changes.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; this format needs a folder.")
    manifest = folder / MANIFEST
    earlier = set(manifest.read_text("utf-8", "replace").splitlines() if manifest.exists() else ())
    current = {_entry(name, content) for name, content in files.items()}
    known = earlier | current

    def ours(name: str) -> bool:
        path = folder / name
        return (
            path.is_file()
            and not path.is_symlink()
            and path.resolve().is_relative_to(folder.resolve())
            and _entry(name, path.read_bytes()) in known
        )

    taken = [name for name in files if (folder / name).exists() or (folder / name).is_symlink()]
    if foreign := sorted(name for name in taken if not ours(name)):
        more = f" and {len(foreign) - 1} more" if foreign[1:] else ""
        raise InputError(
            f"This would replace {folder / foreign[0]}{more}, which cdabench did not write or "
            "which changed since. Move that away, or give another --output."
        )
    # Both renderings are listed meanwhile, so that an interrupted one can be done again.
    write_whole(manifest, _listing(known))
    for name, content in files.items():
        write_whole(folder / name, content)
    for name in {entry.partition("  ")[2] for entry in earlier} - files.keys():
        if ours(name):
            (folder / name).unlink()
    write_whole(manifest, _listing(current))


def _entry(name: str, content: bytes) -> str:
    # Git may convert the line ends of a committed site, which is not an edit.
    digest = hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
    return f"{digest[:16]}  {name}"


def _listing(entries: set[str]) -> bytes:
    ordered = sorted(entries, key=lambda entry: entry.split()[::-1])
    return "".join(f"{entry}\n" for entry in ordered).encode()
