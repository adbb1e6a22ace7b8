"""The package of a submitted model: its name on the boards, installing it, and finding it."""

import importlib
import subprocess
import sys
from importlib import metadata

from cdabench.errors import CdabenchError, InputError
from cdabench.models.contract import Model
from cdabench.models.registry import registered_models
from cdabench.records.store import (
    accepted_folder,
    accepted_submissions,
    shipped_records,
    shipped_suites,
)
from cdabench.records.submissions import package_name, pin_of


def check_name(name: str, requirement: str) -> None:
    """Refuse the name of a shipped model, or of a model that another package has submitted."""
    package = pin_of(requirement).package
    shipped = {run.model.name for suite in shipped_suites() for run in shipped_records(suite)}
    if name in shipped or package == "cdabench":
        raise InputError(
            f"{name} ships with cdabench. A submission needs a name and package of its own."
        )
    if earlier := accepted_submissions().get(name):
        owner = pin_of(earlier.manifest.requirement).package
        if owner != package:
            raise InputError(
                f"The name {name} belongs to the package {owner}. Choose another name. To hand "
                f"it over, a maintainer removes {accepted_folder() / name}."
            )


def install_package(requirement: str) -> None:
    """Install a requirement that :func:`pin_of` accepts into this environment."""
    if registered_models.cache_info().currsize:
        raise InputError(
            "This session has loaded its plugins, and would not see a new one. Start a new "
            "session, or use `cdabench accept --install`."
        )
    command = [sys.executable, "-m", "pip", "install", "--no-input", "--", requirement]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise CdabenchError(f"pip could not install {requirement}:\n{done.stderr.strip()[-2000:]}")
    importlib.invalidate_caches()


def package_mismatch(kind: type[Model], requirement: str, *, by_hash: bool) -> str | None:
    """Say why an installed model is not the one that a requirement installs, if it is not.

    An author works on a local copy, which has no commit or checksum to compare ``by_hash``.
    """
    pin = pin_of(requirement)
    module = kind.__module__.partition(".")[0]
    packages = {
        package_name(point.dist.name): point.dist
        for point in metadata.entry_points(group="cdabench")
        if point.dist and point.module.partition(".")[0] == module
    }
    if not (package := packages.get(pin.package)):
        owner = " or ".join(packages) or f"the module {module}"
        return f"{kind.name} comes from {owner}, but the requirement names {pin.package}."
    if pin.version not in (None, package.version):
        return (
            f"{pin.package} {package.version} is installed, but the requirement has {pin.version}."
        )
    if by_hash and pin.digest and pin.digest not in (package.read_text("direct_url.json") or ""):
        return f"The installed {pin.package} is not from the address in the requirement."
    return None
