"""Benchmarks. Run `python -m benchmarks --help` in a clone."""
