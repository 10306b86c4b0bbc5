"""The `Hierarchy` class."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzyext._input.options import choice, whole_number
from fuzzyext._input.trees import linkage_matrix
from fuzzyext._model.merges import Merges
from fuzzyext._model.types import Decimals, Floats, Integers
from fuzzyext._runtime.files import FilePath
from fuzzyext._runtime.machine import allocate
from fuzzyext.hierarchy._cuts import MinSize, find_cut, least_size, require_distances
from fuzzyext.hierarchy._distances import DistanceJoins, read_distances
from fuzzyext.hierarchy._joins import Joins
from fuzzyext.hierarchy._labels import Labels, members
from fuzzyext.hierarchy._levels import check_decimals
from fuzzyext.hierarchy._steps import steps_of
from fuzzyext.hierarchy._suggest import level_by_f, level_by_gap
from fuzzyext.hierarchy._summary import Table, summarize

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fuzzyext.hierarchy._archive import Archive, Arrays


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array


def names_for(names: Iterable[Any], n: int) -> NDArray[Any]:
    array = np.fromiter(names, object)
    if len(array) != n:
        raise ValueError(f"there are {n} objects, but {len(array)} names")
    return array


class Hierarchy:
    """Nested classes of n objects, one partition for each level. Immutable, and O(n) in size."""

    __module__ = "fuzzyext"

    _merges: Merges
    _names: NDArray[Any] | None
    _exact: DistanceJoins | None

    def __init__(
        self, merges: Merges, names: NDArray[Any] | None = None, exact: DistanceJoins | None = None
    ) -> None:
        """Not for users: call `cluster`, `cluster_relation`, `from_linkage` or `load`."""
        if not isinstance(merges, Merges):
            raise TypeError(
                "a Hierarchy is not made directly: call Hierarchy.from_linkage(Z) for a linkage "
                "matrix, cluster(X) for data, or Hierarchy.load(path) for a saved file"
            )
        vars(self).update(_merges=merges, _names=names, _exact=exact)

    @classmethod
    def from_linkage(
        cls, Z: ArrayLike, names: Iterable[Any] | None = None, *, decimals: Decimals = "auto"
    ) -> "Hierarchy":
        """The hierarchy of a SciPy linkage matrix, with the levels 1 - height / greatest height.

        A merge below one of its children is lifted to that child's height. `decimals` is as in
        `cluster`.
        """
        steps = steps_of(linkage_matrix(Z))
        merges, exact = read_distances(steps, check_decimals(decimals), stepwise=True)
        unnamed = cls(merges, None, exact)
        return unnamed if names is None else unnamed.with_names(names)

    @cached_property
    def _joins(self) -> Joins:
        return Joins(self._merges)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("a Hierarchy is immutable")

    __delattr__ = __setattr__

    def __getstate__(self) -> tuple[Any, ...]:
        """Plain arrays, so that a pickle outlives a change of the private modules."""
        state = *self._merges, self._names
        if exact := self._exact:
            return *state, exact.parent, exact.rank, exact.levels, exact.stepwise
        return state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        exact = DistanceJoins(Merges(*state[4:7]), state[7]) if state[4:] else None
        Hierarchy.__init__(self, Merges(*state[:3]), state[3], exact)

    @property
    def n_objects(self) -> int:
        return self._joins.n

    @property
    def names(self) -> NDArray[Any]:
        """The name of each object: a DataFrame's index, else its row number."""
        return frozen(np.arange(self.n_objects) if self._names is None else self._names)

    def with_names(self, names: Iterable[Any]) -> "Hierarchy":
        """The same hierarchy with these names for its objects, such as a column of a frame."""
        return Hierarchy(self._merges, names_for(names, self.n_objects), self._exact)

    @property
    def levels(self) -> Floats:
        """The distinct values of the equivalence relation, ascending. The last is 1."""
        return frozen(self._merges.values)

    @cached_property
    def distances(self) -> Floats | None:
        """Under "global" and the linkages, the distance of each level, descending. Else None.

        Where rounding has made one level of several distances, it is the greatest of them.
        """
        return None if self._exact is None else frozen(self._exact.distances_of(self._joins))

    @property
    def n_clusters(self) -> Integers:
        """The number of classes at each level."""
        return frozen(self._joins.counts)

    @property
    def labels(self) -> Labels:
        """The label array of each level. Classes are numbered in order of first appearance."""
        return Labels(self._joins, range(len(self.levels)))

    def cut(
        self,
        alpha: float | None = None,
        *,
        n_clusters: int | None = None,
        distance: float | None = None,
        min_size: MinSize = 1,
    ) -> Integers:
        """The class of each object, numbered from 0 in order of first appearance.

        Args:
            alpha: Objects whose equivalence is at least this share a class.
            n_clusters: Takes the coarsest level that has at least this many classes of `min_size`
                or more, or else the level with the most. Warns if that is another number. A linkage
                has a cut for every count.
            distance: Under "global" and the linkages, makes every merge at this distance or less.
            min_size: The objects of smaller classes get -1. "auto" is √n.
        """
        return find_cut(self._joins, self._exact, alpha, n_clusters, distance, min_size).labels

    def classes(
        self,
        alpha: float | None = None,
        *,
        n_clusters: int | None = None,
        distance: float | None = None,
        min_size: MinSize = 1,
    ) -> list[list[Any]]:
        """The same cut as a list of names for each class. Smaller classes are left out."""
        cut = find_cut(self._joins, self._exact, alpha, n_clusters, distance, min_size)
        return members(cut.labels, self.names)

    def suggest(
        self,
        by: Literal["gap", "f"] = "gap",
        X: ArrayLike | None = None,
        *,
        min_size: MinSize = 1,
        max_clusters: int | None = None,
    ) -> float:
        """A level worth looking at, to pass to `cut` with the same `min_size`.

        Args:
            by: "gap" takes the upper end of the largest gap between levels, leaving out the gap
                up to 1. "f" takes the level with the largest Calinski-Harabasz statistic.
            X: The observations, which "f" needs, scaled as they were for clustering.
            min_size: Smaller classes are not counted, and their objects have no part in F.
            max_clusters: The most classes allowed. For "f" the default is √n, but at most 20.
        """
        by = choice("by", by, ("gap", "f"))
        min_size = least_size(min_size, self.n_objects)
        if max_clusters is not None:
            max_clusters = whole_number("max_clusters", max_clusters, 2)
        if (by == "f") != (X is not None):
            raise ValueError("by='f' needs the observations X, and by='gap' does not use them")
        if X is None:
            counts, most = self._joins.large_counts(min_size), max_clusters or self.n_objects
            return float(self.levels[level_by_gap(self.levels, counts, most)])
        return float(self.levels[level_by_f(self._joins, X, min_size, max_clusters)])

    def to_relation(self) -> Floats:
        """The n x n equivalence relation."""
        advice = "cut(alpha) and to_linkage() need no matrix"
        relation = allocate((self.n_objects, self.n_objects), "the relation", advice)
        self._joins.fill_relation(relation)
        return relation

    def to_linkage(self, *, distances: bool = False) -> Floats:
        """A SciPy linkage matrix with heights 1 - α, or with the distances of the merges."""
        return (require_distances(self._exact) if distances else self._joins).linkage_matrix()

    def plot(
        self,
        alpha: float | None = None,
        *,
        n_clusters: int | None = None,
        distance: float | None = None,
        min_size: MinSize = 1,
        max_leaves: int = 50,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draws the nesting tree, coloured by a cut: the suggested one unless another is given.

        A tree of more than `max_leaves` objects is collapsed to its largest branches.
        """
        from fuzzyext.hierarchy._plots import draw_tree

        if alpha is None and n_clusters is None and distance is None:
            alpha = self.suggest(min_size=min_size)
            if self._exact and self._exact.stepwise:  # a linkage is drawn in its own units
                level = self.levels.searchsorted(alpha)
                alpha, distance = None, self._exact.distances_of(self._joins)[level]
        cut = find_cut(self._joins, self._exact, alpha, n_clusters, distance, min_size)
        max_leaves = whole_number("max_leaves", max_leaves, 2)
        return draw_tree(cut, self.names, max_leaves, ax)

    def plot_counts(self, *, min_size: MinSize = 1, ax: "Axes | None" = None) -> "Axes":
        """Draws the number of classes against α, and the number of `min_size` or more."""
        from fuzzyext.hierarchy._plots import draw_counts

        return draw_counts(self._joins, least_size(min_size, self.n_objects), ax)

    def plot_relation(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draws the equivalence relation as a heat map, ordered so that classes are blocks."""
        from fuzzyext.hierarchy._plots import draw_relation

        return draw_relation(self._joins, self.names, ax)

    def save(self, path: FilePath | BinaryIO) -> None:
        """Writes a versioned file without pickle. A failure leaves an existing file as it was."""
        from fuzzyext.hierarchy._storage import FORMAT

        FORMAT.save(path, self._to_arrays())

    @classmethod
    def load(cls, path: FilePath | BinaryIO) -> "Hierarchy":
        """Reads what `save` wrote. Any other file is a ValueError."""
        from fuzzyext.hierarchy._storage import FORMAT

        return FORMAT.load(path, cls._from_archive)

    def _to_arrays(self) -> "Arrays":
        from fuzzyext.hierarchy._storage import to_arrays

        return to_arrays(self._merges, self._names, self._exact)

    @classmethod
    def _from_archive(cls, archive: "Archive") -> "Hierarchy":
        from fuzzyext.hierarchy._storage import from_archive

        return cls(*from_archive(archive))

    def _summary(self, suggestion: float) -> Table:
        suggested = int(self.levels.searchsorted(suggestion))
        return summarize(self._joins, self.names, self.distances, suggested)

    def __repr__(self) -> str:
        return self._summary(self.suggest()).text()

    def _repr_html_(self) -> str:
        return self._summary(self.suggest()).html()
