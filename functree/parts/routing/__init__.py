"""Routing: where a row goes when a test finds it unknown."""
