"""Test runs: reading reports, matching test names, and deciding which outcomes count."""
