"""A report says what the result says, keeps the user's text as text, and gives no row away."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import mixprop_bridge as mp
from needs import missing
from toys import MEANS, normals

HOSTILE = ["<script>", "<script>document.title = 'ran'</script>", "<img src=x.png> {{ 7 * 7 }} $a$"]
CHEAP = {"families": [MEANS], "n_jobs": 1}


def table(kappa, n_rows, seed):
    return normals(kappa, n_mixture=n_rows, seed=seed)[0]["mixture"].set_axis(HOSTILE, axis=1)


@pytest.fixture(scope="module")
def results():
    """One result of each task, with markup in its columns' names or in its labels."""
    reference, mixture, labelled = table(1, 200, 0), table(0.5, 200, 1), table(0.5, 200, 2)
    labels = np.where(labelled["<script>"] > 3, *HOSTILE[:2])
    baseline = [table(1, 100, seed) for seed in (3, 4, 5)]
    monitor = mp.Monitor(reference=reference, baseline=baseline, **CHEAP)
    found = {
        "estimate": mp.estimate(mixture=mixture, reference=reference, rng=1234, **CHEAP),
        "novelties": mp.find_novelties(mixture=mixture, reference=reference, rng=1234, **CHEAP),
        "audit": mp.audit_labels(labelled, labels, rng=1234, **CHEAP),
        "shares": mp.class_shares(labelled, labels, mixture=mixture, rng=1234, **CHEAP),
        "check": monitor.check(mixture, name=HOSTILE[2]),
    }
    return {task: replace(result, notes=HOSTILE) for task, result in found.items()}


def page_of(result, folder):
    return result.report(folder / "report.html").read_text(encoding="utf-8")


def words_of(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page))


@pytest.mark.parametrize("task", ["estimate", "novelties", "audit", "shares", "check"])
def test_page_and_notebook_hold_the_whole_summary_as_text(task, results, tmp_path):
    result = results[task]
    page = page_of(result, tmp_path)
    for markup in (page, result._repr_html_()):
        assert "<script" not in markup
        for line in result.summary().splitlines():
            assert line.removeprefix("Note: ") in words_of(markup)
    conditions = re.search(r'id="conditions">(.*)</p>', page)[1]
    assert re.search(r"holds? if|raises? an alarm", conditions)
    assert f"rng={result.run.seed}" in page
    assert f"numpy {np.__version__}" in page
    assert "means (from the caller)" in page


def test_a_list_of_novelties_names_its_column_unless_it_is_empty(results, tmp_path):
    distances = results["novelties"].columns()["distance"]
    assert distances["<script>"] > 0.8 > 0.3 > distances.iloc[1]
    assert "The columns that matter" in page_of(results["novelties"], tmp_path)

    empty = mp.find_novelties(mixture=table(1, 100, 1), reference=table(1, 100, 2), **CHEAP)
    assert "The columns that matter" not in page_of(empty, tmp_path)
    with pytest.raises(mp.InputError, match="listed rows"):
        empty.columns()


def test_every_kind_of_estimate_has_a_small_page(estimate, tmp_path):
    page = page_of(estimate, tmp_path)
    assert estimate.summary().splitlines()[0] in words_of(page)
    assert ("The columns that matter" in page) == (estimate.evidence.samples is not None)
    assert len(page) < 600_000


def test_no_cell_and_no_row_name_reaches_the_page(tmp_path):
    def indiscreet(training):
        raise ValueError("cannot read 'secret error'")

    for name, rows in normals()[0].items():
        rows = rows.rename(f"secret row {name} {{}}".format).astype({"x1": object})
        rows.iloc[0, 1] = "secret word"
        rows["town"] = np.where(rows["x0"] > 3, "secret north", "secret south")
        text = rows.to_csv(index_label="patient")
        (tmp_path / f"{name}.csv").write_text(f"secret title\n\n{text}", encoding="utf-8")
    result = mp.estimate(
        mixture=tmp_path / "mixture.csv",
        reference=tmp_path / "reference.csv",
        families=[MEANS, mp.Family(name="indiscreet", fit=indiscreet)],
    )
    for quoted in ("secret error", "secret word", "secret title"):
        assert quoted in result.summary()
    assert "secret north" in result.columns().to_string()

    words = words_of(page_of(result, tmp_path)).replace(str(tmp_path), "")
    assert "secret" not in words
    for kept in ("indiscreet failed: ValueError", "skipped line 1", "were read as gaps", "town"):
        assert kept in words


def test_a_report_never_replaces_a_table(results, tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text("data")
    with pytest.raises(mp.InputError, match=r"Use \.html"):
        results["estimate"].report(path)
    assert path.read_text() == "data"


def test_a_report_leaves_pyplot_alone(tmp_path):
    code = """if True:
        import sys, mixprop_bridge as mp
        result = mp.estimate_from_scores(mixture=range(100), reference=range(50, 100))
        result.report("out.html"), result._repr_html_()
        print("matplotlib.figure" in sys.modules, "matplotlib.pyplot" in sys.modules)
    """
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.split() == ["True", "False"]


# A report's own policy forbids scripts, so this page frames it and says what the browser shows.
_INSPECTOR = """<!doctype html><meta charset="utf-8">FRAMES<pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
    text: page.body.innerText,
    scripts: page.scripts.length,
    widths: [...page.images].map(image => image.naturalWidth),
    addresses: [...page.querySelectorAll("[src], [href]")].map(e => (e.src || e.href).slice(0, 5)),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  })));
</script>"""


@pytest.fixture
def chromium(tmp_path):
    """Return a function from a local file to its document, as the browser holds it once loaded."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        missing("Chromium is not installed.")
    offline = ["quic", "background-networking", "component-update", "sync"]
    flags = ["headless", "no-first-run", "allow-file-access-from-files", "dump-dom"]
    flags += [f"disable-{feature}" for feature in ("gpu", *offline)]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")  # It does not start as root otherwise.
    command = [program, f"--user-data-dir={tmp_path / 'profile'}", *(f"--{flag}" for flag in flags)]
    return lambda path: subprocess.check_output([*command, path.as_uri()], timeout=120).decode()


def test_a_browser_shows_markup_as_text_and_loads_nothing(chromium, results, tmp_path):
    for task, result in results.items():
        result.report(tmp_path / f"{task}.html")
    frames = "".join(f'<iframe src="{task}.html" width="380"></iframe>' for task in results)
    inspector = tmp_path / "inspector.html"
    inspector.write_text(_INSPECTOR.replace("FRAMES", frames), encoding="utf-8")
    seen = json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", chromium(inspector))[1]))

    for page in seen:
        assert all(name in page["text"] for name in HOSTILE)
        assert page["scripts"] == 0
        assert min(page["widths"]) > 1000
        assert set(page["addresses"]) == {"data:"}
        assert not page["overflows"]
    assert len(seen) == len(results)
    assert re.search(r"Column\s+Distance.*\n<script>\t\d+%", seen[0]["text"])
