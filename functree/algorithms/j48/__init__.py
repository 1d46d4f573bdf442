"""Weka's J48: the recipe, and the parts that only it needs."""
