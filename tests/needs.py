"""Programs that a contributor may lack, but that CI must have."""

import os

import pytest


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
