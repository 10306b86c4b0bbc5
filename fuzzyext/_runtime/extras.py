"""Optional libraries."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turns a failed import in its body into one line that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{str(error.name).partition('.')[0]} is not installed: "
            f'run pip install ".[{extra}]" in the fuzzyext source folder',
            name=error.name,
        ) from None
