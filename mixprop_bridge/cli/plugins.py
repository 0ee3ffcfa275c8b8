"""The commands that show and test plugins."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

import mixprop_bridge as mp
from mixprop_bridge.cli import options
from mixprop_bridge.cli.exchange import show


def families(json: options.Json = False) -> None:
    """List the installed families, and say why any cannot run."""
    registry = mp.Registry.installed()
    records = [
        {
            "name": family.name,
            "description": family.description,
            "provider": family.provider,
            "default": family.default,
            "unavailable": family.why_unavailable(),
        }
        for family in registry.families
    ]
    document = {"families": records, "problems": registry.problems}
    show(json, document, "\n".join(_listing(records)), *registry.problems)


def check(
    name: Annotated[str, typer.Argument(help="A family, a prefix such as trees, or an R script.")],
    json: options.Json = False,
) -> None:
    """Test that a family keeps the plugin contract."""
    checks = mp.testing.run_checks(name)
    lines = [
        f"ok    {one.family}: {one.name}"
        if one.passed
        else f"FAIL  {one.family}: {one.name}. {one.problem}"
        for one in checks
    ]
    n_passed = sum(one.passed for one in checks)
    document = {"passed": n_passed == len(checks), "checks": list(map(asdict, checks))}
    show(json, document, "\n".join(lines), f"{n_passed} of {len(checks)} checks passed.")
    if not document["passed"]:
        raise typer.Exit(1)


def _listing(records: list[dict[str, Any]]) -> list[str]:
    width = max((len(record["name"]) for record in records), default=0)
    lines = []
    for provider in sorted({record["provider"] for record in records}):
        lines.append(f"From {provider}:")
        for record in (record for record in records if record["provider"] == provider):
            reason = record["unavailable"]
            state = "unavailable" if reason else "default" if record["default"] else "on request"
            lines.append(f"  {record['name']:{width}}  {state:11}  {record['description']}")
            if reason:
                lines.append(f"  {'':{width}}  {'':11}  {reason}")
    return lines
