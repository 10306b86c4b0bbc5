"""Chooses the back end. `active` has the same modules and functions either way."""

import os
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from fuzzyext._runtime.machine import usable_cores
from fuzzyext._version import __version__

_SIMD_WIDTHS = {"baseline": 0, "sse2": 0, "neon": 0, "avx2": 1}
_SIMD_WIDTHS |= {"avxvnni": 2, "neondot": 2, "avx512": 3}


def _setting(variable: str, choices: list[str]) -> str:
    value = os.environ.get(variable, "").strip().lower()
    if value and value not in choices:
        raise ValueError(f"{variable} must be one of {', '.join(choices)}; got {value!r}")
    return value


def _load_compiled() -> ModuleType:
    cap = _SIMD_WIDTHS[_setting("FUZZYEXT_SIMD", list(_SIMD_WIDTHS)) or "avx512"]
    dispatch = import_module("_fuzzyext.simd.dispatch")
    dispatch.select([name for name in dispatch.available() if _SIMD_WIDTHS[name] <= cap][-1])
    return import_module("fuzzyext._compiled")


def _load() -> ModuleType:
    wanted = _setting("FUZZYEXT_BACKEND", ["compiled", "python"])
    if wanted != "python":
        try:
            return _load_compiled()
        except ImportError as error:
            cause = f"fuzzyext cannot load its compiled extension ({error})."
            checkout = Path(__file__).parent.parent
            if (checkout / "setup.py").exists():
                cause += (
                    f" The source checkout {checkout} is not built: run `pip install -e .` there."
                )
            if wanted == "compiled":
                raise ImportError(f"{cause} FUZZYEXT_BACKEND=compiled requires it.") from error
            warnings.warn(f"{cause} Using the slow Python fallback.", RuntimeWarning, stacklevel=2)
    return import_module("fuzzyext._fallback")


if TYPE_CHECKING:
    from fuzzyext import _fallback

    active = _fallback
else:
    active = _load()


def backend() -> str:
    """The back end in use: "compiled" or "python"."""
    return active.NAME


def show_config() -> None:
    """Print the version, back end, instruction set and default number of threads."""
    compiled = backend() == "compiled"
    simd = import_module("_fuzzyext.simd.dispatch").selected() if compiled else "none"
    print(f"fuzzyext: {__version__}")
    print(f"backend: {backend()}")
    print(f"instruction set: {simd}")
    print(f"threads: {usable_cores() if compiled else 1}")
