"""Print every table and draw every plot.

Each module in `benchmarks/suites` has `run(options)`, which yields titles and data frames.
"""

import argparse
import importlib
import pkgutil
from pathlib import Path

from benchmarks import suites
from benchmarks.harness import Options


def main() -> None:
    names = [
        module.name
        for module in pkgutil.iter_modules(suites.__path__)
        if not module.name.startswith("_")
    ]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="a folder of tasks, with a tasks.py")
    parser.add_argument("--only", action="append", choices=names, help="may be repeated")
    parser.add_argument("--plots", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    parser.add_argument("--quick", action="store_true", help="run a small part of each")
    arguments = parser.parse_args()
    arguments.plots.mkdir(parents=True, exist_ok=True)
    options = Options(arguments.folder, arguments.plots, arguments.quick)
    for name in arguments.only or names:
        for title, table in importlib.import_module(f"{suites.__name__}.{name}").run(options):
            print(f"\n### {title}\n\n{table.to_markdown(floatfmt='.4f')}", flush=True)


if __name__ == "__main__":
    main()
