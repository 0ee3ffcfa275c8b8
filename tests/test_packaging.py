"""The package as users get it: installed in a clean environment and run outside the checkout."""

import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "plugins" / "example"

DEFAULT_RUN = """
import json, mixprop_bridge as mp
data = mp.datasets.breast_cancer()
print(json.dumps(mp.estimate(mixture=data.mixture, reference=data.reference).to_dict()))
"""


class Environment:
    """A virtual environment that holds only what is installed into it."""

    def __init__(self, folder):
        self.folder = folder
        self.scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        self.uv("venv", "--python", sys.executable, "venv")

    def run(self, *command):
        variables = os.environ | {"VIRTUAL_ENV": str(self.scripts.parent), "PYTHONPATH": ""}
        # Several tests import the same libraries, which need compiling only once.
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        done = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def uv(self, *arguments):
        return self.run(find_uv_bin(), *arguments)

    def install(self, *requirements):
        self.uv("pip", "install", "--reinstall-package", "mixprop_bridge", *requirements)

    @contextmanager
    def plugin(self, name, *requirements):
        self.install(*requirements)
        try:
            yield
        finally:
            self.uv("pip", "uninstall", name)

    def python(self, *arguments):
        return self.run(self.scripts / "python", *arguments)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("clean"))


@pytest.fixture(scope="module")
def wheel(environment):
    """Built from the source distribution, so that a file missing from either shows."""
    environment.uv("build", "--out-dir", "dist", ROOT)
    (built,) = environment.folder.glob("dist/*.whl")
    return built


@pytest.fixture(scope="module")
def git_url(environment):
    """A repository with the working tree as its one commit."""
    repository = environment.folder / "snapshot.git"
    environment.run("git", "init", "--bare", repository)
    git = ["git", "-C", ROOT, f"--git-dir={repository}", f"--work-tree={ROOT}"]
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    environment.run(*git, "add", ".")
    environment.run(*git, *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Snapshot")
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_the_demo_runs_once_installed(source, environment, request):
    environment.install(request.getfixturevalue(source))
    location = environment.python("-c", "import mixprop_bridge; print(mixprop_bridge.__file__)")
    assert Path(location.strip()).is_relative_to(environment.folder)
    assert "0.239" in environment.run(environment.scripts / "mixprop", "demo")


def test_the_wheel_ships_two_typed_packages_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    packages = {name.partition("/")[0] for name in names if ".dist-info/" not in name}
    assert packages == {"mixprop_bridge", "mixprop_families"}
    assert {f"{package}/py.typed" for package in packages} <= names
    assert "mixprop_bridge/__init__.pyi" in names


def test_the_example_plugin_joins_the_default_run_and_passes_its_own_tests(environment, wheel):
    with environment.plugin("mixprop_example", wheel, EXAMPLE, "pytest"):
        result = json.loads(environment.python("-c", DEFAULT_RUN))
        environment.python("-m", "pytest", "-p", "no:cacheprovider", EXAMPLE)
    assert result["families"]["naive_bayes"]["provider"] == "mixprop_example 0.1.0"
    assert result["upper"] <= result["families"]["naive_bayes"]["upper"] < 0.6
    assert "linear" in result["families"]


def test_the_example_plugin_asks_no_index_for_this_package():
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    assert not [name for name in project["dependencies"] if "mixprop" in name]


def test_the_guide_gets_a_plugin_installed_in_under_twenty_lines(environment, wheel, tmp_path):
    guide = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    files = {
        name: re.search(rf"```{language}\n(.*?)```", guide, re.DOTALL)[1]
        for name, language in [("centroid.py", "python"), ("pyproject.toml", "toml")]
    }
    assert sum(code.count("\n") for code in files.values()) < 20
    for name, code in files.items():
        (tmp_path / name).write_text(code)
    with environment.plugin("mixprop-centroid", wheel, tmp_path):
        assert "row by row" in environment.run(environment.scripts / "mixprop", "check", "centroid")
