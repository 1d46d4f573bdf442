"""Splitters, which propose and score tests, and selectors, which choose one."""
