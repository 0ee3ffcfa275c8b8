"""Write files whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, combinations
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from pandas.api.types import infer_dtype

from mixprop_bridge.data.errors import InputError

_FORMULA = r"\s*[=+\-@]|[\t\r]"
_SIGNED_NUMBER = r"\s*[+-]?[0-9.,]+(?:[eE][+-]?[0-9]+)?\s*"
_MIXED = ("mixed", "mixed-integer")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse outputs that cannot be written, or that would replace an input or each other."""
    outputs = list(outputs)
    for path in outputs:
        _writable(path)
    for source in inputs:
        # A folder is read whole, so a file written into it would spoil the next run.
        members = list(source.rglob("*")) if source.is_dir() else [source]
        for path in outputs:
            if source.resolve() in path.resolve().parents or any(_same(path, m) for m in members):
                raise InputError(f"Writing {path} would change the input. Choose another path.")
    for first, second in combinations(outputs, 2):
        if _same(first, second):
            raise InputError(f"Two outputs would be written to {first}. Give each its own path.")


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block succeeds."""
    target = _writable(path)
    scratch = target.with_name(f".mixprop-{secrets.token_hex(8)}.part")
    try:
        scratch.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"{path} could not be written: {reason}. Choose another path.") from error
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with writing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def check_table_format(path: Path) -> None:
    """Refuse a name that promises a format which `write_table` does not write."""
    if path.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise InputError(f"Rows cannot be written as {path.name}. Use .csv, .tsv or .parquet.")


def check_report_format(path: Path) -> None:
    """Refuse a name that is not a page's. It may well be that of a table, which would be lost."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report cannot be written as {path.name}. Use .html.")


def write_table(path: Path, table: pd.DataFrame | Iterable[pd.DataFrame]) -> None:
    """Write a table's columns, whole or not at all, in the format that the suffix names.

    A table that is too large to hold may come in parts, which have the same columns.
    """
    check_table_format(path)
    parts = [table] if isinstance(table, pd.DataFrame) else table
    with writing(path) as scratch, scratch.open("wb") as sink:
        if separator := _SEPARATORS.get(path.suffix.lower()):
            _write_delimited(parts, sink, separator)
        else:
            _write_parquet(parts, sink)


def _write_delimited(parts: Iterable[pd.DataFrame], sink: BinaryIO, separator: str) -> None:
    for number, part in enumerate(parts):
        columns = [pa.array(_inert(cells)) for _, cells in part.items()]
        names = list(_inert(pd.Series(map(str, part.columns))))
        options = pyarrow.csv.WriteOptions(include_header=not number, delimiter=separator)
        pyarrow.csv.write_csv(pa.table(columns, names=names), sink, options)


def _write_parquet(parts: Iterable[pd.DataFrame], sink: BinaryIO) -> None:
    tables = map(_as_arrow, parts)
    first = next(tables)
    # Later parts may have more levels than the first one's codes have room for.
    fields = [
        field.with_type(pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered))
        if pa.types.is_dictionary(field.type)
        else field
        for field in first.schema
    ]
    schema = pa.schema(fields, first.schema.metadata)
    with pyarrow.parquet.ParquetWriter(sink, schema) as writer:
        for table in chain([first], tables):
            try:
                writer.write_table(table.cast(schema))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise InputError(
                    f"The rows change type part of the way ({error}). Write them as .csv."
                ) from error


def _as_arrow(table: pd.DataFrame) -> pa.Table:
    # A Parquet column has one type, but labels may be numbers beside the word "unseen".
    mixed = [name for name in table if infer_dtype(table[name]) in _MIXED]
    return pa.Table.from_pandas(table.astype(dict.fromkeys(mixed, "string")), preserve_index=False)


def _inert(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if cells.dtype.kind in "biuf":
        return cells
    text = cells.astype(pd.StringDtype("pyarrow"))
    runs = text.str.match(f"(?:{_FORMULA})") & ~text.str.fullmatch(_SIGNED_NUMBER)
    return text.mask(runs.fillna(False), "'" + text)


def _writable(path: Path) -> Path:
    """Return the file that `path` leads to, through any links."""
    target = Path(os.path.realpath(path))
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Give a file's name.")
    if not target.parent.is_dir():
        raise InputError(f"The folder {target.parent} does not exist. Create it first.")
    if not all(os.access(part, os.W_OK) for part in (target.parent, target) if part.exists()):
        raise InputError(f"You may not write {path}. Choose another path.")
    return target


def _same(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()
