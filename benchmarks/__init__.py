"""Measurements, run from a checkout. docs/performance.md has their method."""
