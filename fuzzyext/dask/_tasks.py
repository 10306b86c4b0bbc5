"""What a worker does with one pair of blocks: the local passes, on one thread.

Links are numbered by the rows of the whole array.
"""

import numpy as np

from _fuzzyext.graph.band import reduced
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing, from_array, joined
from _fuzzyext.index.farthest import farthest
from _fuzzyext.index.index import Index
from fuzzyext._compiled.indexed import IndexedPairs
from fuzzyext._compiled.passes import bounded_band
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call
from fuzzyext.dask._blocks import Block, row_numbers, stacked

Maxima = dict[int, Floats]  # by a block's first row


def _index(blocks: list[Block]) -> Index:
    """Of one block with itself, or of two with each other."""
    points, border = stacked(blocks)
    return Index(points, Call(1), border)


def _weighed(pairs: IndexedPairs, blocks: list[Block], pairing: Pairing) -> IndexedPairs:
    divisors = np.concatenate([block.values for block in blocks])
    pairs.weigh(pairing, divisors[pairs.index.order])
    return pairs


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
    pairs = _weighed(IndexedPairs(_index(blocks)), blocks, pairing)
    seeds, rows = pairs.seeds(Call(1)), row_numbers(blocks)
    pairs.release()
    links = merge_forests([pairs.by_object(seeds)], len(rows)).to_array()
    links["tail"], links["head"] = rows[links["tail"]], rows[links["head"]]
    return from_array(links)


def merge_forests(forests: list[Links], size: int) -> Links:
    return Forest(joined(forests, Call(1)), size, Call(1)).links


def band(blocks: list[Block], pairing: Pairing, forest: Forest) -> Links:
    index = _index(blocks)
    pairs = _weighed(IndexedPairs(index, row_numbers(blocks)[index.order]), blocks, pairing)
    parts = bounded_band(pairs, forest, Call(1))
    return merge_bands([part for part in parts if part is not forest.links], forest)


def merge_bands(bands: list[Links], forest: Forest) -> Links:
    return reduced(bands, forest, sum(map(len, bands)))
