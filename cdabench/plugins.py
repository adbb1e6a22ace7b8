"""Loading plugins from entry points, one at a time, so that a broken one harms no other."""

import logging
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import pluggy

from cdabench import hookspecs

logger = logging.getLogger(__name__)


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("cdabench")
    manager.add_hookspecs(hookspecs)
    points = [
        (point.dist.name if point.dist else "", point) for point in entry_points(group="cdabench")
    ]
    # Our own plugins come first, so that installing a package cannot redefine a built-in name.
    points.sort(key=lambda item: (item[0] != "cdabench", item[0], item[1].name))
    for package, point in points:
        label = f"{point.name} (package {package})"
        try:
            manager.register(point.load(), name=label)
        except (Exception, SystemExit) as error:
            _report(label, error)
    return manager


def _report(plugin: str, error: BaseException) -> None:
    logger.warning("Plugin %s is left out: %s: %s", plugin, type(error).__name__, error)


def collect(hook: str, name_of: Callable[[Any], str]) -> dict[str, Any]:
    """Call ``hook`` on every plugin and index the results by name.

    ``name_of`` raises if an item is not what the hook should return. Failures and repeated
    names are logged as warnings and left out.
    """
    found: dict[str, Any] = {}
    owners: dict[str, str] = {}
    for implementation in getattr(_manager().hook, hook).get_hookimpls():
        plugin = implementation.plugin_name
        try:
            items = [(name_of(item), item) for item in implementation.function()]
        except Exception as error:
            _report(plugin, error)
            continue
        for name, item in items:
            if owner := owners.get(name.casefold()):
                logger.warning(
                    "%r of plugin %s is left out: %s has that name.", name, plugin, owner
                )
            else:
                found[name], owners[name.casefold()] = item, plugin
    return dict(sorted(found.items()))
