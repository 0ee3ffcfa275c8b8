"""Refuse columns that tell which sample a row is in for a reason that is plainly clerical."""

import re

import numpy as np
import pandas as pd

from mixprop_bridge.data.aligned import Aligned
from mixprop_bridge.data.arrays import Floats, Ints, Values
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.hashing import row_hashes
from mixprop_bridge.data.identifiers import NEARLY_ALL, is_id_name
from mixprop_bridge.data.scan import dense_columns, may_be_whole, present

_FEWEST_SUBJECTS = 20
_ROWS_FOR_EACH_SUBJECT = 1.5
_MOST_SHARED = 0.05
_PERSON = re.compile(r"(subject|subj|patient|participant|respondent)[\W_]*(id|no|number)", re.I)
_ALIKE = 0.3  # the least correlation between rows of one subject
_MOST_COMPARED = 64  # columns


def refuse_giveaways(aligned: Aligned, *, has_groups: bool) -> None:
    """Refuse a label that was left in, and a subject's identifier that `groups=` does not name."""
    columns, reference, mixture = _dense(aligned)
    for place in np.flatnonzero((reference[:32] == reference[0]).all(axis=0)):
        name = columns[place].name
        if name not in aligned.kept and _is_label(reference[:, place], mixture[:, place]):
            raise InputError(
                f"Column {name!r} has one value throughout the reference and never that value in "
                f"the mixture, so it looks like the label. Pass ignore={[name]}, or keep={[name]} "
                "if it is a measurement."
            )
    if not has_groups:
        refuse_subjects(aligned)


def refuse_subjects(aligned: Aligned) -> None:
    """Refuse a column that looks like a subject's identifier."""
    tables = list(aligned.values.values())
    columns, reference, mixture = _dense(aligned)
    for place in may_be_whole([reference, mixture]):
        name = columns[place].name
        parts = [reference[:, place], mixture[:, place]]
        if name not in aligned.kept and _names_subjects(columns[place], parts, tables):
            raise InputError(
                f"Column {name!r} has many values that repeat within a sample and do not cross to "
                "the other, so it looks like a subject's identifier, and rows of one subject are "
                f"not independent. Pass groups={name!r}. If the rows are independent, pass "
                f"ignore={[name]}, or keep={[name]} to use it."
            )
        if name not in aligned.kept and _names_shared_subjects(name, place, [reference, mixture]):
            raise InputError(
                f"Column {name!r} looks like a subject's identifier, and rows of one subject are "
                f"not independent. Pass groups={name!r}; if each sample numbers its subjects from "
                "the start, first give them distinct names. If the rows are independent, pass "
                f"ignore={[name]}, or keep={[name]} to use it."
            )


def refuse_label_copies(aligned: Aligned, classes: Ints) -> None:
    """Refuse a column that is the label under other names: it would vouch for every mistake."""
    positions, (table,) = dense_columns(list(aligned.values.values()))
    _, examples, classes = np.unique(classes, return_index=True, return_inverse=True)
    for place in np.flatnonzero((table[:32] == table[examples[classes[:32]]]).all(axis=0)):
        name, codes = aligned.schema.columns[positions[place]].name, table[examples, place]
        is_copy = len(set(codes)) == len(codes) and (table[:, place] == codes[classes]).all()
        if is_copy and name not in aligned.kept:
            raise InputError(
                f"Column {name!r} has one value for each label, so it looks like a copy of the "
                f"label. Pass ignore={[name]}, or keep={[name]} if it is a measurement."
            )


def _dense(aligned: Aligned) -> tuple[list[Column], Floats, Floats]:
    tables = [aligned.values["reference"], aligned.values["mixture"]]
    positions, (reference, mixture) = dense_columns(tables)
    return [aligned.schema.columns[position] for position in positions], reference, mixture


def _is_label(reference: Floats, mixture: Floats) -> bool:
    value = reference[0]
    return bool((reference == value).all() and (mixture != value).all() and len(present(mixture)))


def _names_shared_subjects(name: str, place: int, tables: list[Floats]) -> bool:
    """Whether a column that is named like an identifier names subjects, though its values cross.

    Rows with one value of a real category, such as a shop, are alike across the samples too. Where
    each sample numbers its own subjects, they are alike only within it.
    """
    is_person = _PERSON.fullmatch(name)
    if not is_person and not is_id_name(name):
        return False
    others = np.delete(np.arange(tables[0].shape[1]), place)[:_MOST_COMPARED]
    means, alike = [], []
    for table in tables:
        ranks = pd.DataFrame(table[:, others]).rank()
        subjects = ranks.groupby(table[:, place])
        if subjects.ngroups < _FEWEST_SUBJECTS or subjects.size().median() < 2:
            return False
        if not is_person and np.ptp(present(table[:, place])) > 2 * subjects.ngroups:
            return False  # too sparse for a numbering
        means.append(subjects.mean())
        alike.append(1 - subjects.var().mean() / ranks.var() > _ALIKE)
    first, second = (part.loc[:, alike[0] & alike[1]] for part in means)
    with np.errstate(all="ignore"):
        return bool(is_person or first.corrwith(second).mean() < 0.5)


def _names_subjects(column: Column, parts: list[Floats], tables: list[Values]) -> bool:
    shared_early = set(parts[0][:256].tolist()).intersection(parts[1][:256].tolist())
    with np.errstate(over="ignore"):
        most = np.fmax.reduce(parts[0]) - np.fmin.reduce(parts[0]) + 1
    if len(shared_early) > _MOST_SHARED * min(most, len(parts[0])):
        return False
    (first, first_counts), (second, second_counts) = (
        np.unique(present(part), return_counts=True) for part in parts
    )
    names, counts = np.concatenate([first, second]), np.concatenate([first_counts, second_counts])
    fewer = min(len(first), len(second))
    if (
        len(names) < _FEWEST_SUBJECTS
        or fewer < _FEWEST_SUBJECTS / 4
        or counts.mean() < _ROWS_FOR_EACH_SUBJECT
        or np.median(counts) < 2
        or len(np.intersect1d(first, second, assume_unique=True)) > _MOST_SHARED * fewer
        or (np.floor(names) < names).any()
    ):
        return False
    # Where whole rows repeat, the repeats are the cause and not this column.
    n_distinct = sum(len(np.unique(row_hashes(table))) for table in tables)
    if n_distinct < _ROWS_FOR_EACH_SUBJECT * len(names):
        return False
    if column.levels is not None or is_id_name(column.name):
        return True
    # A count in two units does not cross either, but it lies in two humps of uneven frequencies.
    order = np.argsort(names)
    return bool(
        np.count_nonzero(np.diff(order < len(first))) >= _FEWEST_SUBJECTS / 2
        or np.bincount(counts).max() >= 0.8 * len(counts)
        or (
            (names[order][1:] == names[order][:-1] + 1).mean() > NEARLY_ALL
            and names.max() - names.min() < len(names) / NEARLY_ALL
        )
    )
