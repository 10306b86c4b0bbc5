"""The searches of an index for the arcs that decide a fuzzy hierarchy."""
