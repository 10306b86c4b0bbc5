"""Has mypy check that the compiled back end keeps the contract.

The contract is the signatures of the fallback's functions. Plain `mypy` checks their bodies and
every call against it, since `_backend.active` has the fallback's type. What is left is that each
compiled function can stand in for its twin, so this assigns one to the other and checks that.
"""

import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from mypy import api

from fuzzyext import _fallback

FALLBACK = Path(_fallback.__file__).parent


def contract() -> Iterator[tuple[str, str]]:
    """Each module and function of the fallback, but for helpers that nothing outside it names."""
    callers = (path for path in FALLBACK.parent.rglob("*.py") if FALLBACK not in path.parents)
    used = {word for path in callers for word in re.findall(r"\.(\w+)", path.read_text("utf-8"))}
    for module_name in _fallback.__all__:
        module = getattr(_fallback, module_name)
        for name, function in inspect.getmembers(module, inspect.isfunction):
            offered = (
                name in getattr(module, "__all__", ()) or inspect.getmodule(function) is module
            )
            if offered and name in used and not name.startswith("_"):
                yield module_name, name


def main() -> int:
    lines = ["from fuzzyext import _compiled, _fallback"]
    for module, name in contract():
        lines += [
            f"def {module}_{name}() -> None:",
            f"    function = _fallback.{module}.{name}",
            f"    function = _compiled.{module}.{name}",
        ]
    with TemporaryDirectory() as folder:
        program = Path(folder, "contract.py")
        program.write_text("\n".join(lines))
        report, errors, status = api.run(["--show-error-context", str(program)])
    print(report + errors, end="")
    return status


if __name__ == "__main__":
    sys.exit(main())
