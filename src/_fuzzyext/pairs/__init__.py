"""Passes over all pairs: of rows, or in a stored table."""
