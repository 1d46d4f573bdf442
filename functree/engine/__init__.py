"""The engine: a second, compiled way to evaluate growth."""
