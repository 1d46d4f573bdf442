"""Impurities, and the criteria that score candidate splits."""
