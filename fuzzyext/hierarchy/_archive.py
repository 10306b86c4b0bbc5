"""Saved files: uncompressed NumPy .npz archives with a version, and without pickle."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar
from zipfile import ZIP_STORED, ZipFile

import numpy as np
from numpy.typing import NDArray

from fuzzyext._runtime.files import FilePath, replacing

Arrays = dict[str, NDArray[Any]]
Content = TypeVar("Content")


def require(holds: object, fault: str) -> None:
    """Refuses the file that is being read. `Format.load` adds its name."""
    if not holds:
        raise ValueError(fault)


def json_array(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


class Archive:
    """The arrays of a file that is being read."""

    def __init__(self, data: bytes) -> None:
        self._zip = ZipFile(BytesIO(data))

    def __contains__(self, key: str) -> bool:
        return f"{key}.npy" in self._zip.namelist()

    def array(self, key: str, dtype: type | tuple[type, ...], ndim: int = 1) -> NDArray[Any]:
        """A contiguous array of such a type and this many dimensions, which is not empty."""
        require(key in self, f"it has no array {key!r}")
        member = self._zip.getinfo(f"{key}.npy")
        # Uncompressed, a file cannot ask for more memory than its own size.
        require(member.compress_type == ZIP_STORED, f"{key!r} is compressed")
        array = np.lib.format.read_array(BytesIO(self._zip.read(member)), allow_pickle=False)
        types = dtype if isinstance(dtype, tuple) else (dtype,)
        fits = array.ndim == ndim and array.size and array.dtype.type in types
        require(fits, f"{key!r} is not a {'list' if ndim == 1 else 'table'} of {types[0].__name__}")
        return np.ascontiguousarray(array, array.dtype.type)

    def json(self, key: str) -> Any:
        """What `json_array` was given."""
        return json.loads(self.array(key, np.uint8).tobytes())


class Format(NamedTuple):
    """A kind of saved file. Every version up to the present one is read."""

    kind: str  # the class that it holds
    version: int

    @property
    def _version_key(self) -> str:
        return f"fuzzyext_{self.kind.lower()}"

    def save(self, path: FilePath | BinaryIO, arrays: Arrays) -> None:
        """A failure leaves an existing file as it was."""
        stamped: dict[str, Any] = {self._version_key: np.array([self.version], np.int32), **arrays}
        with replacing(path) if isinstance(path, str | PathLike) else nullcontext(path) as file:
            np.savez(file, **stamped)

    def load(self, path: FilePath | BinaryIO, parse: Callable[[Archive], Content]) -> Content:
        """Whatever goes wrong in `parse` becomes a ValueError that names the file."""
        data = Path(path).read_bytes() if isinstance(path, str | PathLike) else path.read()
        try:
            archive = Archive(data)
            version = archive.array(self._version_key, np.int32)[0]
            require(
                1 <= version <= self.version,
                f"it has version {version}, and this fuzzyext reads up to {self.version}",
            )
            return parse(archive)
        except Exception as error:  # on damaged bytes, zipfile and NumPy raise a dozen kinds
            cause = str(error) or "it ends too early"
            raise ValueError(f"cannot load {path} as a saved {self.kind}: {cause}") from error
