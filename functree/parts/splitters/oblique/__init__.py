"""Tests of a linear combination of columns."""
