"""Options that commands share. A dataclass is a group that a command takes as one parameter."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def file_option(help: str) -> Any:
    """Return an option that names a file."""
    return Option(metavar="FILE", help=help, readable=False)


def column_option(help: str) -> Any:
    """Return an option that names a column."""
    return Option(metavar="COLUMN", help=help)


MIXTURE = file_option("The mixed sample. - is standard input.")
REFERENCE = file_option("The pure sample, in the same columns.")
LABELLED = Argument(metavar="TABLE", help="A labelled table. - is standard input.", readable=False)
LABEL = column_option("The labels in that table.")

Confidence = Annotated[float, Option(help="The least probability with which a bound holds.")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of sentences.")]
MaxBias = Annotated[
    float, Option(help="How many times over a kind of case may be represented in the reference.")
]
Seed = Annotated[int, Option("--rng", "--seed", help="The seed. The same one repeats the run.")]


@dataclass(frozen=True, kw_only=True)
class Learning:
    """Which learners run, and how."""

    family: Annotated[
        list[str] | None,
        Option(metavar="NAME", help='A family, an R script or "all". Repeat it for more.'),
    ] = None
    rng: Seed = 0
    n_jobs: Annotated[int | None, Option(help="Threads.  [default: one for each core]")] = None
    progress: Annotated[
        bool | None, Option(help="Show a progress bar.  [default: on a terminal]")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return these options as the Python calls take them."""
        from mixprop_bridge.host.resolve import resolve

        families: Any = self.family or None
        if families and "all" in families:
            others = [name for name in families if name != "all"]
            families = [*resolve("all").families, *others] if others else "all"
        return {
            "families": families,
            "rng": self.rng,
            "n_jobs": self.n_jobs,
            "progress": self.progress,
        }


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Which columns the learners see."""

    ignore: Annotated[list[str] | None, column_option("Leave it out. Repeat it for more.")] = None
    keep: Annotated[
        list[str] | None, column_option("Use it though it looks like an identifier or a date.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return these options as the Python calls take them."""
        return {"ignore": self.ignore or (), "keep": self.keep or ()}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a file cannot always say about itself. These are the keywords of `read_file`."""

    encoding: Annotated[str, Option(metavar="NAME", help="Of text files.")] = "utf-8"
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="Between cells.  [default: detected]")
    ] = None
    decimal: Annotated[
        str | None, Option(metavar="CHAR", help="The decimal mark.  [default: detected]")
    ] = None
    header: Annotated[
        int | None,
        Option(
            metavar="LINE", help="The line of column names, or 0 for none.  [default: detected]"
        ),
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None


@dataclass(frozen=True, kw_only=True)
class Output:
    """Where the answer goes."""

    json: Json = False
    rows: Annotated[
        Path | None, file_option("Write each row beside its figures: .csv, .tsv or .parquet.")
    ] = None
    report: Annotated[Path | None, file_option("Write a self-contained HTML report.")] = None
