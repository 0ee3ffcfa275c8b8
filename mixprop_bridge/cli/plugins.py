"""The commands that show and test plugins."""

from typing import Any

import typer

import mixprop_bridge as mp
from mixprop_bridge.cli import options
from mixprop_bridge.cli.exchange import print_json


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
    if json:
        print_json({"families": records, "problems": registry.problems})
    else:
        typer.echo("\n".join([*_listing(records), *registry.problems]))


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
