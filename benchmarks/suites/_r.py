"""Run R with this checkout's package and this Python as its engine."""

import os
import subprocess
import sys
from pathlib import Path

from mixprop_families.r.installation import find

_PACKAGE = Path(__file__).parents[2] / "r_scripts"


def install_r_package(library: Path) -> None:
    run_r(library, "R", "CMD", "INSTALL", f"--library={library}", str(_PACKAGE))


def run_r(library: Path, program: str, *arguments: str) -> str:
    """Return what one of R's programs prints."""
    libraries = os.pathsep.join([str(library), *find().libraries])
    environment = os.environ | {"R_LIBS": libraries, "RETICULATE_PYTHON": sys.executable}
    environment["R_VSIZE"] = "256M"  # The same first heap as the embedded R has.
    command = [Path(find().home, "bin", program), *arguments]
    child = subprocess.run(command, env=environment, capture_output=True, text=True)
    if child.returncode:
        raise RuntimeError(child.stderr)
    return child.stdout
