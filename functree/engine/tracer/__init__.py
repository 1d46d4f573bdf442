"""Records what a criterion does with NumPy, and turns the record into machine code."""
