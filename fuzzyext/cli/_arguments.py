"""The command's options."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from typing import NoReturn, get_args

from fuzzyext._input.metrics import ALL_METRICS
from fuzzyext._model.types import Method, Scale
from fuzzyext._version import __version__
from fuzzyext.relation.measures import MEASURES
from fuzzyext.trees.building import LinkageMethod

_KINDS = ("observations", "distances", "relation", "pairs")
_PLOTS = ("tree", "map", "counts", "relation")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "blank": " "}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


# argparse names a failing converter in its message, so these are named for what they want.
def number(text: str) -> float:
    return float(text.replace(",", "."))


def size(text: str) -> int | str:
    return "auto" if text.lower() == "auto" else int(text)


def places(text: str) -> int | str | None:
    return None if text.lower() == "none" else size(text)


def rows(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def absence(text: str) -> float | str:
    return "far" if text.lower() == "far" else number(text)


def character(text: str) -> str:
    (separator,) = _SEPARATOR_NAMES.get(text.lower(), text).encode("ascii")
    return chr(separator)


def _add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading (each is detected unless given)").add_argument
    add("--as", dest="kind", type=str.lower, choices=_KINDS, help="what the numbers are")
    add("--names", metavar="COLUMN", help="the column that names the objects")
    add("--columns", metavar="LIST", help="the features: headers or numbers from 1, as in a,b,5:9")
    add("--exclude", metavar="LIST", help="columns that are not features")
    add("--weights", metavar="COLUMN", help="how many objects each row stands for")
    add("--transpose", action="store_true", help="the objects are the columns")
    add("--header", action=BooleanOptionalAction, help="whether the first row is a header")
    add("--skip", metavar="ROWS", type=rows, default=[], help="rows to leave out, as in 1,2,40")
    add("--separator", metavar="CHAR", type=character, help="one character, 'tab' or 'space'")
    add("--decimal-mark", metavar="CHAR", choices=(".", ","), help="'.' or ','")
    add("--encoding", metavar="NAME", help="of a text file, such as cp1251")
    add("--sheet", metavar="NAME", help="of a workbook (default: the one with numbers)")
    add("--drop-incomplete", action="store_true", help="leaves out rows with missing cells")


def _add_pairs(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("lists of pairs (--as pairs)").add_argument
    add("--values", type=str.lower, choices=("distances", "similarities"), help="what they hold")
    add("--absent", type=absence, metavar="far|NUMBER", help="the value of a pair not listed")
    add("--directed", action="store_true", help="mirrors no pair, and no triangle of zeros")


def _add_clustering(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("clustering")
    add, tree = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add("--metric", type=str.lower, metavar="NAME", help=f"one of {', '.join(ALL_METRICS)}")
    add("--p", type=number, help="the power of the minkowski metric")
    add("--scale", type=str.lower, choices=get_args(Scale), help="scales each feature first")
    add("--similarity", type=str.lower, metavar="MEASURE", help=f"one of {', '.join(MEASURES)}")
    add("--c", type=number, help="the slope of the linear similarity")
    tree("--method", type=str.lower, choices=get_args(Method), help="default: mutual")
    tree(
        "--linkage",
        type=str.lower,
        choices=get_args(LinkageMethod),
        help="builds a classical tree instead",
    )
    add("--decimals", type=places, default="auto", metavar="N", help="rounds the levels; or 'none'")
    add("--jobs", type=int, metavar="N", help="threads (default: all cores)")


def _add_cutting(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "cutting (with no cut, the levels and the classes found are shown)"
    )
    add, cut = group.add_argument, group.add_mutually_exclusive_group().add_argument
    cut(
        "--clusters", type=size, metavar="K|auto", help="this many classes, or as many as are found"
    )
    cut("--distance", type=number, metavar="D", help="the classes that steps of D or less join")
    cut("--alpha", type=number, metavar="A", help="the classes at this level")
    cut(
        "--suggest",
        nargs="?",
        const="gap",
        type=str.lower,
        choices=("gap", "f"),
        help="the suggested level, by the largest gap (the default) or the F statistic",
    )
    add("--max-clusters", type=int, metavar="K", help="the most classes that are suggested")
    add("--min-size", type=size, metavar="N", help="the least class size at a level, or 'auto'")
    add(
        "--small",
        type=str.lower,
        choices=("noise", "nearest"),
        help="strays and objects of smaller classes get -1, or join a class",
    )


def _add_writing(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("writing").add_argument
    add("-o", "--output", metavar="FILE", help="default: standard output")
    add("--format", type=str.lower, choices=("csv", "json"), help="default: by the output's suffix")
    add("--degrees", action="store_true", help="adds each object's strength and memberships")
    add("--plot", metavar="FILE", help="draws a picture: .png, .svg or .pdf")
    add("--plot-kind", type=str.lower, choices=_PLOTS, default="tree")
    add("--save", metavar="FILE", help="saves the hierarchy for Hierarchy.load")
    add("--save-classes", metavar="FILE", help="saves the classes for Partition.load")


def parse(argv: Sequence[str] | None) -> Namespace:
    parser = _Parser(
        prog="fuzzyext",
        usage="fuzzyext FILE [--clusters K|auto | --distance D | --alpha A | --suggest] [options]",
        description="Clusters the rows of a table by fuzzy equivalence.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "file", metavar="FILE", help="text, xlsx, xls, ods, Parquet or npy; - is standard input"
    )
    parser.add_argument("--version", action="version", version=f"fuzzyext {__version__}")
    for add_group in _add_cutting, _add_clustering, _add_reading, _add_pairs, _add_writing:
        add_group(parser)
    options = parser.parse_args(argv)
    if options.metric == "precomputed":  # the library's way to say it
        options.metric, options.kind = None, options.kind or "distances"
    if options.values or options.absent is not None:
        options.kind = options.kind or "pairs"
    options.mixed = options.metric == "gower"  # text and gaps are part of the data
    if options.mixed:
        options.kind = options.kind or "observations"
    return options
