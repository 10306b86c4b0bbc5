"""Writing a file so that a failure leaves what was there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

FilePath = str | os.PathLike[str]


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once its block has ended well."""
    if os.path.exists(path) and not (os.path.isfile(path) and os.access(path, os.W_OK)):
        # A pipe or a device is written directly; a folder or a read-only file fails here.
        with open(path, "wb") as file:
            yield file
        return
    target = Path(path).resolve()  # a link stays a link
    draft = target.with_name(f".fuzzyext-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
