"""The extension modules, built from src/. Buffers in, buffers out, nothing validated."""
