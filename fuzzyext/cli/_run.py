"""One run of the command, from its options to its files."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

from fuzzyext._input.errors import InputError
from fuzzyext._runtime.extras import needs_extra
from fuzzyext._runtime.files import replacing
from fuzzyext.cli._analysis import Analysis
from fuzzyext.cli._conflicts import is_given
from fuzzyext.cli._messages import note, reworded
from fuzzyext.cli._reading import Table, read_table
from fuzzyext.cli._report import classes_report, levels_report
from fuzzyext.cli._targets import suffix_of, targets
from fuzzyext.hierarchy._summary import FEW_OBJECTS, level_text


@contextmanager
def _in_command_terms(table: Table) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise reworded(error, table.names, table.features) from error


def _draw(analysis: Analysis, options: Namespace, file: BinaryIO) -> None:
    with needs_extra("plot"):
        from matplotlib import pyplot
    pyplot.switch_backend("agg")
    if options.plot_kind == "map":
        analysis.named_partition.plot_map()
    elif options.plot_kind == "tree" and analysis.by_partition:
        analysis.named_partition.plot()
    elif options.plot_kind == "tree":
        analysis.named_hierarchy.plot(**analysis.cut)
    elif options.plot_kind == "counts":
        analysis.hierarchy.plot_counts(min_size=options.min_size or 1)
    else:
        analysis.named_hierarchy.plot_relation()
    pyplot.gcf().savefig(file, format=suffix_of(options.plot), dpi=150)
    pyplot.close()


def _report(analysis: Analysis, table: Table, options: Namespace) -> bytes:
    suffix = suffix_of(options.output)
    form = options.format or (suffix if suffix in ("csv", "json") else None)
    if options.suggest:
        note(f"suggested alpha: {level_text(analysis.suggestion)}")
    if any(is_given(options, name) for name in ("clusters", "distance", "alpha", "suggest")):
        degrees = {}
        if options.degrees:
            degrees["strength"] = analysis.partition.strength
            degrees |= {f"in_{label}": each for label, each in enumerate(analysis.memberships().T)}
        return classes_report(table.names, degrees, analysis.labels(), form)
    few = len(table.names) <= FEW_OBJECTS
    hierarchy = analysis.named_hierarchy if few else analysis.hierarchy
    report = levels_report(hierarchy, analysis.suggestion, form)
    if form is None and analysis.by_partition:
        report += f"\n{analysis.named_partition.summary()}\n".encode()
    return report


def run(options: Namespace) -> None:
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(replacing(path)) for name, path in targets(options).items()
        }
        table = read_table(options)
        stack.enter_context(_in_command_terms(table))
        analysis = Analysis(table, options)
        report = _report(analysis, table, options)
        if "plot" in files:
            _draw(analysis, options, files["plot"])
        if "save" in files:
            analysis.named_hierarchy.save(files["save"])
        if "save-classes" in files:
            analysis.named_partition.save(files["save-classes"])
        if "output" in files:
            files["output"].write(report)
            return
    while report:  # an unbuffered stream may take only a part
        report = report[sys.stdout.buffer.write(report) :]
    sys.stdout.buffer.flush()
