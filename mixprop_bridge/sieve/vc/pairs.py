"""Number the (family, level) pairs, before any counted row is seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from mixprop_bridge.host.family import PLUGIN_FAULTS, Family, describe_fault
from mixprop_bridge.host.vc_class import VCClass
from mixprop_bridge.sieve.vc.schedule import Budget


@dataclass(frozen=True, eq=False)
class Pair:
    """One class of the sieve.

    Attributes:
        declared: None for a family that takes part through the split: the thresholds of its one
            fitted scorer are a class of dimension 1.
        epsilons: ε0 and ε1.
    """

    j: int
    family: Family
    level: int
    declared: VCClass | None
    epsilons: tuple[float, float]

    @property
    def dimension(self) -> int:
        return _dimension(self.declared)

    @property
    def sets(self) -> str:
        return self.declared.name if self.declared else "thresholds of one fit"

    @property
    def is_partition(self) -> bool:
        return bool(self.declared and self.declared.partition)

    @property
    def is_search(self) -> bool:
        return bool(self.declared and self.declared.search)

    @property
    def is_vacuous(self) -> bool:
        """Whether even a set with all of the reference and none of the mixture would give 1."""
        return sum(self.epsilons) >= 1


def number_pairs(
    families: Sequence[Family], width: int, budget: Budget
) -> tuple[list[Pair], dict[str, str]]:
    """Return the pairs by level and then by family name, and why any declaration failed."""
    entries: list[tuple[int, Family, VCClass | None]] = []
    failures = {}
    for family in families:
        try:
            levels = list(enumerate(_read_classes(family, width, budget), start=1))
        except PLUGIN_FAULTS as error:
            failures[family.name] = describe_fault(error)
            continue
        if limit := budget.single_dimension:
            levels = [entry for entry in levels if _dimension(entry[1]) <= limit][-1:] or levels[:1]
        entries += [(level, family, declared) for level, declared in levels]
    entries.sort(key=lambda entry: (entry[0], entry[1].name))
    pairs = [
        Pair(j, family, level, declared, budget.epsilons(j, _dimension(declared)))
        for j, (level, family, declared) in enumerate(entries, start=1)
    ]
    return pairs, failures


def _read_classes(family: Family, width: int, budget: Budget) -> Sequence[VCClass | None]:
    """Return a family's first class, and the later ones while they could give a bound below 1."""
    classes: list[VCClass] = []
    for declared in family.vc_classes(width) if family.vc_classes else ():
        if not isinstance(declared, VCClass):
            raise TypeError("`vc_classes` must yield mp.VCClass records")
        if classes and declared.dimension <= classes[-1].dimension:
            raise ValueError("`vc_classes` must yield classes of rising dimension")
        if classes and sum(budget.epsilons(1, declared.dimension)) >= 1:
            break
        classes.append(declared)
    return classes or [None]


def _dimension(declared: VCClass | None) -> int:
    return int(declared.dimension) if declared else 1
