"""The Python half of the R package: R's values in, plain values out. R/convert.R mirrors it."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
from scipy import stats

import mixprop_bridge as mp
from mixprop_bridge.data.labels import read_labels
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.repeats import without_repeats
from mixprop_families.r import session
from mixprop_families.r.script import Script, checked_family

RUNTIME = str(session.RUNTIME)
use_host = session.use_host

_KIND = ".kind"
_ON_THE_USERS_ROWS = ("rows", "probabilities")
_R_TYPES = {
    "boolean": "logical",
    "integer": "integer",
    "floating": "double",
    "mixed-integer-float": "double",
}


def run(
    name: str, arguments: list[Any], options: dict[str, Any] | list[Any], rows_stay: bool
) -> dict[str, Any]:
    """Call `mp.<name>`, or a helper of this module. Errors and warnings go back as data.

    With `rows_stay`, R keeps the tables and sends them with each follow-up call.
    """
    reply: dict[str, Any] = {"value": None, "error": None}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", session.RWarning)
        try:
            function = _HELPERS.get(name) or getattr(mp, name)
            value = function(*from_r(arguments), **(from_r(options) or {}))
            reply["value"] = to_r(_without_rows(value) if rows_stay else value)
        except mp.InputError as error:
            reply |= {"error": str(error), "refused": True}
        except Exception as error:
            reply |= {"error": f"{type(error).__name__}: {error}", "refused": False}
    return reply | {"warnings": list(dict.fromkeys(str(warning.message) for warning in caught))}


def _without_rows(result: mp.Estimate | mp.Novelties) -> mp.Estimate | mp.Novelties:
    if isinstance(result, mp.Novelties):
        return replace(result, listed=None)
    return replace(result, evidence=replace(result.evidence, samples=None))


def _with_rows(result: Any, X: Any = None, y: Any = None, **inputs: Any) -> Any:
    """Undo `_without_rows`, from the tables and the options that they were read with."""
    if X is not None:
        table, in_mixture = read_labels(X, y).table, result.evidence.in_mixture
        inputs |= {"mixture": table.take(in_mixture), "reference": table.take(~in_mixture)}
    samples = prepare(**inputs)
    if isinstance(result, mp.Estimate):
        return replace(result, evidence=replace(result.evidence, samples=samples))
    distinct, _ = without_repeats(samples.reference, [samples.mixture])
    listed = replace(samples, reference=distinct).take(mixture=result.rows["novel"].to_numpy())
    return replace(result, listed=listed if result.n_novel else None)


def _method(target: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    return getattr(target, name)(*arguments, **options)


def _picture(target: Any, inches: Any, dpi: int, /, **options: Any) -> Any:
    """Return the target's plot as red, green and blue from 0 to 1, without touching pyplot."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=tuple(inches), dpi=dpi, layout="constrained")
    canvas: Any = FigureCanvasAgg(figure)
    target.plot(ax=figure.add_subplot(), **options)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[:, :, :3] / 255


def _classifier(X: Any, y: Any, /, rng: int = 0, **options: Any) -> Any:
    return mp.PUClassifier(reference_value=True, random_state=rng, **options).fit(X, y)


def _breast_cancer() -> dict[str, Any]:
    reference, mixture, truth = mp.datasets.breast_cancer()
    return {"reference": reference, "mixture": mixture, "truth": truth.to_numpy()}


def _families() -> pd.DataFrame:
    return pd.DataFrame(
        {
            "family": family.name,
            "default": family.default,
            "description": family.description,
            "provider": family.provider,
            "unavailable": family.why_unavailable(),
        }
        for family in mp.Registry.installed().families
    )


def _checks(families: Any) -> pd.DataFrame:
    return pd.DataFrame(
        {"family": run.family, "check": run.name, "passed": run.passed, "problem": run.problem}
        for run in mp.testing.run_checks(families)
    )


_HELPERS: dict[str, Callable[..., Any]] = {
    "method": _method,
    "picture": _picture,
    "classifier": _classifier,
    "breast_cancer": _breast_cancer,
    "families": _families,
    "checks": _checks,
}


def from_r(value: Any) -> Any:
    """Rebuild what `to_python` in R took apart."""
    if isinstance(value, list):
        return [from_r(item) for item in value]
    if not isinstance(value, dict):
        return value
    match value.get(_KIND):
        case None:
            return {name: from_r(item) for name, item in value.items()}
        case "table":
            table = pd.DataFrame(dict(enumerate(_columns_from_r(value))), copy=False)
            return table.set_axis(value["names"], axis="columns")
        case "column":
            return _columns_from_r(value)[0]
        case "matrix":
            return pd.DataFrame(_quiet(value["values"]), columns=value["names"] or None, copy=False)
        case "saved":
            result = cloudpickle.loads(value["bytes"])
            return _with_rows(result, **from_r(value["inputs"])) if value["inputs"] else result
        case "uniform":
            return stats.uniform()
        case "family":
            name = value["name"]
            code = session.Held(name, session.call(name, "hold", value["functions"]))
            return checked_family(Script(name, code), provider="R functions")
    raise TypeError(f"R sent a value of the unknown kind {value[_KIND]!r}")


def _columns_from_r(table: dict[str, Any]) -> "list[pd.Series[Any]]":
    cells = [column.to_numpy() for _, column in table["cells"].items()]
    return list(map(_column_from_r, table["kinds"], cells, table["levels"]))


def _column_from_r(kind: str, values: Any, levels: list[str] | None) -> "pd.Series[Any]":
    match kind:
        case "double":
            values = _quiet(values)
        case "logical":
            gaps = np.isnan(values)
            values = pd.arrays.BooleanArray(values == 1, gaps) if gaps.any() else values == 1
        case "integer":
            values = values.astype(np.int64)
        case "time":
            values = pd.to_datetime(_quiet(values), unit="s")
        case "factor" | "ordered":
            values = pd.Categorical.from_codes(values, pd.Index(levels or []), kind == "ordered")
        case "character":
            values = np.array([*(levels or []), None], dtype=object)[values]
    column: pd.Series[Any] = pd.Series(values, copy=False)
    return column


def _quiet(values: Any) -> Any:
    """R's NA is a signalling NaN, which would make NumPy warn at every sum."""
    gaps = np.isnan(values)
    return np.where(gaps, np.nan, values) if gaps.any() else values


def to_r(value: Any) -> Any:
    """Take a value apart for `from_python` in R."""
    match value:
        case pd.DataFrame():
            named = any(name is not None for name in value.index.names)
            numbered = pd.api.types.is_integer_dtype(value.index)
            if named or not numbered:
                value = value.reset_index(allow_duplicates=True)
            columns = [_column_to_r(column) for _, column in value.items()]
            return {_KIND: "table", "names": list(map(str, value.columns)), "columns": columns}
        case pd.Series():
            return _column_to_r(value) | {"names": list(map(str, value.index))}
        case np.ndarray():
            return _column_to_r(pd.Series(value)) if value.ndim == 1 else value
        case dict():
            return {str(name): to_r(item) for name, item in value.items()}
        case list() | tuple():
            return [to_r(item) for item in value]
        case np.generic():
            return to_r(value.item())
        case PathLike():
            return str(value)
        case int() if abs(value) >= 2**31:
            return float(value)
        case None | int() | float() | str():
            return value
    return _object_to_r(value)


def _object_to_r(target: Any) -> dict[str, Any]:
    """Return a result's or a model's public values, and all that follow-up calls need of it."""
    fields = target.to_dict() if hasattr(target, "to_dict") else {}
    for name in [*fields, *vars(target)]:
        if not name.startswith("_") and _is_plain(value := getattr(target, name, None)):
            fields[name] = value
    for name in fields.keys() & _ON_THE_USERS_ROWS:
        fields[name] = fields[name].set_axis(pd.Index(fields[name].index + 1, name="row"))
    return {
        _KIND: "object",
        "fields": to_r(fields),
        "text": target.summary() if hasattr(target, "summary") else None,
        "bytes": bytearray(cloudpickle.dumps(target)),
    }


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return isinstance(value, pd.DataFrame | pd.Series | np.generic | int | float | str)


def _column_to_r(column: "pd.Series[Any]") -> dict[str, Any]:
    """Numbers travel as doubles and text as codes, because nothing else keeps its gaps."""
    is_factor = isinstance(column.dtype, pd.CategoricalDtype)
    kind = None if is_factor else _R_TYPES.get(pd.api.types.infer_dtype(column))
    if kind:
        return {_KIND: kind, "values": column.to_numpy(float, na_value=np.nan)}
    categories = pd.Categorical(column)
    return {
        _KIND: "factor" if is_factor else "character",
        "values": categories.codes.astype(float),
        "levels": list(map(str, categories.categories)),
    }
