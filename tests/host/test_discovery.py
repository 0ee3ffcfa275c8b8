"""Plugins found through real entry points, sound and faulty."""

import sys
from importlib import invalidate_caches

import pytest

import mixprop_bridge as mp
from mixprop_bridge.host.resolve import resolve
from toys import normals

SAMPLES, _ = normals(n_reference=100, n_mixture=200)


def source(arguments="name='mine'", hook="@mp.hookimpl\ndef mixprop_families():"):
    imports = "import mixprop_bridge as mp\nfrom toys import MEANS"
    return f"{imports}\n{hook}\n    yield mp.Family(fit=MEANS.fit, {arguments})"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay out a package as pip would. All use one entry-point name, which pluggy would drop."""

    def install(package, code):
        (tmp_path / f"{package}.py").write_text(code)
        metadata = tmp_path / f"{package}-1.2.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Name: {package}\nVersion: 1.2\n")
        (metadata / "entry_points.txt").write_text(f"[mixprop_bridge]\nplugin = {package}\n")
        invalidate_caches()
        mp.Registry.installed.cache_clear()

    monkeypatch.syspath_prepend(tmp_path)
    yield install
    mp.Registry.installed.cache_clear()
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)


def names(request):
    return {family.name for family in resolve(request).families}


def test_built_in_families_come_through_entry_points():
    providers = {family.name: family.provider for family in resolve(None).families}
    for name in ("histogram", "kernel.nystrom", "linear", "trees.boosted"):
        assert providers[name].startswith("mixprop_bridge ")


def test_a_plugin_joins_the_default_run_and_a_broken_one_is_named(install):
    install("acme", source())
    install("broken", "import a_missing_library")
    result = mp.estimate(**SAMPLES, n_jobs=1)
    assert result.run.providers["mine"] == "acme 1.2"
    assert result.upper <= result.families.loc["mine", "upper"] < 0.7
    assert any("broken 1.2" in note and "a_missing_library" in note for note in result.notes)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        (source(hook="@mp.hookimpl\ndef mixprop_familes():"), "mixprop_familes"),
        (source(hook="def mixprop_families():"), "@mp.hookimpl"),
        (source(hook="@mp.hookimpl\ndef mixprop_families(data):"), "data"),
        (source() + "\n    yield 1 / 0", "ZeroDivisionError"),
        (source() + "\n    yield 'text'", "mp.Family"),
        (source("name='blend'"), "cannot be named 'blend'"),
    ],
    ids=["syntax", "exit", "misspelt", "unmarked", "argument", "raises", "no record", "reserved"],
)
def test_a_plugin_that_cannot_load_is_reported_and_harms_no_other(install, code, reason):
    install("broken", code)
    install("sound", source("name='other'"))
    selection = resolve(None)
    (note,) = selection.notes
    assert "broken 1.2" in note
    assert reason in note
    assert {"other", "mine"} & names(None) == {"other"}


def test_a_missing_name_lists_the_choices_and_the_plugins_that_failed(install):
    install("broken", "import a_missing_library")
    with pytest.raises(mp.InputError, match=r"no family named 'mine'.*linear.*broken 1\.2"):
        mp.estimate(**SAMPLES, families=["linear", "mine"])


@pytest.mark.parametrize("families", [None, ["mine"]])
def test_a_name_clash_names_both_providers(install, families):
    install("acme", source())
    install("zenith", source())
    with pytest.raises(mp.InputError, match=r"'mine'.*acme 1\.2.*zenith 1\.2"):
        mp.estimate(**SAMPLES, families=families)
    assert names(["linear"]) == {"linear"}


def test_a_slow_family_runs_only_on_request(install):
    install("acme", source("name='mine', default=False"))
    assert "mine" not in names(None)
    assert "mine" in names("all") & names("mine")


@pytest.mark.parametrize("reason", ["'Install Julia.'", "lambda: 'Install Julia.'"])
def test_an_unavailable_family_is_passed_over_unless_it_is_asked_for(install, reason):
    install("acme", source(f"name='mine', unavailable={reason}"))
    assert "mine" not in names(None)
    with pytest.raises(mp.InputError, match="'mine' is unavailable: Install Julia"):
        mp.estimate(**SAMPLES, families=["mine"])


def test_asking_for_one_family_probes_no_other(install):
    install("acme", "probes = []\n" + source("name='mine', unavailable=lambda: probes.append(1)"))
    assert names("linear") == {"linear"}
    assert sys.modules["acme"].probes == []


def test_a_prefix_stands_for_the_families_under_it(install):
    for package, name in [("one", "mine.a"), ("two", "mine.b"), ("three", "miner")]:
        install(package, source(f"name={name!r}"))
    assert names(["mine", "mine.a"]) == {"mine.a", "mine.b"}
