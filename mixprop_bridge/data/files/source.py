"""Open what a path names, and hand it to the reader of its format."""

import bz2
import csv
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.dataset
from pyarrow.fs import LocalFileSystem
from python_calamine import CalamineError

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.files.assemble import assemble
from mixprop_bridge.data.files.delimited import read_delimited
from mixprop_bridge.data.files.grid import Hints
from mixprop_bridge.data.files.workbook import read_workbook

_PARQUET = (".parquet", ".pq")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_OTHER_FORMATS = (".json", ".jsonl", ".feather", ".rds", ".rdata", ".sav", ".dta", ".tar", ".tgz")
_DAMAGE = (
    *(EOFError, OSError, ValueError, csv.Error, pa.ArrowException, CalamineError),
    *(lzma.LZMAError, zipfile.BadZipFile, zlib.error, RuntimeError),
)


class Loaded(NamedTuple):
    """A file's table, and what was skipped or assumed in reading it."""

    frame: pd.DataFrame
    notes: tuple[str, ...]


def read_table(path: str | PathLike[str], **hints: Any) -> pd.DataFrame:
    """Read CSV, TSV, their compressed forms, Parquet or a workbook, as the command line does.

    Args:
        path: A local file, a folder of Parquet files, or "-" for text on standard input.
        hints: For a file that is ambiguous: `encoding`, `separator`, `decimal`, `header` (the line
            of column names, from 1, or 0 for none) and `sheet`.
    """
    return read_file(path, **hints).frame


def read_file(path: str | PathLike[str], **hints: Any) -> Loaded:
    """Return what `read_table` does, with notes on what was skipped or assumed."""
    given = Hints(**hints)
    is_stdin = str(path) == "-"
    name = "standard input" if is_stdin else str(path)
    with refusing_damage(name):
        if is_stdin:
            frame, notes = assemble(read_delimited(_piped(), given), given.decimal)
        else:
            frame, notes = _read_path(Path(path).expanduser(), given)
    return Loaded(frame, tuple(f"In {name}, {note}" for note in notes))


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading a file into advice."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {name}: {error}") from None
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        reason = error.strerror or "No such file"
        raise InputError(f"Cannot read {name}: {reason}. Give a local file's path.") from None
    except MemoryError:
        raise InputError(f"Cannot read {name}: it does not fit in memory. Use a sample.") from None
    except _DAMAGE as error:
        raise InputError(
            f"Cannot read {name}: it is damaged, or not what its name says ({error}). Save it "
            "again as CSV, Parquet or Excel."
        ) from error


def _read_path(path: Path, hints: Hints) -> tuple[pd.DataFrame, list[str]]:
    suffix = path.suffix.lower()
    if is_parquet(path):
        return open_parquet(path).to_table().to_pandas(date_as_object=False), []
    content = path.read_bytes()
    if suffix in _UNPACK and content:
        content, suffix = _UNPACK[suffix](content), Path(path.stem).suffix.lower()
    if not content:
        raise InputError("it is empty. Export the table again.")
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{suffix} files are not read. Save it as CSV, Parquet or Excel.")
    grid = (read_workbook if suffix in _WORKBOOKS else read_delimited)(content, hints)
    del content  # It is as large as the table.
    return assemble(grid, hints.decimal)


def is_parquet(path: Path) -> bool:
    """Whether a path is read as Parquet."""
    return path.is_dir() or path.suffix.lower() in _PARQUET


def open_parquet(path: Path) -> pyarrow.dataset.Dataset:
    """Return a file or a folder of them, of which no row has been read."""
    # Told the file system, Arrow never takes a path for a URL.
    source, local = str(path.resolve(strict=True)), LocalFileSystem()
    dataset = pyarrow.dataset.dataset(
        source, format="parquet", filesystem=local, partitioning="hive" if path.is_dir() else None
    )
    if not dataset.files:
        raise InputError("the folder holds no Parquet files. Give a file's path.")
    schemas = [part.physical_schema for part in dataset.get_fragments()]
    # Arrow would fill or drop, without a word, the columns that only some files have.
    if len({frozenset(schema.names) for schema in schemas}) > 1:
        raise InputError("its Parquet files differ in their columns. Keep one table in a folder.")
    # It would also cast every file to the first one's types, however narrow.
    fields = [_widest(field, schemas) for field in dataset.schema]
    schema = pa.schema(fields, dataset.schema.metadata)
    return pyarrow.dataset.FileSystemDataset(
        list(dataset.get_fragments()), schema, dataset.format, local
    )


def _widest(field: pa.Field, schemas: list[pa.Schema]) -> pa.Field:
    """Return the field with a type that holds its cells in every file, if Arrow knows one."""
    types = {own.field(at).type for own in schemas for at in own.get_all_field_indices(field.name)}
    if types <= {field.type}:
        return field
    plain = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in types]
    for kinds in (types, plain):
        with suppress(pa.ArrowTypeError):
            choices = [pa.schema([field.with_type(kind).with_nullable(True)]) for kind in kinds]
            return pa.unify_schemas(choices, promote_options="permissive").field(0)
    return field


def _piped() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("nothing is piped in. Pipe a table in, or give a file's path.")
    return sys.stdin.buffer.read()


def _unzip(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in names if not name.startswith("__MACOSX/")]
        if len(names) != 1:
            raise InputError(f"it holds {len(names)} files. Unpack it and give one of them.")
        return archive.read(names[0])


_UNPACK: dict[str, Callable[[bytes], bytes]] = {
    ".bz2": bz2.decompress,
    ".gz": gzip.decompress,
    ".xz": lzma.decompress,
    ".zip": _unzip,
    ".zst": lambda content: pa.input_stream(pa.py_buffer(content), compression="zstd").read(),
}
