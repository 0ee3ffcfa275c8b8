"""What `estimate` says about a reference that may not be typical of its class."""

from mixprop_bridge.data.headers import listed
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.sieve.classes.strata import StrataFinding
from mixprop_bridge.sieve.classes.typical import find_rare_kind
from mixprop_bridge.sieve.engine import Finding

_SMALL_STRATUM = 20


def strata_notes(samples: Samples, finding: Finding, *, is_doubted: bool) -> list[str]:
    """Return notes on the strata that were used, or on a sign that some are needed.

    A clerical difference gives the same sign, so it is not looked for while a doubt stands.
    """
    if isinstance(finding, StrataFinding):
        return _on_strata(samples, finding)
    if is_doubted or (kind := find_rare_kind(samples, finding)) is None:
        return []
    return [
        f"The reference may not be typical. One kind of row is {kind.in_reference:.0%} of the "
        f"reference, so such cases would be at most {finding.upper * kind.in_reference:.1%} of "
        f"the mixture, yet {kind.in_mixture:.0%} of it looks just like them. If they are less "
        'often known, the true share may lie above the bound: pass strata="auto", or the name '
        "of a column of subtypes."
    ]


def _on_strata(samples: Samples, finding: StrataFinding) -> list[str]:
    notes, sizes = [], finding.strata["n_reference"]
    if samples.reference_strata is None:
        notes.append(
            f"The reference was clustered into {len(sizes)} subtypes. Bias within one is not "
            "corrected."
        )
    if len(small := sizes.index[sizes < _SMALL_STRATUM]):
        notes.append(
            f"Strata with under {_SMALL_STRATUM} known cases loosen the bound: {listed(small)}."
        )
    return notes
