"""Fill the templates. A page loads nothing, runs nothing and holds none of the user's rows."""

import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from mixprop_bridge.data.output import check_report_format, write_text
from mixprop_bridge.tasks.audit import LabelAudit
from mixprop_bridge.tasks.batch_check import BatchCheck
from mixprop_bridge.tasks.estimate_result import Estimate
from mixprop_bridge.tasks.novelty import Novelties
from mixprop_bridge.tasks.result import Result
from mixprop_bridge.tasks.shares import ClassShares
from mixprop_bridge.views.plots.style import SIZE
from mixprop_bridge.views.report.estimate import of_estimate
from mixprop_bridge.views.report.others import of_audit, of_check, of_novelties, of_shares
from mixprop_bridge.views.report.parts import Contents, Picture

_CONTENTS: dict[type[Result], Callable[[Any], Contents]] = {
    BatchCheck: of_check,
    ClassShares: of_shares,
    Estimate: of_estimate,
    LabelAudit: of_audit,
    Novelties: of_novelties,
}

# The notes that may quote a cell, and what is kept of each. An error's message may hold anything.
_QUOTATIONS = {
    r"(Family .+? failed: \w+):.*": r"\1.",
    r"(skipped line \d+) \(['\"].*['\"]\)": r"\1",
    r"cells that hold .* were read as gaps": "cells that are not numbers were read as gaps",
}

_TEMPLATES = Environment(
    loader=PackageLoader("mixprop_bridge.views.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(result: Result, path: Path) -> Path:
    """Write the full page, whole or not at all."""
    check_report_format(path)
    discreet = replace(result, notes=list(map(_without_cells, result.notes)))
    write_text(path, _render("report.html", discreet, embed=_embed))
    return path


def notebook_html(result: Result) -> str:
    """Return the figures and the summary, in the notebook's own colours."""
    return _render("notebook.html", result)


def _render(template: str, result: Result, **more: object) -> str:
    # Every summary ends with the conditions of its proof, and then its notes.
    *answer, conditions = replace(result, notes=[]).summary().split("\n")
    (contents,) = (of(result) for kind, of in _CONTENTS.items() if isinstance(result, kind))
    return _TEMPLATES.get_template(template).render(
        contents=contents,
        answer=answer,
        conditions=conditions,
        notes=[note for note in result.notes if note not in answer],
        run=result.run,
        **more,
    )


def _without_cells(note: str) -> str:
    for quotation, kept in _QUOTATIONS.items():
        note = re.sub(quotation, kept, note, flags=re.DOTALL)
    return note


def _embed(picture: Picture) -> str:
    """Draw on a bare figure, of which pyplot knows nothing, and return it as an address."""
    figure, image = Figure(figsize=SIZE, layout="constrained"), BytesIO()
    picture.draw(figure.subplots())
    figure.savefig(image, format="png", dpi=180, metadata={"Software": None})
    return f"data:image/png;base64,{b64encode(image.getvalue()).decode()}"
