"""The farthest points where boxes prune little."""

cimport cython

from _fuzzyext.index.index cimport Desk, next_visit
from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.index.records cimport Records, RecordSearch
from _fuzzyext.index.tiles cimport Pair, choose_all, measure, pair_at
from _fuzzyext.simd.dispatch cimport kernels


@cython.final
cdef class PairSearch(RecordSearch):
    """Each pair of leaves is compared once, for both of them."""

    cdef bint warming_up  # first each leaf meets one far leaf, so that pruning can start

    def search(self):
        self.warming_up = True
        self.index.team.map(self, self.index.tasks())
        self.warming_up = False
        self.index.team.map(self, self.index.tasks(), 1.0)

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef int other, leaf = self.index.tree.leaves[task]
        cdef Node partner = self.index.nodes[self.index.partner(leaf)]
        cdef Py_ssize_t number
        if self.warming_up:
            other = self.index.partner(leaf)
            while self.index.nodes[other].right:
                desk.depth = 0
                self.index.descend(desk, leaf, other, True)
                other = next_visit(desk).node
            self.compare(desk, leaf, other)
            return 0
        for number in range(task, self.index.tree.leaf_count):
            other = self.index.tree.leaves[number]
            if partner.start <= self.index.nodes[other].start < partner.stop:
                self.index.team.check(worker)
                self.compare(desk, leaf, other)
        return 0

    cdef void compare(self, Desk* desk, int rows, int columns) noexcept nogil:
        cdef Records a, b
        cdef Pair pair
        cdef Py_ssize_t k, found
        self.load(rows, &a)
        self.load(columns, &b)
        if self.index.visit(desk, rows, columns, True).bound <= min(a.least, b.least):
            return
        choose_all(self.index, desk, rows)
        found = self.filtered(desk, rows, columns, &a, NULL if self.warming_up else &b)
        for k in range(found):
            pair = pair_at(desk, k)
            self.publish(pair.i, pair.value[0])
            self.publish(pair.j, pair.value[0])
        if found < 0:
            measure(self.index, desk, rows, self.index, columns)
            kernels().search.row_maxima(&desk.tile, desk.bounds)
            for k in range(desk.tile.rows):
                self.publish(desk.tile.first_row + k, desk.bounds[k])
            kernels().search.column_maxima(&desk.tile, desk.bounds)
            for k in range(desk.tile.columns):
                self.publish(desk.tile.first_column + k, desk.bounds[k])
