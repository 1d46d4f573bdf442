"""Models from XGBoost, LightGBM and scikit-learn, as functree's own."""

from functree.tools.exchange.convert import from_model
from functree.tools.exchange.parts import Among, Objective

__all__ = ["Among", "Objective", "from_model"]
