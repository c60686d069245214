"""Locations of the checkout and of test data."""

from pathlib import Path

CHECKOUT_ROOT = Path(__file__).parents[2]
SHARED_DATA_DIRECTORY = CHECKOUT_ROOT.parent / "shared"
