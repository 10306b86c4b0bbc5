"""A corpus so large that the peer takes minutes."""

from bench_rows import text_case


def cases():
    yield text_case(100_000)
