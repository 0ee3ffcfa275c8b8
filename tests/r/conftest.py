import os
import subprocess
import sys
import textwrap

import pytest

from mixprop_families.r.session import why_unavailable


@pytest.fixture
def r():
    """Skip without R, except in CI."""
    if reason := why_unavailable():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"R was skipped: {reason}")


@pytest.fixture
def script(r, tmp_path):
    """Write an R family, by default one that scores by its first column, and return its path."""

    def write(fit="NULL", score="-x[[1]]", top=""):
        path = tmp_path / "my model.R"
        functions = f"fit <- function(x, is_reference) {fit}\nscore <- function(model, x) {score}"
        path.write_text(f"{top}\n{functions}\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def fresh_python(tmp_path, pytestconfig):
    """Run code in a new process, in `tmp_path`, and return what it prints."""

    def run(code, **variables):
        variables["PYTHONPATH"] = str(pytestconfig.rootpath / "tests")
        preamble = "import sys, mixprop_bridge as mp\nfrom toys import normals\n"
        child = subprocess.run(
            [sys.executable, "-c", preamble + textwrap.dedent(code)],
            env={name: value for name, value in (os.environ | variables).items() if value},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert child.returncode == 0, child.stderr
        return child.stdout.strip()

    return run
