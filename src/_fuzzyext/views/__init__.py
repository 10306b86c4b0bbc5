"""Cuts, orders and scores of a finished merge list."""
