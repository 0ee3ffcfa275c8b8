"""What `estimate` says about a reference that may not be typical of its class."""

from mixprop_bridge.data.samples import Samples
from mixprop_bridge.sieve.classes.strata import StrataFinding
from mixprop_bridge.sieve.engine import Finding


def strata_notes(samples: Samples, finding: Finding) -> list[str]:
    """Return notes on the strata that were used, or on signs that some are needed."""
    return []
