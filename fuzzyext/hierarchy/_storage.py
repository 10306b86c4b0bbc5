"""The saved file: an uncompressed NumPy .npz archive without pickle. docs/guide.md describes it."""

import json
from datetime import date, datetime
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_STORED, ZipFile

import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.merges import Merges
from fuzzyext._runtime.files import FilePath

VERSION = 1
_VERSION_KEY = "fuzzyext_hierarchy"


def _to_json(name: object) -> object:
    """What stands in the file for a name that JSON has no type for."""
    if isinstance(name, np.generic) and name.dtype.kind in "biuf":
        return name.item()
    if isinstance(name, date) and name == name:  # pandas' missing time is unequal to itself
        return {"datetime" if isinstance(name, datetime) else "date": name.isoformat()}
    return str(name)


def _from_json(name: object) -> object:
    if isinstance(name, list):
        return tuple(map(_from_json, name))
    if isinstance(name, dict):
        ((kind, text),) = name.items()
        return {"datetime": datetime, "date": date}[kind].fromisoformat(text)
    return name


def write(file: BinaryIO, merges: Merges, names: NDArray[Any] | None) -> None:
    text = json.dumps(None if names is None else names.tolist(), default=_to_json)
    arrays: dict[str, Any] = {
        _VERSION_KEY: np.array([VERSION], np.int32),
        "parent": merges.parent,
        "rank": merges.rank,
        "levels": merges.values,
        "names": np.frombuffer(text.encode(), np.uint8),
    }
    np.savez(file, **arrays)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _array(archive: ZipFile, key: str, dtype: type) -> NDArray[Any]:
    _require(f"{key}.npy" in archive.namelist(), f"it has no array {key!r}")
    member = archive.getinfo(f"{key}.npy")
    # Uncompressed, a file cannot ask for more memory than its own size.
    _require(member.compress_type == ZIP_STORED, f"{key!r} is compressed")
    array = np.lib.format.read_array(BytesIO(archive.read(member)), allow_pickle=False)
    fits = array.ndim == 1 and array.size and np.can_cast(array.dtype, dtype, "equiv")
    _require(fits, f"{key!r} is not a list of {dtype.__name__}")
    return array.astype(dtype, copy=False)


def _check(parent: NDArray[Any], rank: NDArray[Any], levels: NDArray[Any]) -> None:
    """Everything that the kernels assume of a merge list."""
    _require(len(parent) == len(rank), "'parent' and 'rank' differ in length")
    ascending = np.isfinite(levels).all() and (levels[:-1] < levels[1:]).all()
    _require(ascending and levels[-1] == 1, "the levels do not ascend to 1")
    _require(parent[0] == 0 and rank[0] == -1, "the first object has a parent")
    parents, ranks = parent[1:], rank[1:]
    earlier = (parents >= 0) & (parents <= np.arange(len(parents)))
    _require(earlier.all(), "a parent is not an earlier object")
    _require(((ranks >= 0) & (ranks < len(levels))).all(), "a rank is not the number of a level")
    _require((rank[parents] < ranks).all(), "a parent is not the first object of its class")
    _require(np.bincount(ranks, minlength=len(levels))[:-1].all(), "a level splits no class")


def _parse(archive: ZipFile) -> tuple[Merges, NDArray[Any] | None]:
    version = _array(archive, _VERSION_KEY, np.int32)[0]
    _require(version == VERSION, f"it has version {version}, and this fuzzyext reads {VERSION}")
    merges = Merges(
        _array(archive, "parent", np.int32),
        _array(archive, "rank", np.int32),
        _array(archive, "levels", np.float64),
    )
    _check(*merges)
    names = json.loads(_array(archive, "names", np.uint8).tobytes())
    if names is None:
        return merges, None
    n = len(merges.parent)
    _require(isinstance(names, list) and len(names) == n, "there is not one name for each object")
    return merges, np.fromiter(map(_from_json, names), object, n)


def read(path: FilePath | BinaryIO) -> tuple[Merges, NDArray[Any] | None]:
    data = Path(path).read_bytes() if isinstance(path, str | PathLike) else path.read()
    try:
        return _parse(ZipFile(BytesIO(data)))
    except Exception as error:  # on damaged bytes, zipfile and NumPy raise a dozen kinds
        cause = str(error) or "it ends too early"
        raise ValueError(f"cannot load {path} as a saved Hierarchy: {cause}") from error
