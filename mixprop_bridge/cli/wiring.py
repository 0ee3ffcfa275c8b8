"""Turn a plain function into a command."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import typer

from mixprop_bridge.cli.advice import as_options
from mixprop_bridge.data.errors import InputError

_REFUSED = 2


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """Offer each field of a dataclass parameter as an option, and print refusals plainly."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if is_dataclass(group := parameter.annotation) and callable(group):
            groups[name] = group, inspect.signature(group).parameters
            parameters += groups[name][1].values()
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    def command(**values: Any) -> None:
        try:
            for name, (group, fields) in groups.items():
                values[name] = group(**{field: values.pop(field) for field in fields})
            function(**values)
        except InputError as error:
            typer.echo(as_options(f"Error: {error}"), err=True)
            raise typer.Exit(_REFUSED) from None

    command.__name__, command.__doc__ = function.__name__, function.__doc__
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
