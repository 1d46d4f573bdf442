"""Estimates of error, and the pruners that use them."""
