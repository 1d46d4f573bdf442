"""Columns and their kinds, targets, views, and reading tables."""
