"""Writing a file so that a failure leaves what was there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

FilePath = str | os.PathLike[str]

_MOST_LINKS = 40  # Linux's own limit, which ends a loop of links


def _descriptor(path: FilePath) -> int | None:
    """The open file that a path such as /dev/stdout stands for, if any."""
    link = Path(path).absolute()
    for _ in range(_MOST_LINKS):
        if link.name.isdecimal() and link.parent.resolve() == Path("/dev/fd").resolve():
            return int(link.name)
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once its block has ended well."""
    if os.path.exists(path) and (descriptor := _descriptor(path)) is not None:
        # Opening it anew would empty a log that the shell has opened for appending.
        with open(descriptor, "wb", closefd=False) as file:
            yield file
        return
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
