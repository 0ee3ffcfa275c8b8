"""From the user's tables to `Samples`."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from mixprop_bridge.data.align import Aligned, align
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.giveaways import refuse_giveaways
from mixprop_bridge.data.groups import with_groups
from mixprop_bridge.data.headers import ColumnNames, as_names
from mixprop_bridge.data.labels import split_labelled
from mixprop_bridge.data.limits import MIN_ROWS
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.schema import Schema

__all__ = ["MIN_ROWS", "Aligned", "Schema", "align", "prepare", "split_labelled"]


def prepare(
    *,
    mixture: Any,
    reference: Any,
    ignore: ColumnNames = (),
    keep: ColumnNames = (),
    groups: Hashable | None = None,
) -> Samples:
    """Check and repair a mixture and its reference. The mixture keeps all its rows, in order."""
    if not isinstance(groups, Hashable):
        raise InputError("groups must be the name of one column that both samples have.")
    aligned = align(
        {"mixture": mixture, "reference": reference},
        ignore=as_names(ignore) + ([] if groups is None else as_names([groups])),
        keep=keep,
        min_rows=MIN_ROWS,
        check=partial(refuse_giveaways, has_groups=groups is not None),
    )
    tables = aligned.tables
    samples = Samples(
        reference=aligned.values["reference"],
        mixture=aligned.values["mixture"],
        columns=aligned.schema.columns,
        index=aligned.indexes["mixture"],
        notes=aligned.notes,
        kept=aligned.kept,
        source=tables["mixture"],
    )
    if schema := aligned.as_given:
        values = {title: schema.read(table, title)[0] for title, table in tables.items()}
        samples = replace(samples, as_given=replace(samples, columns=schema.columns, **values))
    if groups is None:
        return samples
    return with_groups(samples, groups, tables["reference"], tables["mixture"])
