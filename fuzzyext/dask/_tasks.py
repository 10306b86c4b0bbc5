"""What a worker does with one pair of blocks: the local passes, on one thread.

Links are numbered by the rows of the whole array.
"""

from typing import NamedTuple

import numpy as np

from _fuzzyext.fuzzy.seeds import seed_links
from _fuzzyext.fuzzy.weights import Weights, by_row
from _fuzzyext.graph.band import reduced
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing, from_array, joined
from _fuzzyext.index.farthest import farthest
from _fuzzyext.index.index import Index
from fuzzyext._compiled.passes import sufficient_links
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

Maxima = dict[int, Floats]  # by a block's first row


class Block(NamedTuple):
    points: Points
    first_row: int
    divisors: Floats


def _index(blocks: list[Block]) -> Index:
    """Of one block with itself, or of two with each other."""
    first = blocks[0].points
    if len(blocks) == 1:
        # An array that came from another process may start at any byte.
        return Index(first._replace(rows=np.require(first.rows, requirements=("C", "A"))), Call(1))
    both = first._replace(rows=np.concatenate([block.points.rows for block in blocks]))
    return Index(both, Call(1), len(first.rows))


def _row_numbers(blocks: list[Block]) -> Indices:
    return np.concatenate(
        [np.arange(len(b.points.rows), dtype=np.int32) + np.int32(b.first_row) for b in blocks]
    )


def _weights(index: Index, blocks: list[Block], pairing: Pairing, names: Indices | None) -> Weights:
    divisors = np.concatenate([block.divisors for block in blocks])
    return Weights(index, pairing, divisors[index.order], names)


def row_maxima(blocks: list[Block], overall: bool) -> Maxima:
    index = _index(blocks)
    maxima = np.empty(len(index.twins))
    maxima[index.order] = farthest(index, overall)
    parts = np.split(maxima[index.twins], [len(blocks[0].points.rows)])
    return {block.first_row: part for block, part in zip(blocks, parts, strict=False)}


def merge_maxima(results: list[Maxima]) -> Maxima:
    merged: Maxima = {}
    for result in results:
        for start, maxima in result.items():
            merged[start] = np.maximum(merged.get(start, 0), maxima)
    return merged


def seed_forest(blocks: list[Block], pairing: Pairing) -> Links:
    index, rows = _index(blocks), _row_numbers(blocks)
    seeds = by_row(
        seed_links(index, _weights(index, blocks, pairing, None)), index.order, index.twins
    )
    links = merge_forests([seeds], len(rows)).to_array()
    links["tail"], links["head"] = rows[links["tail"]], rows[links["head"]]
    return from_array(links)


def merge_forests(forests: list[Links], size: int) -> Links:
    return Forest(joined(forests), size, Call(1)).links


def band(blocks: list[Block], pairing: Pairing, forest: Forest) -> Links:
    index = _index(blocks)
    weights = _weights(index, blocks, pairing, _row_numbers(blocks)[index.order])
    parts = sufficient_links(index, weights, forest, Call(1))
    return merge_bands([part for part in parts if part is not forest.links], forest)


def merge_bands(bands: list[Links], forest: Forest) -> Links:
    return reduced(bands, forest, sum(map(len, bands)))
