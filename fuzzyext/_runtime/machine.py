"""The processors and memory that this process may really use."""

import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_CGROUP = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
_ALWAYS_FITS = 1 << 24  # bytes; less than Python and NumPy take, so no limit need be read


def _cgroup_numbers(controller: str, *files: str) -> list[list[int]]:
    """The numbers in these files, for the process's control group and each one above it.

    Under cgroup v1 each controller has a tree of its own. The one tree of v2 has the name "".
    """
    groups = {Path()}
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                groups |= {own, *own.parents}
    found = []
    for group in groups:
        # An absent file, or "max" in place of a number, means no limit.
        with suppress(OSError, ValueError):
            words = " ".join((_CGROUP / controller / group / name).read_text() for name in files)
            found.append([int(word) for word in words.split()])
    return found


@cache
def _cpu_quotas() -> list[int]:
    quotas = _cgroup_numbers("", "cpu.max")
    quotas += _cgroup_numbers("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return [math.ceil(quota / period) for quota, period in quotas if quota > 0]


def granted_cores() -> int:
    """The lesser of the affinity mask and a container's quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min([cores, *_cpu_quotas()])


def usable_cores() -> int:
    """The granted cores, or as many as OMP_NUM_THREADS asks for if that is fewer."""
    requested = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if requested.isdecimal() and int(requested) > 0:
        return min(granted_cores(), int(requested))
    return granted_cores()


@cache
def _memory_limit() -> float:
    limits = _cgroup_numbers("", "memory.max") + _cgroup_numbers("memory", "memory.limit_in_bytes")
    if sys.platform != "win32":  # Windows refuses an allocation that it cannot back
        limits.append([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")])
    return min((limit for (limit,) in limits), default=math.inf)


def allocate(
    shape: tuple[int, ...], what: str, advice: str, dtype: DTypeLike = np.float64
) -> NDArray[Any]:
    """`np.empty`, or a MemoryError now where the system would kill the process later."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _ALWAYS_FITS or size < _memory_limit():
        with suppress(MemoryError):
            return np.empty(shape, dtype)
    raise MemoryError(
        f"{what} needs {size:,} bytes ({size / 2**30:,.1f} GiB), more than this process may use; "
        + advice
    )
