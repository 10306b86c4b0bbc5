"""Trees as Newick text."""

import re
from collections.abc import Iterable

from numpy.typing import ArrayLike

from fuzzyext._input.trees import linkage_matrix

_PLAIN = re.compile(r"[A-Za-z0-9.-]+")  # a bare underscore would be read as a blank
_UNWRITABLE = re.compile(r"[\0\r\n]")


def to_newick(Z: ArrayLike, names: Iterable[object] | None = None) -> str:
    """The tree in Newick format. Leaves take `names`, or their numbers.

    A branch is as long as the difference of the heights at its ends. Names are quoted where they
    need it; the format cannot hold one with a line break.
    """
    tree = linkage_matrix(Z)
    n = tree.n_leaves
    labels = [_label(name) for name in (range(n) if names is None else names)]
    if len(labels) != n:
        raise ValueError(f"Z has {n} leaves, but there are {len(labels)} names")
    children, heights = tree.children.tolist(), [0.0] * n + tree.heights.tolist()
    parts: list[str] = []
    pending: list[int | str] = [";", 2 * n - 2]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item < n:
            parts.append(labels[item])
        else:
            left, right = children[item - n]
            lengths = heights[item] - heights[left], heights[item] - heights[right]
            pending += [f":{lengths[1]!r})", right, f":{lengths[0]!r},", left, "("]
    return "".join(parts)


def _label(name: object) -> str:
    text = str(name)
    if _PLAIN.fullmatch(text):
        return text
    if _UNWRITABLE.search(text):
        raise ValueError(f"the name {text!r} has a line break or a null, which Newick cannot hold")
    return "'" + text.replace("'", "''") + "'"
