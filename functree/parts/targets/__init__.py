"""Targets: what is summed at a node, and what a leaf says."""
