"""Vector operations, metrics, and the tile kernels for each instruction set."""
