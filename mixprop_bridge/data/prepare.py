"""From the user's tables to `Samples`."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from mixprop_bridge.data.align import align
from mixprop_bridge.data.aligned import Aligned
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.giveaways import refuse_giveaways
from mixprop_bridge.data.groups import with_groups
from mixprop_bridge.data.headers import ColumnNames, as_names, locate
from mixprop_bridge.data.labels import split_labelled
from mixprop_bridge.data.limits import MIN_ROWS
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.strata import read_strata

__all__ = ["MIN_ROWS", "Aligned", "Schema", "align", "prepare", "split_labelled"]


def prepare(
    *,
    mixture: Any,
    reference: Any,
    ignore: ColumnNames = (),
    keep: ColumnNames = (),
    groups: Hashable | None = None,
    strata: Hashable | None = None,
    min_rows: int = MIN_ROWS,
) -> Samples:
    """Check and repair a mixture and its reference. The mixture keeps all its rows, in order."""
    for option, name in (("groups", groups), ("strata", strata)):
        if not isinstance(name, Hashable):
            raise InputError(f"{option} is a {type(name).__name__}. Give the name of one column.")
    strata = None if strata == "auto" else strata
    left_out = as_names(ignore) + ([] if groups is None else as_names([groups]))
    if strata is not None and locate(as_names([strata]), as_names(keep)) == [None]:
        left_out += as_names([strata])
    aligned = align(
        {"mixture": mixture, "reference": reference},
        ignore=left_out,
        keep=keep,
        min_rows=min_rows,
        check=partial(refuse_giveaways, has_groups=groups is not None),
    )
    tables = aligned.tables
    samples = Samples(
        reference=aligned.values["reference"],
        mixture=aligned.values["mixture"],
        columns=aligned.schema.columns,
        index=aligned.indexes["mixture"],
        reference_strata=None if strata is None else read_strata(tables["reference"], strata),
        notes=aligned.notes,
        kept=aligned.kept,
        schema=aligned.schema,
        source=tables["mixture"],
    )
    if schema := aligned.as_given:
        values = {title: schema.read(table, title)[0] for title, table in tables.items()}
        as_given = replace(samples, columns=schema.columns, schema=schema, **values)
        samples = replace(samples, as_given=as_given)
    if groups is None:
        return samples
    return with_groups(samples, groups, tables["reference"], tables["mixture"])
