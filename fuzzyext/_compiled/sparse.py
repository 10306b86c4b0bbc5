"""A sparse relation as links, with a few that stand for all of its absent entries."""

import numpy as np
from numpy.typing import ArrayLike

from _fuzzyext.graph.links import LINK, Links, from_array, joined
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

_BLOCK = 1 << 20  # entries converted at a time, so that Ctrl-C is heeded between them
_MOST_LINKS = 2**31 - 1  # the core counts their arcs in 32 bits


def _links(tails: ArrayLike, heads: ArrayLike, values: ArrayLike, two_way: bool) -> Links:
    links = np.empty(np.broadcast(tails, heads).size, LINK)
    links["tail"], links["head"], links["early"] = tails, heads, np.negative(values)
    links["weight"] = links["early"] if two_way else np.inf
    return from_array(links)


def arc_links(
    n: int, tails: Indices, heads: Indices, values: Floats, symmetric: bool, call: Call
) -> Links:
    """Every pair without a negative entry is related at level 0 or above.

    Such arcs are implied by those to and from one hub, except for the objects that have a
    negative entry with the hub. The hub has the fewest, so listing their zeros stays linear.
    """
    negative = values < 0
    below_tails, below_heads = tails[negative], heads[negative]
    hub = int(np.bincount(np.concatenate([below_tails, below_heads]), minlength=n).argmin())
    ordinary = np.ones(n, bool)
    ordinary[below_heads[below_tails == hub]] = ordinary[below_tails[below_heads == hub]] = False
    exceptions = np.flatnonzero(~ordinary)
    ordinary[hub] = False
    count = len(values) + n * (1 + 2 * len(exceptions))
    if count > _MOST_LINKS:
        raise ValueError(
            f"R needs {count:,} arcs, for its entries and the zeros beside them; "
            f"the limit is {_MOST_LINKS:,}"
        )
    parts = [_links(hub, np.flatnonzero(ordinary), 0, True)]
    for own, other, outgoing in (below_tails, below_heads, True), (below_heads, below_tails, False):
        related = np.ones((len(exceptions), n), bool)
        related[np.arange(len(exceptions)), exceptions] = False
        listed = np.isin(own, exceptions)
        related[exceptions.searchsorted(own[listed]), other[listed]] = False
        which, others = related.nonzero()
        tail, head = (exceptions[which], others) if outgoing else (others, exceptions[which])
        parts.append(_links(tail, head, 0, symmetric))
    for start in range(0, len(values), _BLOCK):
        block = slice(start, start + _BLOCK)
        wanted = tails[block] < heads[block] if symmetric else slice(None)
        arcs = tails[block][wanted], heads[block][wanted], values[block][wanted]
        parts.append(_links(*arcs, symmetric))
    return joined(parts, call)
