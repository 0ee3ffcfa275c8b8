"""R models as families: six built-in ones, and any script that defines `fit` and `score`."""

from mixprop_families.r.plugin import mixprop_families, mixprop_family_from_file
from mixprop_families.r.script import family_from_script
from mixprop_families.r.session import RError, RWarning

__all__ = [
    "RError",
    "RWarning",
    "family_from_script",
    "mixprop_families",
    "mixprop_family_from_file",
]
