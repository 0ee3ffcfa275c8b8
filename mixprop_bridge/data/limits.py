"""How small and how large a table may be. docs/inputs.md states these."""

from mixprop_bridge.data.errors import InputError

MIN_ROWS = 20
MAX_COLUMNS = 100_000
MAX_SPARSE_COLUMNS = 2_000_000
MAX_CELLS = 2_000_000_000
MAX_LEVELS = 100_000


def check_shape(name: str, shape: tuple[int, ...], *, is_sparse: bool = False) -> None:
    """Refuse a table that is too large, before any of its cells is read."""
    n_rows, n_columns = shape
    most = MAX_SPARSE_COLUMNS if is_sparse else MAX_COLUMNS
    if n_columns > most:
        raise InputError(
            f"The {name} has {n_columns:,} columns and the limit is {most:,}. Select some, or "
            "transpose the table if its rows are the variables."
        )
    if not is_sparse and n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"The {name} has {n_rows * n_columns:,} cells and the limit is {MAX_CELLS:,}. "
            "Give a random sample of its rows."
        )


def check_size(name: str, size: int, least: int = MIN_ROWS, unit: str = "row") -> None:
    """Refuse a sample so small that the answer would be noise."""
    if size < least:
        units = unit if size == 1 else f"{unit}s"
        raise InputError(f"The {name} has too few {unit}s: {size} {units}. Give at least {least}.")
