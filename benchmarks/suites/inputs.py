"""What the data layer does to clean tables, what it makes of spoilt ones, and what it costs."""

import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

import mixprop_bridge as mp
from benchmarks.harness import Options, estimate, timed
from benchmarks.tasks import Task, load_tasks
from mixprop_bridge.data.copies import find_copies
from mixprop_bridge.data.hashing import take_census
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.suspects import LOW_KAPPA, find_suspects

Spoil = Callable[[pd.DataFrame, pd.DataFrame], tuple[pd.DataFrame, pd.DataFrame]]


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    tasks = load_tasks(options.folder)
    clean = pd.DataFrame(map(_clean, tasks[:: 40 if options.quick else 1]))
    counts = clean.sum().to_frame("tasks").assign(share=clean.mean())
    counts["target"] = pd.Series({"refused": 0, "made worse": 0, "cautioned": 0.02})
    yield f"The data layer on {len(clean)} clean tasks", counts

    chosen = _one_for_each_table(tasks)[: 1 if options.quick else 6]
    faults = list(FAULTS.items())[:: 8 if options.quick else 1]
    spoilt = pd.DataFrame([_spoilt(task, *fault) for fault in faults for task in chosen])
    yield f"Spoilt copies of {len(chosen)} tasks", spoilt.groupby("fault", sort=False).mean()

    shapes = [(4000, 50)] if options.quick else [(4000, 50), (1_000_000, 20)]
    costs = {f"{n_rows:,} x {width}": _cost(n_rows, width) for n_rows, width in shapes}
    yield "All checks of a clean float table, beside standardising it", pd.DataFrame(costs).T


def _clean(task: Task) -> dict[str, bool]:
    """Run the sieve only where the data layer would do more than pass the table on."""
    try:
        samples = prepare(mixture=task.mixture, reference=task.reference)
    except mp.InputError:
        return dict.fromkeys(["repaired", "refitted", "cautioned"], False) | {
            "made worse": True,
            "refused": True,
        }
    census = take_census(samples.reference, samples.mixture)
    result = None
    # The screens depend on the estimate only where it is low.
    if task.kappa < 2 * LOW_KAPPA or find_suspects(samples, census, task.kappa):
        result = estimate(mixture=task.mixture, reference=task.reference)
    suspect = result and find_suspects(samples, census, result.kappa)
    has_copies = find_copies(census) is not None
    return {
        "repaired": bool(samples.notes) or has_copies,
        "refitted": bool(suspect),
        "cautioned": bool(result and result.doubts),
        "made worse": has_copies or _loses_information(task, samples),
        "refused": False,
    }


def _loses_information(task: Task, samples: Samples) -> bool:
    """Whether a column was dropped, or two of a column's values became one."""
    given = pd.concat([task.reference, task.mixture]).nunique(dropna=False)
    read = pd.DataFrame(np.concatenate([samples.reference, samples.mixture])).nunique(dropna=False)
    return given.tolist() != read.tolist()


def _one_for_each_table(tasks: list[Task]) -> list[Task]:
    """Return tasks with κ near a half and a column of floats, cut to 400 and 800 rows."""
    chosen = {}
    for task in tasks:
        floats = task.mixture.select_dtypes(float)
        if abs(task.kappa - 0.5) < 0.02 and len(floats.columns) and len(task.mixture) >= 800:
            name = {floats.nunique().idxmax(): "measure"}
            chosen.setdefault(
                task.dataset,
                task._replace(
                    reference=task.reference[:400].rename(columns=name),
                    mixture=task.mixture[:800].rename(columns=name),
                    from_reference=task.from_reference[:800],
                ),
            )
    return list(chosen.values())


def _spoilt(task: Task, fault: str, spoil: Spoil) -> dict:
    mixture, reference = spoil(task.mixture.assign(truth=task.from_reference), task.reference)
    kappa = mixture.pop("truth").mean()
    row = {"fault": fault, "refused": False}
    try:
        result = estimate(mixture=mixture, reference=reference)
    except mp.InputError:
        return row | {"refused": True}
    second = result.doubts[0] if result.doubts else None
    return row | {
        "noted": bool(result.notes),
        "doubted": second is not None,
        "kappa − κ": result.kappa - kappa,
        "upper − κ": result.upper - kappa,
        "second figure − κ": second.kappa - kappa if second and second.kappa else np.nan,
    }


def _added(make: Callable[[np.ndarray, bool], object]) -> Spoil:
    """Add a column that is made from running row numbers, and from whether this is the mixture."""
    return lambda mixture, reference: (
        mixture.assign(added=make(np.arange(len(mixture)), True)),
        reference.assign(added=make(len(mixture) + np.arange(len(reference)), False)),
    )


def _changed(change: Callable[[pd.Series], pd.Series]) -> Spoil:
    return lambda mixture, reference: (
        mixture,
        reference.assign(measure=change(reference["measure"])),
    )


def _copied(share: float) -> Spoil:
    def spoil(mixture: pd.DataFrame, reference: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        copies = mixture[mixture["truth"]].drop(columns="truth")[: round(share * len(reference))]
        return mixture, pd.concat([copies, reference[round(share * len(reference)) :]])

    return spoil


def _levels(rows: np.ndarray, *levels: str) -> np.ndarray:
    return np.array(levels)[rows % len(levels)]


FAULTS: dict[str, Spoil] = {
    "none": lambda mixture, reference: (mixture, reference),
    "running number": _added(lambda rows, _: rows),
    "date": _added(lambda rows, _: pd.to_datetime(rows, unit="D")),
    "unique text": _added(lambda rows, _: [f"row {row}" for row in rows]),
    "letter case": _added(lambda rows, mixed: _levels(rows, *("ab" if mixed else "AB"))),
    "float32": _added(lambda rows, mixed: (rows % 5 / 10).astype("f4" if mixed else "f8")),
    "one decimal": _changed(lambda cells: cells.round(1)),
    "all of the reference copied": _copied(1),
    "half of it copied": _copied(0.5),
    "a tenth of it copied": _copied(0.1),
    "label left in": _added(lambda rows, mixed: mixed),
    "subject without groups=": _added(lambda rows, _: rows // 10),
    "batch code": _added(lambda rows, mixed: rows % 3 + 3 * mixed),
    "numeric timestamp": _added(lambda rows, _: 1.7e9 + 3600.5 * rows),
    "another unit, 1000 times": _changed(lambda cells: 1000 * cells),
    "another unit, 2.54 times": _changed(lambda cells: 2.54 * cells),
    "renamed level": _added(lambda rows, mixed: _levels(rows, "a", "b", "c" if mixed else "z")),
    "gaps on one side": _changed(lambda cells: cells.mask(cells.index % 3 == 0)),
    "−999 on one side": _changed(lambda cells: cells.mask(cells.index % 3 == 0, -999)),
    "every row five times": lambda *tables: tuple(pd.concat([table] * 5) for table in tables),
}


def _cost(n_rows: int, width: int) -> dict[str, float]:
    rows = np.random.default_rng(0).normal(size=(n_rows, width))

    def check() -> None:
        samples = prepare(mixture=rows[n_rows // 4 :], reference=rows[: n_rows // 4])
        find_suspects(samples, take_census(samples.reference, samples.mixture), 0.5)

    ours = min(timed(check).cpu for _ in range(3))
    peer = min(timed(lambda: StandardScaler().fit_transform(rows)).cpu for _ in range(3))
    tracemalloc.start()
    check()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"cpu": ours, "cpu / StandardScaler": ours / peer, "peak / table": peak / rows.nbytes}
