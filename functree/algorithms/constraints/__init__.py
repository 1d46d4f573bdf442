"""Monotone and interaction constraints. Each is a veto, and a state that splits hand down."""
