"""Reading the models that other libraries fitted, and writing ours as ONNX."""
