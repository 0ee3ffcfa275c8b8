"""A table in parts, each of which is worked on where it lies."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from typing import Any, TypeVar
from uuid import uuid4

import cloudpickle
import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.base import get_scheduler

from mixprop_bridge.data.arrays import Ints, Mask
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.lazy import is_lazy
from mixprop_bridge.data.limits import check_shape
from mixprop_bridge.data.tables import Table, as_table

_Answer = TypeVar("_Answer")

_ROWS_IN_FINGERPRINT = 32
_PARTS_IN_FOLD = 64
_BAD_DATA = (ValueError, TypeError, KeyError, OSError, pa.ArrowException)


@dataclass(frozen=True, eq=False)
class Partitions:
    """A Dask collection, or a table in memory as a single part.

    Attributes:
        whole: A Dask data frame, or a `Table`.
        fingerprints: A digest of some rows of each part, to notice one that changes between reads.
        masks: For each part, a bit for each row that is left in, or None if all are.
    """

    title: str
    whole: Any
    parts: Sequence[Any]
    sizes: Ints
    fingerprints: tuple[bytes, ...]
    masks: tuple[bytes | None, ...]

    @classmethod
    def of(cls, data: Any, title: str) -> "Partitions":
        """Read each part once, for its size."""
        whole: Any = as_frame(data, title) if is_lazy(data) else as_table(data, title)
        parts = whole.to_delayed() if is_lazy(whole) else [whole]
        found = _run(_measure, title, [(part,) for part in parts])
        sizes, fingerprints = zip(*found, strict=True)
        return cls(title, whole, parts, np.array(sizes), fingerprints, (None,) * len(parts))

    def __len__(self) -> int:
        return int(self.sizes.sum())

    @property
    def digest(self) -> Ints:
        """Numbers that depend on the data, for seeding."""
        return np.frombuffer(b"".join(self.fingerprints), dtype=np.int64)

    def take(self, rows: Ints) -> Table:
        """Bring the rows at some positions into memory, in the table's order."""
        if not is_lazy(self.whole):
            table: Table = self.whole
            return table if len(rows) == len(table) else table.take(np.sort(rows))
        check_shape(self.title, (len(rows), len(self.whole.columns)))
        wanted = [call for call in self._calls(rows) if len(call[-1])]
        pieces = _run(partial(_checked, _take, self.title), self.title, wanted)
        return as_table(join(pieces or [self.whole._meta]), self.title)

    def compute(self) -> Table:
        """Bring every row into memory."""
        return self.take(np.arange(len(self)))

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Table, Ints]:
        """Return a simple random sample of the rows, and their positions."""
        rows = np.sort(rng.choice(len(self), min(size, len(self)), replace=False))
        return self.take(rows), rows

    def subset(self, rows: Ints, *, keep: bool) -> "Partitions":
        """Return the rows at some positions, or all the others, for `take`, `map` and `fold`."""
        assert not any(self.masks)
        masks, sizes = [], []
        for size, (*_, own) in zip(self.sizes, self._calls(rows), strict=True):
            mask = np.full(size, not keep)
            mask[own] = keep
            if not is_lazy(self.whole):
                return Partitions.of(self.whole.take(mask), self.title)
            masks.append(np.packbits(mask).tobytes())
            sizes.append(mask.sum())
        return replace(self, sizes=np.array(sizes), masks=tuple(masks))

    def map(
        self,
        work: Callable[[Table, Ints], _Answer],
        marked: Ints | None = None,
        *,
        main_thread: bool = False,
    ) -> list[_Answer]:
        """Call `work` with each part that has rows, and the positions in it of the `marked` rows.

        With `main_thread` it runs on the caller's thread, unless there is a cluster to run it.
        """
        calls = self._calls(np.empty(0, np.intp) if marked is None else marked)
        return _run(self._on_table(work), self.title, self._filled(calls), main_thread=main_thread)

    def fold(
        self, work: Callable[[Table, int], _Answer], merge: Callable[[list[_Answer]], _Answer]
    ) -> _Answer:
        """Call `work` with each part and its first row's position, and merge as answers arrive."""
        starts = (np.cumsum(self.sizes) - self.sizes).tolist()
        calls = self._filled(
            list(zip(self.parts, self.fingerprints, self.masks, starts, strict=True))
        )
        merged: list[_Answer] = []
        for first in range(0, len(calls), _PARTS_IN_FOLD):
            answers = _run(self._on_table(work), self.title, calls[first : first + _PARTS_IN_FOLD])
            merged = [merge(merged + answers)]
        return merged[0]

    def rows(self, figures: Callable[[Table], pd.DataFrame], dtypes: Mapping[str, type]) -> Any:
        """Return the `figures` of every row, which are lazy if the table is."""
        if not is_lazy(self.whole):
            return figures(self.whole)
        blank = self.whole._meta[[]].assign(**dict.fromkeys(dtypes, 0)).astype(dtypes)
        return self.whole.map_partitions(_Figures(figures, self.title, blank), meta=blank)

    def like(self, rows: pd.DataFrame) -> Any:
        """Return figures for every row, in the same partitions as the table if it has any."""
        if not is_lazy(self.whole):
            return rows
        ends = np.cumsum(self.sizes)
        pieces = [rows.iloc[end - size : end] for size, end in zip(self.sizes, ends, strict=True)]
        divisions = self.whole.divisions if self.whole.npartitions == len(pieces) else None
        return dd.from_map(pd.DataFrame.copy, pieces, meta=rows.iloc[:0], divisions=divisions)

    def _calls(self, rows: Ints) -> list[tuple[Any, ...]]:
        ends, rows = np.cumsum(self.sizes), np.sort(rows)
        within = np.split(rows, np.searchsorted(rows, ends[:-1]))
        local = [own - start for own, start in zip(within, ends - self.sizes, strict=True)]
        return list(zip(self.parts, self.fingerprints, self.masks, local, strict=True))

    def _filled(self, calls: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
        return [call for call, size in zip(calls, self.sizes, strict=True) if size]

    def _on_table(self, work: Callable[[Table, Any], _Answer]) -> Callable[..., _Answer]:
        return partial(_checked, partial(_on_table, work, self.title), self.title)


def join(pieces: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Stack rows of several parts. A category stays one, whatever levels each part has."""
    declared = [name for piece in pieces for name in piece.select_dtypes("category")]
    return pd.concat(pieces).astype(dict.fromkeys(declared, "category"))


def as_frame(data: Any, title: str) -> Any:
    """Return a Dask data frame, series or array as a Dask data frame."""
    if isinstance(data, dd.Series):
        return data.to_frame()
    if isinstance(data, dd.DataFrame):
        return data
    if isinstance(data, da.Array) and data.ndim in (1, 2) and isinstance(data._meta, np.ndarray):
        return as_frame(dd.from_dask_array(data), title)
    raise InputError(
        f"The {title} is not a table. Give a Dask data frame, or a dense Dask array of one or two "
        "dimensions."
    )


@contextmanager
def refusing_bad_parts(title: str) -> Iterator[None]:
    """Turn an error in computing a partition into a refusal."""
    try:
        yield
    except InputError:
        raise
    except _BAD_DATA as error:
        raise InputError(
            f"Dask could not read the {title} ({type(error).__name__}: {error}). Check that every "
            "partition has the same columns and types, and that the workers can reach its files."
        ) from error


def _run(
    work: Callable[..., _Answer],
    title: str,
    calls: list[tuple[Any, ...]],
    *,
    main_thread: bool = False,
) -> list[_Answer]:
    if not any(is_lazy(part) for part, *_ in calls):
        return [work(*call) for call in calls]
    # As a task, `work` is sent to each worker once, and unlike scattered data it outlives them.
    shared = dask.delayed(_Shared(work), name=f"mixprop-{uuid4().hex}", traverse=False)
    tasks = [dask.delayed(_attempt, pure=False)(shared, *call) for call in calls]
    scheduler = "synchronous" if main_thread and get_scheduler() is None else None
    with refusing_bad_parts(title):
        answers = dask.compute(*tasks, scheduler=scheduler)
    for answer in answers:
        if isinstance(answer, InputError):
            raise answer
    return list(answers)


@dataclass(frozen=True, eq=False)
class _Shared:
    """A function that Dask takes for data."""

    work: Callable[..., Any]

    def __reduce__(self) -> tuple[Any, ...]:
        # Loading is slow. Done on arrival, it would let idle threads pile up partitions meanwhile.
        return _Shared, (partial(_load_and_call, cloudpickle.dumps(self.work)),)


def _load_and_call(pickled: bytes, *arguments: Any) -> Any:
    return cloudpickle.loads(pickled)(*arguments)


def _attempt(shared: _Shared, *arguments: Any) -> Any:
    # Raised here, a refusal would fill the workers' logs, and which came first would be a race.
    try:
        return shared.work(*arguments)
    except InputError as refusal:
        return refusal


def _measure(part: Any) -> tuple[int, bytes]:
    rows = np.linspace(0, len(part) - 1, min(len(part), _ROWS_IN_FINGERPRINT)).astype(np.intp)
    cells = part.cells if isinstance(part, Table) else part
    # An object's address differs from one read to the next, so only plain cells are used.
    some = cells.iloc[rows] if isinstance(cells, pd.DataFrame) else cells[rows].data[None]
    plain = [cell for cell in np.ravel(some).tolist() if isinstance(cell, int | float | str)]
    return len(part), blake2b(repr((len(part), plain)).encode(), digest_size=8).digest()


def _checked(
    work: Callable[[Any, Any], _Answer],
    title: str,
    part: Any,
    fingerprint: bytes,
    mask: bytes | None,
    argument: Any,
) -> _Answer:
    if _measure(part)[1] != fingerprint:
        raise InputError(
            f"The {title} has other rows, or the same in another order, each time that it is "
            "computed, as after a shuffle or a merge. Write it to Parquet and read that."
        )
    return work(part if mask is None else part.iloc[_unpacked(mask, len(part))], argument)


def _unpacked(mask: bytes, size: int) -> Mask:
    return np.unpackbits(np.frombuffer(mask, np.uint8), count=size).astype(bool)


def _take(part: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    return part.iloc[rows].copy()


def _on_table(work: Callable[[Table, Any], _Answer], title: str, part: Any, extra: Any) -> _Answer:
    return work(as_table(part, title), extra)


class _Figures:
    def __init__(
        self, figures: Callable[[Table], pd.DataFrame], title: str, blank: pd.DataFrame
    ) -> None:
        self._figures, self._title, self._blank = figures, title, blank
        self._token = uuid4().hex

    def __call__(self, part: pd.DataFrame) -> pd.DataFrame:
        return self._figures(as_table(part, self._title)) if len(part) else self._blank

    def __dask_tokenize__(self) -> Hashable:
        return self._token
