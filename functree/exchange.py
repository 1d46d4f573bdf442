"""Models from XGBoost, LightGBM and scikit-learn, as functree's own; and functree's as ONNX."""

from functree.tools.exchange.convert import from_model
from functree.tools.exchange.onnx.export import to_onnx
from functree.tools.exchange.parts import Among, Objective

__all__ = ["Among", "Objective", "from_model", "to_onnx"]
