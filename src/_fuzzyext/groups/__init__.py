"""The classes that steps of at most one distance join."""
