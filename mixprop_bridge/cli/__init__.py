"""The `mixprop` command. Nothing heavy is imported until a command runs, so help is quick."""

import atexit
import gc
import io
import sys

import typer

from mixprop_bridge.cli import classes, estimate, novelty, plugins, scores
from mixprop_bridge.cli.interrupt import exit_soon_after_interrupt
from mixprop_bridge.cli.wiring import as_command

# Without Rich, help loads in a fraction of the time and users' text is never read as markup.
app = typer.Typer(
    help="What share of a mixed sample is like a pure one? An estimate and a proven bound.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for _function in (
    estimate.demo,
    estimate.estimate,
    scores.scores,
    novelty.novelties,
    novelty.monitor,
    classes.audit,
    classes.shares,
    plugins.families,
    plugins.check,
):
    app.command()(as_command(_function))


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can show κ.
    # Libraries make many objects and little garbage, so the search for it is mostly time lost.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    exit_soon_after_interrupt()
    app(prog_name="mixprop")
