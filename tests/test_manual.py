"""Every example in the README and the manual runs as it is written."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import stats
from sklearn.datasets import load_iris
from typer.testing import CliRunner

import mixprop_bridge as mp
from mixprop_bridge.cli import app
from mixprop_families.r.session import why_unavailable
from needs import missing
from toys import normals

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def code(page, language):
    """Return a page's blocks in one language, joined."""
    blocks = re.findall(
        rf"^ *```(?:{language})\n(.*?)^ *```", PAGES[page], re.DOTALL | re.MULTILINE
    )
    return "\n".join(map(textwrap.dedent, blocks))


def pages_with(language):
    return [page for page in PAGES if code(page, language)]


COMMANDS = sorted(
    {
        command
        for page in PAGES
        if page != "plugins.md"  # Its plugin must be installed first, as test_packaging.py does.
        for command in re.findall(
            r"^mixprop +([^#\n]*)", code(page, "sh|bash").replace("\\\n", ""), re.MULTILINE
        )
    }
)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def named_files(tmp_path_factory):
    """A folder with each file that a command in the manual names."""
    folder = tmp_path_factory.mktemp("files")
    (folder / "march").mkdir()
    samples = normals(n_reference=150, n_mixture=150)[0]
    reference, mixture = samples["reference"], samples["mixture"]
    both = pd.concat([reference.assign(status="case"), mixture.assign(status="unknown")])
    flowers = load_iris(as_frame=True).frame.rename(columns={"target": "species"})
    tables = {
        "cases p": reference,
        "unlabelled u": mixture,
        "all": both.assign(status=both["status"].eq("case").astype(int)),
        "tests": pd.DataFrame({"p": stats.norm.sf(mixture["x0"])}),
        "held_out normal": reference.assign(score=-reference["x0"]),
        "new": mixture.assign(score=-mixture["x0"]),
        "flowers": flowers[::2],
        "meadow": flowers[1::2].drop(columns="species"),
    }
    for seed, name in enumerate(["today", "march/1", "march/2", "march/3"], start=2):
        batch = normals(1, n_mixture=100, seed=seed)[0]["mixture"]
        tables[name] = batch.assign(score=-batch["x0"])
    for names, table in tables.items():
        for name in names.split():
            table.to_csv(folder / f"{name}.csv", index=False)
    both.to_excel(folder / "all.xlsx", index=False)
    for name in ("logit.R", "my_model.R"):
        (folder / name).write_text(code("r-families.md", "r"), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def r_library(tmp_path_factory):
    """A library that holds the checkout's R package."""
    if not shutil.which("Rscript"):
        missing("R is not installed.")
    library = tmp_path_factory.mktemp("library")
    subprocess.run(["R", "CMD", "INSTALL", "-l", library, ROOT / "r_scripts"], check=True)
    return library


@pytest.mark.parametrize("page", pages_with("python"))
def test_python(page):
    try:
        exec(compile(code(page, "python"), page, "exec"), {"__name__": "__main__"})
    finally:
        pyplot.close("all")


@pytest.mark.parametrize("command", COMMANDS)
def test_command(command, named_files):
    if ".R" in command and (reason := why_unavailable()):
        missing(reason)
    shutil.copytree(named_files, ".", dirs_exist_ok=True)
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    is_alarm = "--fail-on-alarm" in command and "ALARM" in result.stdout
    assert result.exit_code == is_alarm, result.output


@pytest.mark.parametrize("page", pages_with("r"))
def test_r(page, r_library):
    Path("example.R").write_text(code(page, "r"), encoding="utf-8")
    libraries = os.pathsep.join(filter(None, [str(r_library), os.environ.get("R_LIBS")]))
    variables = os.environ | {"R_LIBS": libraries, "RETICULATE_PYTHON": sys.executable}
    subprocess.run(["Rscript", "example.R"], env=variables, check=True)


def test_examples_are_found():
    assert "choosing.md" in pages_with("python")
    assert "r.md" in pages_with("r")
    assert "demo" in map(str.strip, COMMANDS)


def test_no_star_in_a_formula_is_read_as_emphasis():
    markdown = pytest.importorskip("markdown").markdown
    for page, text in PAGES.items():
        assert "κ<em>" not in markdown(text, extensions=["fenced_code", "tables"]), page


def test_the_reference_has_every_public_name():
    documented = re.findall(r"^::: mixprop_bridge\.(\w+)$", PAGES["api.md"], re.MULTILINE)
    assert sorted(documented) == sorted(mp.__all__)


def test_the_citation_is_of_this_version():
    citation = (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"\nversion: {version('mixprop_bridge')}\n" in citation
