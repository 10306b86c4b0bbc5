"""The exact k nearest neighbours over pairs of blocks, equal to those of the local search."""

from hashlib import blake2b
from typing import NamedTuple

import dask
import numpy as np
from numpy.typing import NDArray

from fuzzyext._compiled import neighbours
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call
from fuzzyext.dask._blocks import Block, Blocks

_DIGEST_BYTES = 16  # no two of 500,000,000 different rows share one, but by a chance of 1e-21


class Shortlists(NamedTuple):
    """For each distinct row of a block, the nearest rows so far: by distance, then by row."""

    rows: Indices
    distances: Floats


Found = dict[int, Shortlists]  # by a block's first row


def nearest_neighbours(blocks: Blocks, chosen_rows: Indices, k: int, call: Call) -> Neighbours:
    """Among some ascending rows, numbered by their places there. Positions ascend too.

    The client holds the result, and one digest for each row.
    """
    twins = _twins(blocks, chosen_rows)
    order = np.flatnonzero(twins == np.arange(len(twins))).astype(np.int32)
    distinct = np.zeros(blocks.size, bool)
    distinct[chosen_rows[order]] = True
    masks = blocks.split(distinct)
    k, gaps = min(k, len(order) - 1), blocks.bounds(far=False)
    counts = {rows.start: int(mask.sum()) for rows, mask in zip(blocks.rows, masks, strict=True)}
    found = {
        start: Shortlists(np.full((count, k), blocks.size, np.int32), np.full((count, k), np.inf))
        for start, count in counts.items()
    }
    pairs = {(i, j) for i, j in blocks.pairs() if k and masks[i].any() and masks[j].any()}
    # Each block first meets itself, which shows how far its rows need look.
    alone = {(i, j) for i, j in pairs if i == j}
    for chosen in alone, pairs - alone:
        for wave, done in blocks.scheduler.waves(chosen):
            reach = [lists.distances.max(initial=0) for lists in found.values()]
            needed = [(i, j) for i, j in wave if gaps[i, j] <= max(reach[i], reach[j])]
            tasks = blocks.on_pairs(_search, needed, masks, k)
            found = _merge([found, *blocks.scheduler.reduce(tasks, _merge, k)], k)
            call.report(0 if chosen is alone else done)
    rows, distances = map(np.concatenate, zip(*found.values(), strict=True))
    positions = (distinct.cumsum() - 1).astype(np.int32)
    return Neighbours(order, twins, positions[rows], distances)


def _twins(blocks: Blocks, rows: Indices) -> Indices:
    """For each of these rows, the place of the first that equals it, in whichever block."""
    digests = blocks.scheduler.compute([dask.delayed(_digests)(p) for p in blocks.points])
    keys = np.concatenate(digests)[rows]
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first[group].astype(np.int32)


def _digests(points: Points) -> NDArray[np.void]:
    rows = points.dense() + 0.0  # -0 becomes 0
    digests = b"".join(blake2b(row, digest_size=_DIGEST_BYTES).digest() for row in rows)
    return np.frombuffer(digests, f"V{_DIGEST_BYTES}")


def _search(blocks: list[Block], k: int) -> Found:
    """Within one block, or from each of two to the other. Their values mark the distinct rows."""
    chosen = [np.flatnonzero(block.values).astype(np.int32) for block in blocks]
    points = [block.points.take(rows) for block, rows in zip(blocks, chosen, strict=True)]
    found = {}
    for own, block in enumerate(blocks):
        other = len(blocks) - 1 - own
        if own == other:
            *_, nearest, distances = neighbours.of_points(points[own], k, Call(1)).in_row_order()
        else:
            nearest, distances = neighbours.of_queries(points[own], points[other], k, Call(1))
        rows = chosen[other][nearest] + np.int32(blocks[other].first_row)
        found[block.first_row] = Shortlists(rows, distances)
    return found


def _merge(results: list[Found], k: int) -> Found:
    by_block: dict[int, list[Shortlists]] = {}
    for result in results:
        for start, lists in result.items():
            by_block.setdefault(start, []).append(lists)
    return {start: shortest(parts, k) for start, parts in by_block.items()}


def shortest(parts: list[Shortlists], k: int) -> Shortlists:
    if len(parts) == 1:
        return parts[0]
    rows, distances = map(np.hstack, zip(*parts, strict=True))
    best = np.lexsort((rows, distances))[:, :k]
    return Shortlists(np.take_along_axis(rows, best, 1), np.take_along_axis(distances, best, 1))
