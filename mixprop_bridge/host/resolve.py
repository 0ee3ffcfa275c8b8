"""From what the user asked for to the families that will run."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.host.family import Family
from mixprop_bridge.host.registry import Registry

FamilyRequest: TypeAlias = Any
"""None, "all", a `Registry`, or one or a list of names, `Family` records, classifiers and paths."""


@dataclass(frozen=True)
class Selection:
    """Families in order of name, and notes on plugins that could not take part."""

    families: tuple[Family, ...]
    notes: tuple[str, ...]


def resolve(request: FamilyRequest, registry: Registry | None = None) -> Selection:
    """Return the families that `request` stands for."""
    if isinstance(request, Registry):
        request, registry = None, request
    notes: list[str] = []
    if request is None or (isinstance(request, str) and request == "all"):
        registry = registry or Registry.installed()
        wanted = [family for family in registry.families if request or family.default]
        families = [family for family in wanted if not family.why_unavailable()]
        notes = registry.problems
    else:
        # Pipelines and ensembles can be iterated too.
        is_one = isinstance(request, str) or hasattr(request, "fit")
        items = request if isinstance(request, Iterable) and not is_one else [request]
        families = _resolve_items(items, registry)
    if not families:
        raise InputError(" ".join(["No family can run. See `mixprop families`.", *notes]))
    _refuse_clashes(families)
    return Selection(tuple(sorted(families, key=lambda family: family.name)), tuple(notes))


def _resolve_items(items: Iterable[Any], registry: Registry | None) -> list[Family]:
    families: list[Family] = []
    classifiers: Counter[str] = Counter()
    for item in items:
        if isinstance(item, Family):
            found = [item]
        elif isinstance(item, str | PathLike):
            found = _look_up(item, registry or Registry.installed())
        else:
            # Imported here because scikit-learn takes a second to load.
            from mixprop_bridge.host.classifiers import family_from_classifier

            family = family_from_classifier(item)
            classifiers[family.name] += 1
            count = classifiers[family.name]
            found = [family if count == 1 else replace(family, name=f"{family.name}-{count}")]
        families += [family for family in _available(found) if family not in families]
    return families


def _look_up(item: str | PathLike[str], registry: Registry) -> list[Family]:
    if isinstance(item, str) and (found := registry.named(item)):
        return found
    path = Path(item).expanduser()
    if not isinstance(item, str) or path.suffix.lower() == ".r" or path.is_file():
        return [registry.from_file(path)]
    known = ", ".join(family.name for family in registry.families)
    message = f"There is no family named {item!r}. Choose from: {known}."
    raise InputError(" ".join([message, *registry.problems]))


def _available(found: list[Family]) -> list[Family]:
    usable = [family for family in found if not family.why_unavailable()]
    if not usable:
        raise InputError(f"Family {found[0].name!r} is unavailable: {found[0].why_unavailable()}")
    return usable


def _refuse_clashes(families: list[Family]) -> None:
    providers: dict[str, str] = {}
    for family in families:
        if family.name in providers:
            raise InputError(
                f"Two families are named {family.name!r}: one from {providers[family.name]} and "
                f"one from {family.provider}. Rename or remove one, or ask for others by name."
            )
        providers[family.name] = family.provider
