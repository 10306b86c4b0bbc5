"""One run of the command, from its options to its files."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from fuzzyext._runtime.extras import needs_extra
from fuzzyext._runtime.files import replacing
from fuzzyext.cli._analysis import Analysis
from fuzzyext.cli._kinds import classify
from fuzzyext.cli._messages import note
from fuzzyext.cli._report import classes_report, levels_report
from fuzzyext.cli._table import Table, read_table
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._summary import FEW_OBJECTS, level_text

_PICTURES = ("png", "svg", "pdf", "jpg", "jpeg", "eps", "tif", "tiff", "webp")
_NOT_WRITTEN = ("xlsx", "xls", "ods", "parquet", "npy", "tsv")


def _suffix(path: str | None) -> str:
    return Path(path or "").suffix.lower().removeprefix(".")


def _targets(options: Namespace) -> dict[str, str]:
    """The files to write, by option. Their faults are found before any work is done."""
    targets = {name: vars(options)[name] for name in ("output", "plot", "save")}
    targets = {name: path for name, path in targets.items() if path not in (None, "-")}
    if options.plot and _suffix(options.plot) not in _PICTURES:
        raise ValueError(f"the name given to --plot must end in one of .{', .'.join(_PICTURES)}")
    if _suffix(options.output) in _NOT_WRITTEN and not options.format:
        raise ValueError(f"--output is CSV or JSON, not {_suffix(options.output)}")
    uses = {os.path.realpath(options.file): "the input"}
    for name, path in targets.items():
        if (use := uses.setdefault(os.path.realpath(path), f"--{name}")) != f"--{name}":
            raise ValueError(f"--{name} would overwrite {path}, which is {use}")
    return targets


@contextmanager
def _naming_cells(table: Table) -> Iterator[None]:
    """The library numbers rows and columns from 0; the user knows them by name."""

    def named(match: re.Match[str]) -> str:
        at = int(match[2])
        return (
            f"object {table.names[at]!r}" if match[1] == "row" else f"column {table.features[at]!r}"
        )

    try:
        yield
    except ValueError as error:
        raise ValueError(re.sub(r"\b(row|column) (\d+)", named, str(error))) from error


def _draw(hierarchy: Hierarchy, cut: dict[str, Any], options: Namespace, file: BinaryIO) -> None:
    with needs_extra("plot"):
        from matplotlib import pyplot
    pyplot.switch_backend("agg")
    if options.plot_kind == "tree":
        hierarchy.plot(**cut)
    elif options.plot_kind == "counts":
        hierarchy.plot_counts(min_size=options.min_size)
    else:
        hierarchy.plot_relation()
    pyplot.gcf().savefig(file, format=_suffix(options.plot), dpi=150)
    pyplot.close()


def run(options: Namespace) -> None:
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(replacing(path)) for name, path in _targets(options).items()
        }
        kind, table = classify(read_table(options), options)
        stack.enter_context(_naming_cells(table))
        analysis = Analysis(table.values, kind, options)
        hierarchy = analysis.hierarchy
        if options.plot or options.save or hierarchy.n_objects <= FEW_OBJECTS:
            hierarchy = hierarchy.with_names(table.names.to_list())

        suffix = _suffix(options.output)
        form = options.format or (suffix if suffix in ("csv", "json") else None)
        if options.suggest:
            note(f"suggested alpha: {level_text(analysis.suggestion)}")
        if options.suggest or options.alpha is not None or options.clusters is not None:
            report = classes_report(table.names, analysis.labels(), form)
        else:
            report = levels_report(hierarchy, analysis.suggestion, form)
        if "plot" in files:
            _draw(hierarchy, analysis.cut, options, files["plot"])
        if "save" in files:
            hierarchy.save(files["save"])
        if "output" in files:
            files["output"].write(report)
            return
    while report:  # an unbuffered stream may take only a part
        report = report[sys.stdout.buffer.write(report) :]
    sys.stdout.buffer.flush()
