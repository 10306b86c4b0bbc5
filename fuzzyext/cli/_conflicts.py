"""What the options mean together. One that would have no effect is a mistake."""

from argparse import Namespace

from fuzzyext._input.arrays import is_sparse
from fuzzyext.cli._reading import Table

_NAME_A_HIERARCHY = "method", "linkage", "similarity", "alpha", "suggest", "distance"
_NOT_FOR = {
    "observations": ("directed",),
    "distances": ("metric", "p", "scale", "drop_incomplete"),
    "relation": ("metric", "p", "scale", "drop_incomplete", "similarity", "linkage", "distance"),
}


def is_given(options: Namespace, name: str) -> bool:
    value = getattr(options, name)
    return value is not None and value is not False


def wants_partition(options: Namespace, table: Table) -> bool:
    """Whether the classes are `partition`'s, since no option names a hierarchy or a level."""
    names_one = any(is_given(options, name) for name in _NAME_A_HIERARCHY)
    return not (names_one or isinstance(options.min_size, int) or table.kind == "relation")


def check_options(options: Namespace, table: Table) -> None:
    kind = table.kind
    for name in _NOT_FOR[kind]:
        if is_given(options, name):
            raise ValueError(
                f"--{name.replace('_', '-')} does not apply to a table read --as {kind}"
            )
    if options.suggest == "f" and (
        kind != "observations" or options.mixed or is_sparse(table.values)
    ):
        raise ValueError("--suggest f needs observations that are a dense table of numbers")
    for name in "linkage", "distance":
        if options.similarity and is_given(options, name):
            raise ValueError(f"--{name} works on distances, so it does not go with --similarity")
    if options.distance is not None and options.method not in (None, "global"):
        raise ValueError(f"the levels of --method {options.method} are no distances: leave it out")
    if options.method == "global" and (options.similarity or kind == "relation"):
        raise ValueError("--method global rescales distances, and a relation has none")
    if options.jobs == 0:
        raise ValueError("--jobs must be a number of threads, or -1 for all cores")
    if options.c is not None and not options.similarity:
        raise ValueError("--c goes with --similarity linear")
    if options.weights and options.transpose:
        raise ValueError("--weights names a column, so it does not go with --transpose")
    if options.degrees and options.clusters is None:
        raise ValueError("--degrees goes with --clusters")
    if not wants_partition(options, table):
        needs = {
            "--weights": options.weights and not options.linkage,
            "--degrees": options.degrees,
            "--save-classes": options.save_classes,
            "--plot-kind map": options.plot_kind == "map",
        }
        if option := next(filter(needs.get, needs), None):
            raise ValueError(f"{option} is for the classes of --clusters, not those of a level")
