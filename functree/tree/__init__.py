"""Nodes, predicates, the recursion schemes, prediction and editing."""
