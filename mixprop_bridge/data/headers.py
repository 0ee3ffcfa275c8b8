"""Match columns by name, whatever their case, spacing and order."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from difflib import get_close_matches
from typing import TypeAlias
from unicodedata import normalize

from mixprop_bridge.data.errors import InputError

ColumnNames: TypeAlias = Hashable | Iterable[Hashable]
"""One column's name, or several."""

# R's read.csv writes a dot for each space.
_SEPARATORS = re.compile(r"[\s_.\ufeff]+")
_MOST_LISTED = 8


def header_text(label: Hashable) -> str:
    """Return a column's label as text."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def as_names(labels: ColumnNames) -> list[str]:
    """Return the names in an argument such as `ignore=`."""
    if labels is None:
        return []
    if isinstance(labels, Iterable) and not isinstance(labels, str):
        return list(map(header_text, labels))
    return [header_text(labels)]


def locate(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Return the position in `names` of each wanted name: as it is spelt, or else loosely."""
    exact = {name: position for position, name in enumerate(names)}
    found = [exact.get(name) for name in wanted]
    if None not in found or not names:
        return found
    taken = set(found)
    free = {position: _key(name) for position, name in enumerate(names) if position not in taken}
    missing = {place: _key(name) for place, name in enumerate(wanted) if found[place] is None}
    offered, asked = Counter(free.values()), Counter(missing.values())
    loose = {key: position for position, key in free.items() if offered[key] == asked[key] == 1}
    for place, key in missing.items():
        found[place] = loose.get(key)
    return found


def find(name: str, names: Sequence[str], where: str) -> int:
    """Return one column's position, or refuse and suggest what may have been meant."""
    (position,) = locate([name], names)
    if position is None:
        close = get_close_matches(name, names[:1000], n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"Choose from {listed(names)}."
        raise InputError(f"There is no column {name!r} in {where}. {hint}")
    return position


def listed(names: Iterable[object]) -> str:
    """Quote names for a message, and count those that do not fit."""
    quoted = [repr(name) for name in names]
    rest = len(quoted) - _MOST_LISTED
    return ", ".join(quoted[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def _key(name: str) -> str:
    return _SEPARATORS.sub("", normalize("NFKC", name)).casefold()
