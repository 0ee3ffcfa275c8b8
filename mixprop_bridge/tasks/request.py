"""The options that tasks share, on their way to the code for tables in memory or on Dask."""

from typing import NamedTuple

from mixprop_bridge.data.headers import ColumnNames
from mixprop_bridge.host.resolve import FamilyRequest
from mixprop_bridge.sieve.settings import Settings


class Request(NamedTuple):
    """As the arguments of `estimate`."""

    families: FamilyRequest
    ignore: ColumnNames
    keep: ColumnNames
    settings: Settings
    progress: bool | None
