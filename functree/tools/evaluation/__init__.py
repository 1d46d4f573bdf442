"""Measuring models and learners."""
