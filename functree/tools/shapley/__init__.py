"""SHAP values: `values` poses the game, and `paths` and `subsets` are two ways to solve it."""
