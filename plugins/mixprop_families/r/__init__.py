"""Families to come."""

import mixprop_bridge as mp


@mp.hookimpl
def mixprop_families() -> list[mp.Family]:
    return []
