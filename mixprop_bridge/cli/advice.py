"""Restate advice written for Python callers in the command line's terms."""

import ast
import re
import shlex
from contextlib import suppress

_TEXT = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_ADVICE = re.compile(
    r"(?<=\s)(?:(?P<keyword>ignore|keep|groups|strata|method|schedule|max_bias|all_known)="
    rf"(?P<value>True|{_TEXT}|\[{_TEXT}(?:, {_TEXT})*\])?"
    r"|(?P<bare>reference_value|max_bias|n_jobs|false_alarms)(?= ))"
)


def as_options(message: str) -> str:
    """Turn `ignore=['a', 'b']` into `--ignore a --ignore b`, and so on."""
    return _ADVICE.sub(_option, f" {message}")[1:]


def _option(match: re.Match[str]) -> str:
    flag = "--" + (match["keyword"] or match["bare"]).replace("_", "-")
    if match["value"] in (None, "True"):
        return flag
    with suppress(SyntaxError):  # A user's own text may only look like advice.
        value = ast.literal_eval(match["value"])
        names = [value] if isinstance(value, str) else value
        if all(name.isprintable() for name in names):
            return " ".join(f"{flag} {shlex.quote(name)}" for name in names)
    return match[0]
