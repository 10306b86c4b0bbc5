"""The `Partition` class."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzyext._input.matrices import observations
from fuzzyext._input.options import whole_number
from fuzzyext._model.types import Floats, Integers
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.files import FilePath
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._cuts import Cut
from fuzzyext.hierarchy._hierarchy import frozen, names_for
from fuzzyext.hierarchy._labels import members
from fuzzyext.partitioning._degrees import fill_degrees
from fuzzyext.partitioning._model import Model
from fuzzyext.partitioning._summary import Summary, summarize

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Partition:
    """The classes of n objects, with degrees of membership. Immutable."""

    __module__ = "fuzzyext"

    _model: Model
    _grow: Callable[[], Hierarchy]
    _names: NDArray[Any] | None
    _features: list[Any] | None

    def __init__(
        self,
        model: Model,
        grow: Callable[[], Hierarchy],
        names: NDArray[Any] | None = None,
        features: list[Any] | None = None,
    ) -> None:
        """Not for users: call `partition` or `load`."""
        if not isinstance(model, Model):
            raise TypeError(
                "a Partition is not made directly: call partition(X), or Partition.load(path)"
            )
        features = features or model.reference.recipe.column_names
        vars(self).update(_model=model, _grow=grow, _names=names, _features=features)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("a Partition is immutable")

    __delattr__ = __setattr__

    def __getstate__(self) -> tuple[Any, ...]:
        """Plain values, so that a pickle outlives a change of the private modules."""
        from fuzzyext.partitioning._storage import to_state

        return to_state(self._model), self.hierarchy, self._features

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        from fuzzyext.partitioning._storage import from_state

        model, hierarchy, features = state
        Partition.__init__(self, from_state(model), lambda: hierarchy, hierarchy._names, features)

    @cached_property
    def labels(self) -> Integers:
        """The class of each object, numbered in order of first appearance, or as in `like`."""
        return frozen(self._model.labels_of(self._model.objects))

    @property
    def n_clusters(self) -> int:
        return len(self._model.numbers)

    @property
    def numbers(self) -> Integers:
        """The label of each class, ascending: 0, 1, 2 and so on, unless `like` has left gaps.

        Whatever is given for each class is in this order.
        """
        return frozen(self._model.numbers)

    @property
    def n_objects(self) -> int:
        return len(self._model.objects.classes)

    @property
    def names(self) -> NDArray[Any]:
        """The name of each object: a DataFrame's index, else its row number."""
        return frozen(np.arange(self.n_objects) if self._names is None else self._names)

    def with_names(
        self, names: Iterable[Any], features: Iterable[Any] | None = None
    ) -> "Partition":
        """The same partition with these names for its objects, and for `summary`'s columns."""
        columns = self._features if features is None else list(features)
        if columns is not None and len(columns) != (width := self._model.reference.recipe.width):
            raise ValueError(f"there are {width} features, but {len(columns)} names for them")
        return Partition(self._model, self._grow, names_for(names, self.n_objects), columns)

    @property
    def strength(self) -> Floats:
        """How firmly each object belongs to its class, from 0 to 1. A stray has less than ½."""
        return frozen(self._model.objects.strength)

    @property
    def representatives(self) -> Integers:
        """For each class, the row of a typical member."""
        return frozen(self._model.representatives)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The merges from which the classes were chosen."""
        hierarchy = self._grow()
        return Hierarchy(hierarchy._merges, self._names)

    def classes(self) -> list[list[Any]]:
        """A list of names for each class. With `noise`, strays are left out."""
        return members(self._shown_classes(), self.names)

    def predict(
        self, Y: ArrayLike, *, n_jobs: int | None = None, progress: Progress = None
    ) -> Integers:
        """The class of each new row. With precomputed distances, Y has those to the objects."""
        with Call(n_jobs, progress) as call:
            new = self._model.reference.recipe.read(Y, call)
            return self._model.labels_of(self._model.classify(new, call))

    def memberships(
        self, Y: ArrayLike | None = None, *, n_jobs: int | None = None, progress: Progress = None
    ) -> Floats:
        """A degree from 0 to 1 for each object, or each row of Y, in each class.

        The largest in a row is the label's, and is the strength. A row need not add up to 1.
        """
        model = self._model
        with Call(n_jobs, progress) as call:
            if Y is not None:
                new = model.reference.recipe.read(Y, call)
                objects, degrees = model.classify(new, call), model.gaps_to_classes(new, call)
            elif model.gaps is None:
                own = observations(model.reference.gathered().rows, compact=True)
                objects, degrees = model.objects, model.gaps_to_classes(own, call)
            else:
                objects, degrees = model.objects, np.array(model.gaps, order="C")
            fill_degrees(degrees, objects.classes, objects.strength, objects.lengths)
        return degrees

    def summary(self) -> Summary:
        """For each class its size, its representative, and the features that set it apart."""
        return summarize(self._model, self._shown_classes(), self.names, self._features)

    def plot(self, *, max_leaves: int = 50, ax: "Axes | None" = None) -> "Axes":
        """Draws the classes as branches of the hierarchy, each named by its firmest member."""
        from fuzzyext.hierarchy._plots import draw_tree

        score = self.strength.copy()
        score[self.representatives] = np.inf
        cut = Cut(self.hierarchy._joins, self._model.objects.classes)
        return draw_tree(cut, self.names, whole_number("max_leaves", max_leaves, 2), ax, score)

    def plot_map(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draws the objects in the plane of their two features, or of two principal directions."""
        from fuzzyext.partitioning._map import draw_map

        return draw_map(self._model, self._shown_classes(), self.names, self._features, ax)

    def save(self, path: FilePath | BinaryIO) -> None:
        """Writes a versioned file without pickle, with the rows that `predict` needs."""
        from fuzzyext.partitioning._storage import FORMAT, to_arrays

        FORMAT.save(path, to_arrays(self._model, self.hierarchy, self._features))

    @classmethod
    def load(cls, path: FilePath | BinaryIO) -> "Partition":
        """Reads what `save` wrote. Any other file is a ValueError."""
        from fuzzyext.partitioning._storage import FORMAT, from_archive

        model, hierarchy, features = FORMAT.load(path, from_archive)
        return cls(model, lambda: hierarchy, hierarchy._names, features)

    def _shown_classes(self) -> Integers:
        """The labels as places in `numbers`."""
        return np.where(self.labels < 0, -1, self._model.objects.classes)

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
