"""Find R, and try it in a child process: a half-installed R would end this one."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_MARK = "mixprop:"  # tells the answer from whatever a profile prints
_REPORT = f"""
invisible(lapply(c("methods", "utils", "stats", "compiler"), loadNamespace))
writeLines(c("", paste0("{_MARK}", c(R.home(), .libPaths()))))
"""
_PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Installation:
    """Where R and its packages are, or else what is wrong and how to mend it."""

    home: str = ""
    libraries: tuple[str, ...] = ()
    problem: str | None = None


def rscript() -> str | None:
    """Return the Rscript in R_HOME, or else in this Python's environment, or else on the PATH."""
    if home := os.environ.get("R_HOME"):
        return shutil.which("Rscript", path=Path(home, "bin"))
    return shutil.which("Rscript", path=Path(sys.prefix, "bin")) or shutil.which("Rscript")


@cache
def find() -> Installation:
    """Ask R where it lives, once."""
    program = rscript()
    if program is None and (home := os.environ.get("R_HOME")):
        return Installation(problem=f"R_HOME is {home}, which holds no R. Correct it or unset it.")
    if program is None:
        return Installation(
            problem="R was not found. Install it from r-project.org, then put it on the PATH or "
            "set R_HOME."
        )
    remedy = "Mend its start-up files, such as .Rprofile, or install R again."
    try:
        child = subprocess.run(
            [program, "--default-packages=NULL", "-e", ";".join(_REPORT.strip().splitlines())],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_PATIENCE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Installation(problem=f"{program} does not start ({type(error).__name__}). {remedy}")
    lines = child.stdout.splitlines()
    paths = [line.removeprefix(_MARK) for line in lines if line.startswith(_MARK)]
    if child.returncode or not paths:
        complaint = " ".join(child.stderr.split())[-300:] or f"exit status {child.returncode}"
        return Installation(problem=f"{program} does not start ({complaint}). {remedy}")
    return Installation(paths[0], tuple(paths[1:]))
