"""Local search over shapes: cut off a subtree and graft it where it lowers J most.

With the sums between the subtree and every other node, one walk of the tree prices all grafts: only
the nodes between the old place and the new one change their pairs, and each takes the best height
that its neighbours leave it. Those heights are feasible, so the true gain is at least the price.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from _fuzzyext.linkage.isotonic cimport Block, Node, Sums, fit, new_blocks, plus
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    NONE = -1

cdef double MARGIN = 1e-12  # relative; a smaller gain may be rounding

# A graft at or under `node`, with what has been gained above it and the height that is left there.
ctypedef struct Visit:
    double gain, ceiling
    int32_t node

ctypedef struct Search:
    Py_ssize_t n
    int32_t root
    Node* nodes
    Block* blocks
    int32_t* parent
    int32_t* order  # the inner nodes, children first
    int32_t* leaves  # as drawn: a node has `size` of them from `start`
    int32_t* start
    int32_t* size
    Sums** to_leaves  # the sums between each node and each leaf
    Sums* to_moved  # between each node and the subtree that is moved
    Visit* stack
    double floor  # the height of that subtree
    Visit best


cdef inline double worth(Sums sums, double height) noexcept nogil:
    """By how much these pairs' part of J is lower at this height than at 0."""
    return height * (2 * sums.total - sums.weight * height)


cdef inline double given_up(const Node* node) noexcept nogil:
    return worth(node.own, node.height) + MARGIN * node.own.total * node.height


cdef inline double best_height(Sums sums, double floor, double ceiling) noexcept nogil:
    return min(max(sums.total / sums.weight, floor), ceiling) if sums.weight > 0 else floor


cdef inline int32_t sibling(const Search* s, int32_t node) noexcept nogil:
    cdef const Node* parent = &s.nodes[s.parent[node]]
    return parent.child[parent.child[0] == node]


cdef inline double ceiling_of(const Search* s, int32_t node) noexcept nogil:
    return INFINITY if node == s.root else s.nodes[s.parent[node]].height


cdef inline void offer(Search* s, Visit visit, double height) noexcept nogil:
    """Prices the graft right above a node that has this height."""
    cdef Sums sums = s.to_moved[visit.node]
    height = max(height, s.floor)
    if height <= visit.ceiling:
        visit.gain += worth(sums, best_height(sums, height, visit.ceiling))
        if visit.gain > s.best.gain:
            s.best = visit


cdef inline bint step_down(Visit* visit, Sums sums, double floor) noexcept nogil:
    """Gives a node on the way these pairs, if it has room above `floor`."""
    if floor > visit.ceiling:
        return False
    if sums.weight > 0 or visit.ceiling == INFINITY:
        visit.ceiling = best_height(sums, floor, visit.ceiling)
    visit.gain += worth(sums, visit.ceiling)
    return True


cdef void explore(Search* s, Visit top) noexcept nogil:
    """Prices every graft in a subtree that does not hold the moved one."""
    cdef Py_ssize_t side, depth = 1
    cdef Visit visit
    cdef const Node* node
    cdef int32_t other
    s.stack[0] = top
    while depth:
        depth -= 1
        visit = s.stack[depth]
        node = &s.nodes[visit.node]
        offer(s, visit, node.height)
        if visit.node >= s.n:
            for side in range(2):
                other = node.child[1 - side]
                s.stack[depth] = Visit(visit.gain - given_up(node), visit.ceiling, node.child[side])
                depth += step_down(
                    &s.stack[depth], plus(node.own, s.to_moved[other]),
                    max(s.nodes[other].height, s.floor),
                )


cdef void sum_to(Search* s, int32_t moved) noexcept nogil:
    cdef Py_ssize_t i
    cdef const Node* node
    for i in range(s.n):
        s.to_moved[i] = s.to_leaves[moved][i]
    for i in range(s.start[moved], s.start[moved] + s.size[moved]):
        s.to_moved[s.leaves[i]] = Sums(0, 0)
    for i in range(s.n - 1):
        node = &s.nodes[s.order[i]]
        s.to_moved[s.order[i]] = plus(s.to_moved[node.child[0]], s.to_moved[node.child[1]])


cdef int32_t best_graft(Search* s, int32_t moved) noexcept nogil:
    """The node to graft above, or NONE. Gains count from the present place, to keep digits."""
    cdef int32_t other = sibling(s, moved), below = s.parent[moved], node
    cdef double height = s.nodes[other].height  # of `below`, once the subtree has left it
    cdef double gain = -given_up(&s.nodes[below])
    cdef Sums rest
    cdef Visit visit
    sum_to(s, moved)
    s.floor, s.best = s.nodes[moved].height, Visit(0, 0, NONE)
    explore(s, Visit(gain, ceiling_of(s, below), other))
    while below != s.root:
        node, other = s.parent[below], sibling(s, below)
        rest = s.nodes[node].own
        rest = Sums(rest.weight - s.to_moved[other].weight, rest.total - s.to_moved[other].total)
        gain -= given_up(&s.nodes[node])
        visit = Visit(gain, ceiling_of(s, node), other)
        if step_down(&visit, plus(rest, s.to_moved[below]), max(height, s.floor)):
            explore(s, visit)
        height = best_height(rest, max(height, s.nodes[other].height), ceiling_of(s, node))
        gain += worth(rest, height)
        offer(s, Visit(gain, ceiling_of(s, node), node), height)
        below = node
    return NONE if s.best.node == sibling(s, moved) else s.best.node


cdef void replace(Search* s, int32_t old, int32_t new) noexcept nogil:
    cdef int32_t parent = s.parent[old]
    s.parent[new] = parent
    if parent == NONE:
        s.root = new
    else:
        s.nodes[parent].child[s.nodes[parent].child[1] == old] = new


cdef void draw(Search* s) noexcept nogil:
    """Lists the nodes and the leaves in the order of a drawing."""
    cdef Py_ssize_t i, side, listed = s.n - 2
    cdef const int32_t* child
    s.order[listed] = s.root
    for i in reversed(range(s.n - 1)):
        child = s.nodes[s.order[i]].child
        for side in range(2):
            if child[side] >= s.n:
                listed -= 1
                s.order[listed] = child[side]
    for i in range(s.n - 1):
        child = s.nodes[s.order[i]].child
        s.size[s.order[i]] = s.size[child[0]] + s.size[child[1]]
    s.start[s.root] = 0
    for i in reversed(range(s.n - 1)):
        child = s.nodes[s.order[i]].child
        s.start[child[0]] = s.start[s.order[i]]
        s.start[child[1]] = s.start[s.order[i]] + s.size[child[0]]
    for i in range(s.n):
        s.leaves[s.start[i]] = i


cdef void recount(Search* s, int32_t node) noexcept nogil:
    """Sums are made afresh from the children's, so no error builds up over the moves."""
    cdef int32_t small = s.nodes[node].child[0], large = s.nodes[node].child[1]
    if s.size[small] > s.size[large]:
        small, large = large, small
    cdef const Sums* from_small = s.to_leaves[small]
    cdef const Sums* from_large = s.to_leaves[large]
    cdef Sums* united = s.to_leaves[node]
    cdef Sums own = Sums(0, 0)
    cdef Py_ssize_t i
    for i in range(s.n):
        united[i] = plus(from_small[i], from_large[i])
    for i in range(s.start[small], s.start[small] + s.size[small]):
        own = plus(own, from_large[s.leaves[i]])
    s.nodes[node].own = own


cdef void graft(Search* s, int32_t moved, int32_t target) noexcept nogil:
    cdef int32_t joint = s.parent[moved], left = sibling(s, moved)
    replace(s, joint, left)
    replace(s, target, joint)
    s.nodes[joint].child[0], s.nodes[joint].child[1] = target, moved
    s.parent[target] = joint
    draw(s)
    # Up both paths to where they meet; the smaller node cannot be the other's ancestor.
    cdef int32_t node = joint, other = joint if left == s.root else s.parent[left]
    while node != other:
        if s.size[node] > s.size[other]:
            node, other = other, node
        recount(s, node)
        node = s.parent[node]
    recount(s, node)
    fit(s.nodes, s.order, s.n, s.blocks)


cdef class Descents(Job):
    cdef Team team
    cdef Search** searches  # one for each worker
    cdef int32_t[:, :, ::1] shapes
    cdef int most_sweeps

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Search* s = self.searches[worker]
        cdef Py_ssize_t step, nodes = 2 * s.n - 1, settled = 0
        cdef int32_t moved, target
        self.read(s, task, worker)
        for step in range(self.most_sweeps * nodes):
            self.team.check(worker)
            moved = nodes - 1 - step % nodes
            target = NONE if moved == s.root else best_graft(s, moved)
            settled += 1
            if target != NONE:
                graft(s, moved, target)
                settled = 0
            if settled == nodes:
                break
        self.write(s, task)
        return 0

    cdef int read(self, Search* s, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t row, side
        for row in range(s.n - 1):
            for side in range(2):
                s.nodes[s.n + row].child[side] = self.shapes[task, row, side]
                s.parent[self.shapes[task, row, side]] = s.n + row
        s.root = 2 * s.n - 2
        s.parent[s.root] = NONE
        draw(s)
        for row in range(s.n - 1):
            self.team.check(worker)
            recount(s, s.order[row])
        fit(s.nodes, s.order, s.n, s.blocks)
        return 0

    cdef void write(self, Search* s, Py_ssize_t task) noexcept nogil:
        """Numbers the nodes anew, children first."""
        cdef int32_t* number = s.start
        cdef Py_ssize_t row, side
        cdef int32_t child
        for row in range(s.n - 1):
            number[s.order[row]] = s.n + row
            for side in range(2):
                child = s.nodes[s.order[row]].child[side]
                self.shapes[task, row, side] = child if child < s.n else number[child]


cdef Search* new_search(Arena arena, Sums* pairs, Sums* spare, Py_ssize_t n) except NULL:
    cdef Search* s = <Search*>arena.take(1, sizeof(Search))
    cdef Py_ssize_t i
    s.n, s.blocks = n, new_blocks(arena, n)
    s.nodes = <Node*>arena.zeros(2 * n, sizeof(Node))
    s.parent = <int32_t*>arena.take(2 * n, sizeof(int32_t))
    s.order = <int32_t*>arena.take(n, sizeof(int32_t))
    s.leaves = <int32_t*>arena.take(n, sizeof(int32_t))
    s.start = <int32_t*>arena.take(2 * n, sizeof(int32_t))
    s.size = <int32_t*>arena.take(2 * n, sizeof(int32_t))
    s.to_leaves = <Sums**>arena.take(2 * n, sizeof(Sums*))
    s.to_moved = <Sums*>arena.take(2 * n, sizeof(Sums))
    s.stack = <Visit*>arena.take(n + 1, sizeof(Visit))
    for i in range(n):
        s.size[i], s.to_leaves[i], s.to_leaves[n + i] = 1, pairs + i * n, spare + i * n
    return s


def descend(
    int32_t[:, :, ::1] shapes, const double[:, :, ::1] pairs, double[:, :, :, ::1] spare,
    int most_sweeps, call,
):
    cdef Arena arena = Arena()
    cdef Descents job = Descents()
    cdef Py_ssize_t worker, n = pairs.shape[0], tasks = shapes.shape[0]
    job.shapes, job.most_sweeps, job.team = shapes, most_sweeps, Team(call, 100.0 * n * n * tasks)
    job.searches = <Search**>arena.take(spare.shape[0], sizeof(Search*))
    for worker in range(spare.shape[0]):
        job.searches[worker] = new_search(
            arena, <Sums*>&pairs[0, 0, 0], <Sums*>&spare[worker, 0, 0, 0], n
        )
    job.team.map(job, tasks, 1.0)
