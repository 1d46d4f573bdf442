"""Conditional inference trees: the recipe, and the parts that only it needs."""
