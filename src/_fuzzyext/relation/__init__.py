"""Composition and the closures of a dense relation."""
