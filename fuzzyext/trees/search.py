"""The search for a low J: descend by regrafts, shuffle a part of the best tree, descend again."""

import heapq

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.dendrogram import Drawing, Rule, Targets, Tree
from fuzzyext._model.shapes import objects_in, square_form
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate
from fuzzyext.hierarchy._steps import drawing_of

_BATCH = 4  # descents that run side by side; fixed, so that threads do not change the result
_MOST_ROUNDS = 64
_MOST_SWEEPS = 50  # of one descent; it usually settles within twenty
_MOST_SHUFFLED = 24  # nodes
_IMPROVEMENT = 1 - 1e-12  # anything less may be rounding


def with_best_heights(children: Indices, drawing: Drawing, targets: Targets, call: Call) -> Tree:
    sums = _backend.active.trees.node_sums(drawing, targets, call)
    tree = Tree(children, _backend.active.trees.isotonic_heights(children, sums))
    if not sums[:, 0].all():
        # Nothing fixes these heights. Halfway up keeps them apart from both neighbours.
        heights, parents = tree.heights, tree.parent_rows()
        for row in np.flatnonzero(sums[:-1, 0] == 0)[::-1].tolist():
            heights[row] += (heights[parents[row]] - heights[row]) / 2
    return tree


def best_tree(targets: Targets, generator: np.random.Generator, call: Call) -> Tree:
    engine = _backend.active.trees
    n = objects_in(targets.distances)
    rounds = min(_MOST_ROUNDS, 2 * (n - 2), engine.SEARCH_EFFORT // n**2)
    threads = min(call.threads, _BATCH if rounds else 2)
    advice = "linkage(d, 'average') and fit_heights need much less"
    tables = allocate((1 + threads, n, n, 2), "the search for a tree", advice)
    starts = _starts(targets, call)
    pairs, spare = _pair_sums(targets, tables[0]), tables[1:]
    best, least = (
        starts[0],
        engine.loss(drawing_of(starts[0].children), starts[0].heights, targets, call),
    )
    shapes = np.array([tree.children for tree in starts])
    for done in range(rounds + 1):
        if least == 0:
            break
        if done:
            sizes = drawing_of(best.children).sizes()
            shapes = np.array([_shuffled(best, sizes, generator) for _ in range(_BATCH)])
        engine.descend(shapes, pairs, spare, _MOST_SWEEPS, call.stage((done + 1) / (rounds + 1)))
        for shape in shapes:
            drawing = drawing_of(shape)
            tree = with_best_heights(shape, drawing, targets, call)
            if (loss := engine.loss(drawing, tree.heights, targets, call)) < least * _IMPROVEMENT:
                best, least = tree, loss
    return best


def _pair_sums(targets: Targets, out: Floats) -> Floats:
    """The weight and the weighted distance of each pair. J ignores a shift, so one is taken off."""
    distances = targets.distances
    weights = np.ones_like(distances) if targets.weights is None else targets.weights
    square_form(weights, out[..., 0])
    square_form(weights * (distances - distances[weights > 0].min()), out[..., 1])
    return out


def _starts(targets: Targets, call: Call) -> list[Tree]:
    """Average linkage, the mean standing in for what is missing; then its weighted form."""
    engine = _backend.active.trees
    distances, weights = targets
    if weights is None:
        return [Tree.of(engine.of_distances(distances, Rule.AVERAGE, None, call))]
    distances = np.where(weights > 0, distances, (weights * distances).sum() / weights.sum())
    plain = Tree.of(engine.of_distances(distances, Rule.AVERAGE, None, call))
    fitted = with_best_heights(plain.children, drawing_of(plain.children), targets, call)
    return [fitted, _by_weights(distances, weights, call)]


def _by_weights(distances: Floats, weights: Floats, call: Call) -> Tree:
    """Johnson's procedure on the weighted mean distance between classes."""
    n = objects_in(distances)
    mean, weight = (square_form(values, np.empty((n, n))) for values in (distances, weights))
    slot = list(range(n))

    def join(left: int, right: int, others: list[int]) -> Floats:
        a, b = slot[left], slot[right]
        slot.append(a)
        total = weight[a] + weight[b]
        share = np.divide(weight[b], total, out=np.full(n, 0.5), where=total > 0)
        mean[a] = mean[:, a] = mean[a] + share * (mean[b] - mean[a])
        weight[a] = weight[:, a] = total
        return mean[a, [slot[other] for other in others]]

    return Tree.of(_backend.active.trees.of_function(distances, join, call))


def _shuffled(tree: Tree, sizes: Indices, generator: np.random.Generator) -> Indices:
    """Dissolves the top of one subtree, more often a large one, and joins its parts at random."""
    n, children = tree.n_leaves, tree.children.copy()
    chance = sizes - 2
    loose = [(0.0, n + int(generator.choice(n - 1, p=chance / chance.sum())))]
    wanted = generator.integers(2, _MOST_SHUFFLED, endpoint=True)
    rows: list[int] = []
    while len(rows) < wanted and loose[0][1] >= n:
        rows.append(heapq.heappop(loose)[1] - n)
        for child in children[rows[-1]].tolist():
            heapq.heappush(loose, (-tree.heights[child - n] if child >= n else np.inf, child))
    parts = [node for _, node in loose]
    for row in reversed(rows):
        generator.shuffle(parts)
        children[row] = parts.pop(), parts.pop()
        parts.append(n + row)
    return children
