"""An estimate in counts and plain words."""

from collections.abc import Iterator
from math import ceil

from mixprop_bridge.tasks.estimate_result import Estimate
from mixprop_bridge.views.text.words import CONDITIONS, level, paragraphs, percent, percent_at_most


def summarise(result: Estimate) -> str:
    """Return any doubt about the data, the answer, what is proven of it, and the notes."""
    doubts = [doubt.tell(result.kappa, result.upper) for doubt in result.doubts]
    lines = [*doubts, *_answer(result), *_remarks(result), _conditions(result)]
    return paragraphs(lines, [note for note in result.notes if note not in doubts])


def _answer(result: Estimate) -> Iterator[str]:
    size, unit = (result.n_groups, "groups") if result.n_groups else (result.n_mixture, "rows")
    most = f"At most {ceil(result.upper * size):,}"
    bound = percent_at_most(result.upper)
    standing = "a proven bound" if result.proven else "an approximate bound"
    proof = f"with {level(result.confidence)} confidence ({standing})."
    if result.levels is not None:
        yield f"{most} of {size:,} {unit} ({bound}) are like the reference, {proof}"
        if result.upper < 1:
            best = result.levels.sort_values("upper", kind="stable").iloc[0]
            yield (
                f"The VC sieve found it among the {best['sets']} of family {best['family']}, a "
                f"class of dimension {best['dimension']}."
            )
        return
    like = round(result.kappa * size)
    yield (
        f"About {like:,} of {size:,} {unit} ({percent(result.kappa)}) are like the reference "
        "(an estimate)."
    )
    yield f"{most} ({bound}) are, {proof}"
    if result.one_table and result.n_reference and not result.n_groups:
        # A copy is one case, though the table lists it under both labels.
        added = result.n_reference - result.n_copies
        alike, total = like + added, size + added
        yield (
            f"With the {result.n_reference:,} reference rows, that is about {alike:,} of all "
            f"{total:,} rows ({percent(alike / total)})."
        )


def _conditions(result: Estimate) -> str:
    conditions = CONDITIONS
    if result.n_groups:
        conditions = conditions.replace("rows are independent", "groups are independent")
    if result.strata is not None:
        conditions = conditions.replace(
            "typical of its class",
            f"typical within each of its {len(result.strata)} strata, no stratum lacks known cases",
        )
    return conditions


def _remarks(result: Estimate) -> Iterator[str]:
    if result.upper == 1:
        yield "A bound of 100% means no evidence of a difference, not that there is none."
    if result.capped:
        yield "The estimate lay above the bound and was lowered to it."
    if result.max_bias > 1:
        yield (
            f"The bound allows for cases over-represented up to {result.max_bias:g} times in the "
            "reference; the estimate does not."
        )
