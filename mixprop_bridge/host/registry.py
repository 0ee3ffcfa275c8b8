"""Find plugins and collect their families."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

import pluggy

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.host import hooks
from mixprop_bridge.host.family import PLUGIN_FAULTS, Family, describe_fault


class Registry:
    """The families that a set of plugins provides.

    Pass one as `families=` to run its default families in place of the installed ones.

    Attributes:
        problems: One line for each plugin that could not be loaded.
    """

    def __init__(self, plugins: Iterable[object] = ()) -> None:
        self.problems: list[str] = []
        self._families: dict[str, list[Family]] = {}
        self._manager = _plugin_manager()
        for plugin in plugins:
            self.register(plugin, provider=getattr(plugin, "__name__", type(plugin).__name__))

    @staticmethod
    @cache
    def installed() -> "Registry":
        """Return the plugins in the entry-point group `mixprop_bridge`, loaded once."""
        # pluggy's own loader stops at a failed import and drops entry points that share a name.
        registry = Registry()
        for entry in sorted(entry_points(group=hooks.GROUP), key=lambda entry: entry.value):
            provider = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value
            try:
                plugin = entry.load()
            except PLUGIN_FAULTS as error:
                registry._report(f"{entry.value} ({provider})", error)
            else:
                registry.register(plugin, provider=provider)
        return registry

    def register(self, plugin: object, *, provider: str) -> None:
        """Add a module or object with hooks. A faulty one is listed in `problems`."""
        if self._manager.is_registered(plugin):
            return
        try:
            families = _families_of(plugin)
        except PLUGIN_FAULTS as error:
            name = getattr(plugin, "__name__", provider)
            self._report(name if name == provider else f"{name} ({provider})", error)
            return
        self._manager.register(plugin, name=str(id(plugin)))
        for family in families:
            self._families.setdefault(family.name, []).append(replace(family, provider=provider))

    @property
    def families(self) -> list[Family]:
        """Every family, by name. Families whose names clash are all listed."""
        return [family for name in sorted(self._families) for family in self._families[name]]

    def named(self, name: str) -> list[Family]:
        """Return the family of that name, or else those under it: `trees` gives `trees.boosted`."""
        exact = self._families.get(name)
        return exact or [family for family in self.families if family.name.startswith(f"{name}.")]

    def from_file(self, path: Path) -> Family:
        """Return the family that a user's file defines."""
        if not path.is_file():
            raise InputError(f"The family file {path} does not exist. Check the path.")
        family: Family | None = self._manager.hook.mixprop_family_from_file(path=path)
        if family is None:
            raise InputError(f"No plugin reads {path} as a family. Pass an R script ending in .R.")
        return family

    def _report(self, plugin: str, error: BaseException) -> None:
        self.problems.append(f"Plugin {plugin} could not be loaded: {describe_fault(error)}")


def _plugin_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager(hooks.GROUP)
    manager.add_hookspecs(hooks)
    return manager


def _families_of(plugin: object) -> list[Family]:
    """Call one plugin on its own, so that its faults cannot touch the others."""
    manager = _plugin_manager()
    manager.register(plugin)
    manager.check_pending()
    if not manager.get_hookcallers(plugin):
        raise TypeError("it has no hook; mark `mixprop_families` with @mp.hookimpl")
    families = [family for found in manager.hook.mixprop_families() for family in found]
    if not all(isinstance(family, Family) for family in families):
        raise TypeError("`mixprop_families` must yield mp.Family records")
    return families
