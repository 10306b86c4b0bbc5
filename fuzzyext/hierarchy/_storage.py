"""A hierarchy as the arrays of a saved file. docs/files.md describes them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzyext import _backend
from fuzzyext._model.merges import Merges
from fuzzyext.hierarchy._archive import Archive, Arrays, Format, require
from fuzzyext.hierarchy._distances import DistanceJoins
from fuzzyext.hierarchy._names import names_array, read_names

FORMAT = Format("Hierarchy", 2)


def to_arrays(merges: Merges, names: NDArray[Any] | None, exact: DistanceJoins | None) -> Arrays:
    arrays: Arrays = {
        "parent": merges.parent,
        "rank": merges.rank,
        "levels": merges.values,
        "names": names_array(names),
    }
    if exact is not None:
        arrays |= {
            "distance_parent": exact.parent,
            "distance_rank": exact.rank,
            "distances": exact.distances,
            "stepwise": np.array([exact.stepwise]),
        }
    return arrays


def from_archive(archive: Archive) -> tuple[Merges, NDArray[Any] | None, DistanceJoins | None]:
    levels = archive.array("levels", np.float64)
    ascending = np.isfinite(levels).all() and (levels[:-1] < levels[1:]).all()
    require(ascending and levels[-1] == 1, "the levels do not ascend to 1")
    merges = Merges(archive.array("parent", np.int32), archive.array("rank", np.int32), levels)
    _check(*merges)
    exact = _exact(archive, merges) if "distance_rank" in archive else None
    return merges, read_names(archive, "names", len(merges.parent)), exact


def _check(parent: NDArray[Any], rank: NDArray[Any], levels: NDArray[Any]) -> None:
    """Everything that the kernels assume of a merge list."""
    require(len(parent) == len(rank), "'parent' and 'rank' differ in length")
    require(parent[0] == 0 and rank[0] == -1, "the first object has a parent")
    parents, ranks = parent[1:], rank[1:]
    earlier = (parents >= 0) & (parents <= np.arange(len(parents)))
    require(earlier.all(), "a parent is not an earlier object")
    require(((ranks >= 0) & (ranks < len(levels))).all(), "a rank is not the number of a level")
    require((rank[parents] < ranks).all(), "a parent is not the first object of its class")
    require(np.bincount(ranks, minlength=len(levels))[:-1].all(), "a level splits no class")


def _exact(archive: Archive, rounded: Merges) -> DistanceJoins:
    distances = archive.array("distances", np.float64)
    descending = (distances[:-1] >= distances[1:]).all() and distances[-1] == 0
    require(descending, "the distances do not descend to 0")
    parent, rank = (archive.array(f"distance_{key}", np.int32) for key in ("parent", "rank"))
    merges = Merges(parent, rank, -distances)
    _check(*merges)
    require(_rounds_to(merges, rounded), "the distances belong to another hierarchy")
    return DistanceJoins(merges, bool(archive.array("stepwise", np.bool_)[0]))


def _rounds_to(fine: Merges, coarse: Merges) -> bool:
    """Whether making some neighbouring levels one turns the first merge list into the second."""
    if len(fine.rank) != len(coarse.rank):
        return False
    levels = np.ones(len(fine.values))
    levels[fine.rank[1:]] = coarse.values[coarse.rank[1:]]
    if (levels[:-1] > levels[1:]).any():
        return False
    parent, rank = fine.parent.copy(), fine.rank.copy()
    _backend.active.cuts.coarsen(parent, rank, levels)
    return np.array_equal(parent, coarse.parent) and np.array_equal(rank, coarse.rank)
