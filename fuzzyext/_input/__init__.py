"""The one input layer: whatever users pass becomes checked, contiguous arrays, or a clear error.

Results may share memory with the caller's data, and are never written to.
"""
