"""The kinds of row, and the one way to read each."""
