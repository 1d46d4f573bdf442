"""Reading the models that other libraries fitted."""
