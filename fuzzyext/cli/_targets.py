"""The files to write. Their faults are found before any work is done."""

import os
import stat
from argparse import Namespace
from collections.abc import Hashable
from pathlib import Path

_STANDARD_INPUT = 0
_WRITTEN = "output", "plot", "save", "save-classes"
_PICTURES = ("png", "svg", "pdf", "jpg", "jpeg", "eps", "tif", "tiff", "webp")
_NOT_WRITTEN = ("xlsx", "xls", "ods", "parquet", "npy", "tsv")


def suffix_of(path: str | None) -> str:
    return Path(path or "").suffix.lower().removeprefix(".")


def _identity(file: str | int) -> Hashable:
    """Equal for two names of one file, also where the file system ignores case."""
    try:
        status = os.stat(file)
    except OSError:
        return os.path.realpath(str(file)).casefold()  # there is no file to ask yet
    # Writing to a terminal or a pipe destroys nothing.
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else object()


def targets(options: Namespace) -> dict[str, str]:
    """The paths, by option."""
    if options.plot and suffix_of(options.plot) not in _PICTURES:
        raise ValueError(f"the name given to --plot must end in one of .{', .'.join(_PICTURES)}")
    if suffix_of(options.output) in _NOT_WRITTEN and not options.format:
        raise ValueError(f"--output is CSV or JSON, not {suffix_of(options.output)}")
    if "-" in (options.save, options.save_classes):
        raise ValueError("saving needs the name of a file")
    paths = {name: vars(options)[name.replace("-", "_")] for name in _WRITTEN}
    paths = {name: path for name, path in paths.items() if path not in (None, "-")}
    uses = {_identity(_STANDARD_INPUT if options.file == "-" else options.file): "the input"}
    for name, path in paths.items():
        if (use := uses.setdefault(_identity(path), f"--{name}")) != f"--{name}":
            raise ValueError(f"--{name} would overwrite {path}, which is {use}")
    return paths
