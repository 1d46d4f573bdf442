"""What extends numba, so that the kernels can be plain functions. None of it is about trees."""
