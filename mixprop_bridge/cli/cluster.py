"""When the command line leaves Parquet files to Dask, and where Dask runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from mixprop_bridge.data.errors import InputError

MOST_CELLS_IN_MEMORY = 50_000_000

_PATIENCE_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """Where large Parquet input is scored."""

    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="A Dask scheduler, whose workers read the Parquet input."),
    ] = None

    def open(self, path: Path) -> Any:
        """Return the Parquet data at `path` if Dask should read it, or else None."""
        from mixprop_bridge.data.files.source import is_parquet, open_parquet, refusing_damage

        if not is_parquet(path.expanduser()) or not find_spec("dask"):
            return None
        with refusing_damage(str(path)):
            dataset = open_parquet(path.expanduser())
            is_large = dataset.count_rows() * len(dataset.schema) > MOST_CELLS_IN_MEMORY
        return dataset if self.scheduler or is_large else None

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Send Dask's work to the scheduler, if one was named."""
        if self.scheduler is None:
            yield
            return
        if not find_spec("distributed"):
            raise InputError(
                "--scheduler needs Dask. Run `pip install '.[dask]'` in the project's folder."
            )
        if not self.scheduler.strip():
            raise InputError("--scheduler is empty. Give the address that the scheduler printed.")
        from distributed import Client

        try:
            client = Client(self.scheduler, timeout=_PATIENCE_SECONDS)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {self.scheduler} ({error}). Give the address that "
                "the scheduler printed."
            ) from error
        with client:
            try:
                client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            except TimeoutError:
                raise InputError(f"{self.scheduler} has no workers. Start some first.") from None
            yield
