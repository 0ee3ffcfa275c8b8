"""What `estimate` says about a reference that may not be typical of its class."""

from mixprop_bridge.data.headers import listed
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.sieve.classes.strata import StrataFinding
from mixprop_bridge.sieve.engine import Finding

_SMALL_STRATUM = 20


def strata_notes(samples: Samples, finding: Finding) -> list[str]:
    """Return notes on the strata that were used."""
    if isinstance(finding, StrataFinding):
        return _on_strata(samples, finding)
    return []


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
