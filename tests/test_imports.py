"""Imports point one way, and nothing loads before it is needed."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import mixprop_bridge as mp

ROOT = Path(__file__).parents[1]
CORE = sorted((ROOT / "mixprop_bridge").rglob("*.py"))
PLUGINS = sorted(
    [*ROOT.glob("plugins/mixprop_families/**/*.py"), *ROOT.glob("plugins/example/*.py")]
)

# A layer may import those before it. Single modules such as theory.py rank with the tasks.
LAYERS = ["data", "host", "sieve", "tasks", "views", "plots.py", "cli", "__main__.py"]


def imports(path):
    """Yield the parts of each dotted name that a file imports, and whether a function does it."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    deferred = {node for function in functions for node in ast.walk(function)}
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = []
            if isinstance(node, ast.ImportFrom):
                prefix = resolve_name("." * node.level + (node.module or ""), package).split(".")
            for alias in node.names:
                yield [*prefix, *alias.name.split(".")], node in deferred


def layer(parts):
    """The bare package gives the public names, so it too ranks with the tasks."""
    return parts[1] if len(parts) > 1 and parts[1] in LAYERS else "tasks"


def test_imports_point_one_way():
    backwards = []
    for path in CORE:
        source = layer(path.relative_to(ROOT).parts)
        for parts, is_deferred in imports(path):
            target = layer(parts)
            is_a_results_view = is_deferred and (source, target) == ("tasks", "views")
            points_up = LAYERS.index(target) > LAYERS.index(source)
            if parts[0] == "mixprop_bridge" and points_up and not is_a_results_view:
                backwards.append(f"{path.relative_to(ROOT)} imports {'.'.join(parts)}")
    assert CORE
    assert not backwards


@pytest.mark.parametrize(
    ("folder", "banned"),
    [
        ("", ["mixprop_families", "plugins", "rpy2"]),
        ("sieve", ["pluggy", "mixprop_bridge.host.registry", "mixprop_bridge.host.resolve"]),
    ],
)
def test_the_core_imports_no_family_and_the_sieve_no_discovery(folder, banned):
    found = {
        ".".join(parts[:depth])
        for path in (ROOT / "mixprop_bridge" / folder).rglob("*.py")
        for parts, _ in imports(path)
        for depth in (1, 3)
    }
    assert "numpy" in found
    assert not found.intersection(banned)


def test_families_import_only_public_names():
    private = [
        f"{path.relative_to(ROOT)} imports {'.'.join(parts)}"
        for path in PLUGINS
        for parts, _ in imports(path)
        if parts[0] == "mixprop_bridge" and parts[1:] and parts[1] not in mp.__all__
    ]
    assert PLUGINS
    assert not private


def test_importing_the_package_loads_no_family():
    code = "import sys, mixprop_bridge as mp; mp.estimate, mp.Registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "mixprop_bridge.sieve.engine" in loaded
    assert not {"mixprop_families", "lightgbm", "rpy2"}.intersection(loaded)
