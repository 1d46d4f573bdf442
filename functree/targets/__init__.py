"""Targets: what is counted at a node, and what a leaf says."""
