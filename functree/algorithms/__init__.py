"""The named algorithms. Each is a recipe of parts, and a baseline keeps its own parts beside it."""
