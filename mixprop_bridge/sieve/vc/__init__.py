"""The VC sieve, `method="vc"`. docs/vc.md has the formulas and the proof."""

from mixprop_bridge.sieve.vc.engine import VCFinding, run_vc_sieve
from mixprop_bridge.sieve.vc.schedule import check_schedule

__all__ = ["VCFinding", "check_schedule", "run_vc_sieve"]
