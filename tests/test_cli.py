"""The commands give the Python calls' answers, and treat the user's files with care."""

import html
import inspect
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
from scipy import stats
from typer.testing import CliRunner

import mixprop_bridge as mp
from mixprop_bridge.cli import app
from mixprop_bridge.cli.advice import as_options
from toys import MEANS, normals

SAMPLES, TRUTH = normals(n_reference=120, n_mixture=200)
TWO_FILES = "--mixture mixture.csv --reference reference.csv"


def install(monkeypatch, *families, others=()):
    class Plugin:
        @mp.hookimpl
        def mixprop_families(self):
            return families

    registry = mp.Registry([Plugin(), *others])
    monkeypatch.setattr(mp.Registry, "installed", lambda: registry)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    install(monkeypatch, MEANS)
    monkeypatch.chdir(tmp_path)
    for name, table in SAMPLES.items():
        table.to_csv(f"{name}.csv", index=False)
    labelled = [SAMPLES["mixture"].assign(y=0), SAMPLES["reference"].assign(y=1)]
    pd.concat(labelled).to_csv("all.csv", index=False)


def run(command, status=0, **options):
    result = CliRunner().invoke(app, command, catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


def answer(command, **options):
    return json.loads(run(f"{command} --json", **options).stdout)


def as_json(result):
    return json.loads(json.dumps(result.to_dict()))


def test_every_form_of_estimate_gives_the_python_answer():
    expected = mp.estimate(**SAMPLES)
    piped = Path("mixture.csv").read_text()
    for found in (
        answer(f"estimate {TWO_FILES}"),
        answer("estimate all.csv --label Y"),
        answer("estimate --mixture - --reference reference.csv", input=piped),
    ):
        assert (found["kappa"], found["upper"]) == (expected.kappa, expected.upper)
    assert run(f"estimate {TWO_FILES}").stdout == as_options(expected.summary()) + "\n"


def test_options_reach_the_call():
    options = "--confidence 0.9 --max-bias 1.2 --rng 7 --ignore x1 --ignore x2 --family means"
    expected = mp.estimate(**SAMPLES, confidence=0.9, max_bias=1.2, rng=7, ignore=["x1", "x2"])
    assert answer(f"estimate {TWO_FILES} {options}") == as_json(expected)


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("estimate", "estimate"),
        ("novelties", "find_novelties"),
        ("monitor", "Monitor"),
        ("audit", "audit_labels"),
        ("shares", "class_shares"),
        ("scores", "estimate_from_scores"),
    ],
)
def test_a_command_offers_every_keyword_with_the_same_default(command, call):
    options = {p.name: p.default for p in typer.main.get_command(app).commands[command].params}
    options["families"] = options.get("family")
    for name, keyword in inspect.signature(getattr(mp, call)).parameters.items():
        if keyword.default is not keyword.empty and name != "sample_weight":  # Always refused.
            assert (options[name] or None) == (keyword.default or None), name


@pytest.mark.parametrize(
    "keywords",
    [{"method": "vc", "schedule": "weak"}, {"strata": "auto"}, {"groups": "x2"}],
    ids=str,
)
def test_options_of_estimate_alone_reach_the_call(keywords):
    options = " ".join(f"--{name} {value}" for name, value in keywords.items())
    assert answer(f"estimate {TWO_FILES} {options}") == as_json(mp.estimate(**SAMPLES, **keywords))


def test_all_mixes_with_names(monkeypatch):
    install(monkeypatch, MEANS, mp.Family(name="slow", fit=MEANS.fit, default=False))
    assert "slow" not in answer(f"estimate {TWO_FILES}")["families"]
    for options in ("--family all", "--family means --family all"):
        assert {"means", "slow"} <= set(answer(f"estimate {TWO_FILES} {options}")["families"])


def test_rows_line_up_with_a_labelled_table():
    table = pd.read_csv("all.csv").sample(frac=1, random_state=0, ignore_index=True)
    table = table.assign(row=[f"=A{number}" for number in range(len(table))])
    Path("all.csv").write_text("[bold]Title\n\n" + table.to_csv(index=False))
    assert "[bold]Title" in run("estimate all.csv --label y --ignore row --rows out.csv").stdout
    rows = pd.read_csv("out.csv")
    assert rows["row_input"].tolist() == list(range(1, len(table) + 1))
    assert rows["row"].equals("'" + table["row"])
    np.testing.assert_allclose(rows["x0"], table["x0"])
    assert rows["p_reference"].isna().equals(table["y"] == 1)
    assert rows["p_reference"].corr(table["x0"]) < -0.8


def test_rows_keep_row_names():
    SAMPLES["mixture"].rename("p{}".format).to_csv("mixture.csv")
    run(f"estimate {TWO_FILES} --rows out.parquet")
    assert pd.read_parquet("out.parquet")["row"].tolist() == [f"p{n}" for n in range(200)]


@pytest.mark.parametrize(
    "command",
    [
        "demo",
        f"estimate {TWO_FILES}",
        "scores --mixture reference.csv --column x0 --distribution norm",
        f"novelties {TWO_FILES}",
        "audit all.csv --label y",
        "shares all.csv --label y --mixture batch.csv",
    ],
)
def test_a_report_says_what_the_terminal_says(command):
    normals(n_mixture=100, seed=1)[0]["mixture"].to_csv("batch.csv", index=False)
    printed = run(f"{command} --report out.html").stdout.splitlines()
    page = html.unescape(Path("out.html").read_text(encoding="utf-8"))
    proven = [line for line in printed if "proven" in line]
    assert proven
    assert all(line in page for line in proven)
    assert "data:image/png" in page


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("estimate all.csv", "--label"),
        (f"estimate all.csv --label y {TWO_FILES}", "either"),
        ("estimate absent.csv --label y", "absent.csv"),
        ("estimate all.csv --label [/red]", "[/red]"),
        ("estimate all.csv --label y --reference-value case", "--reference-value"),
        ("estimate --mixture all.csv --reference reference.csv", "--ignore y"),
        ("estimate --mixture - --reference -", "Only one"),
        (f"estimate {TWO_FILES} --family nothing", "nothing"),
        (f"estimate {TWO_FILES} --confidence 95", "confidence"),
        (f"estimate {TWO_FILES} --rows out.xlsx", ".parquet"),
        (f"estimate {TWO_FILES} --report all.csv", ".html"),
        (f"estimate {TWO_FILES} --rows ./mixture.csv", "change the input"),
        (f"novelties {TWO_FILES} --report reference.csv", "change the input"),
        ("monitor --reference all.csv --baseline . --batch all.csv --rows o.csv", "the input"),
        ("scores --mixture all.csv --column x0", "either"),
        ("scores --mixture all.csv --distribution norm", "--column"),
        ("scores --mixture all.csv --distribution describe", "no distribution"),
        ("scores --mixture all.csv --distribution chi2", "df"),
        ("scores --mixture all.csv --distribution chi2 --parameter -1", "df"),
        ("check nothing", "nothing"),
    ],
)
def test_a_refusal_names_its_cause_and_touches_no_file(command, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(command, status=2)
    assert cause in result.stderr
    assert result.stdout == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        ("Pass ignore=['a', 'b c'], or keep=.", "Pass --ignore a --ignore 'b c', or --keep."),
        ("Pass groups='$id' or method='vc'.", "Pass --groups '$id' or --method vc."),
        ("max_bias is 0.", "--max-bias is 0."),
        ("Column 'keep=' or 'max_bias'.", "Column 'keep=' or 'max_bias'."),
        (r"Pass ignore=['\x1b'].", r"Pass ignore=['\x1b']."),
    ],
)
def test_advice_is_given_as_options(python, shell):
    assert as_options(python) == shell


def test_the_demo_prints_the_truth():
    printed, exact = run("demo").stdout, answer("demo")
    assert "112 of 469, or 0.239" in printed
    assert exact["truth"] == 112 / 469
    assert 0 <= float(printed.split()[-1].rstrip(".")) - exact["upper"] < 0.001


def test_families_says_why_one_cannot_run(monkeypatch):
    absent = mp.Family(name="absent", fit=MEANS.fit, unavailable="Install [extra].")
    install(monkeypatch, MEANS, absent, others=[object()])
    listing = run("families").stdout
    assert all(words in listing for words in ("means", "Install [extra].", "could not be loaded"))
    reasons = {family["name"]: family["unavailable"] for family in answer("families")["families"]}
    assert reasons == {"absent": "Install [extra].", "means": None}


def test_check_fails_a_family_that_breaks_the_contract(monkeypatch):
    install(monkeypatch, MEANS, mp.Family(name="short", fit=lambda _: lambda rows: [0.5]))
    assert answer("check means")["passed"]
    assert "FAIL  short" in run("check short", status=1).stdout


def test_novelties():
    expected = mp.find_novelties(**SAMPLES, fdr=0.2)
    assert answer(f"novelties {TWO_FILES} --fdr 0.2 --rows out.csv") == as_json(expected)
    assert pd.read_csv("out.csv")["novel"].tolist() == expected.rows["novel"].tolist()


def test_audit_and_shares():
    table = mp.read_table("all.csv")
    expected = mp.audit_labels(table, "y")
    assert answer("audit all.csv --label y --rows out.csv") == as_json(expected)
    np.testing.assert_allclose(pd.read_csv("out.csv")["p_wrong"], expected.rows["p_wrong"])
    batch = normals(n_mixture=100, seed=1)[0]["mixture"]
    batch.to_parquet("batch.parquet")
    found = answer("shares all.csv --label y --mixture batch.parquet --all-known --rows out.csv")
    assert found == as_json(mp.class_shares(table, "y", mixture=batch, all_known=True))
    assert len(pd.read_csv("out.csv")) == 100


def test_monitor_raises_an_alarm_for_the_odd_batch_alone():
    Path("days").mkdir()
    for day in range(20):
        batch = normals(1, n_mixture=100, seed=day + 1)[0]["mixture"]
        batch.to_parquet(f"days/{day}.parquet" if day else "usual.parquet")
    command = "monitor --reference reference.csv --baseline days --batch usual.parquet"
    found = answer(f"{command} --batch mixture.csv --rows out.csv --report out.html")
    assert [batch["alarm"] for batch in found["batches"]] == [False, True]
    sizes = pd.read_csv("out.csv")["batch"].value_counts().to_dict()
    assert sizes == {"usual.parquet": 100, "mixture.csv": 200}
    assert "No alarm: batch usual.parquet" in Path("out-1.html").read_text(encoding="utf-8")
    assert "ALARM: batch mixture.csv" in Path("out-2.html").read_text(encoding="utf-8")
    run(f"{command} --batch mixture.csv --fail-on-alarm", status=1)


def test_scores_against_a_law_or_a_sample():
    scores = {name: -table["x0"] for name, table in SAMPLES.items()}
    for name, table in SAMPLES.items():
        (-table).to_csv(f"{name}.csv", index=False)
    found = answer(f"scores {TWO_FILES} --column x0")
    assert found == as_json(mp.estimate_from_scores(**scores))
    p = pd.Series(stats.norm.cdf(scores["mixture"]), name="p")
    p.to_csv("p.csv", index=False)
    found = answer("scores --mixture p.csv --distribution uniform --rows out.csv")
    assert found == as_json(mp.estimate_from_scores(mixture=p, reference=stats.uniform()))
    assert pd.read_csv("out.csv")["p_reference"].corr(pd.Series(TRUTH)) > 0.8


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "mixprop_bridge", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Usage: mixprop" in done.stdout
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "pluggy", "pyarrow", "rich"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_a_file_on_standard_input_is_not_overwritten():
    command = [sys.executable, "-m", "mixprop_bridge", "estimate", "-", "--label", "y"]
    with Path("all.csv").open() as table:
        done = subprocess.run([*command, "--rows", "all.csv"], stdin=table, capture_output=True)
    assert b"change the input" in done.stderr


_BUSY = """
import hashlib, signal
from mixprop_bridge import cli

@cli.app.command()
def busy():
    print("started", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)  # Many minutes in one compiled call.

signal.signal(signal.SIGINT, signal.default_int_handler)
cli.main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_run_that_is_deep_in_compiled_code():
    with subprocess.Popen([sys.executable, "-c", _BUSY, "busy"], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.3)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
