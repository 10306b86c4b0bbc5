"""Proven bounds on squared distances, from a matrix product of 16-bit integers.

Each leaf has an anchor near it, which its neighbours share where they can. For x = A + a and
y = B + b, with anchors A and B,

    |x - y|² = (|x - B|² - |A - B|²/2) + (|y - A|² - |A - B|²/2) - 2 a·b.

The two brackets are the *bases*, computed in float64. Only a·b is coarse, so the error scales
with the size of a cluster, however far it is from the origin or from other clusters.

The code of a is a / |a| * LENGTH, rounded. With m features it is off by at most r = √m / (2 LENGTH)
of its length, so 2 a·b is off by at most 2 (2r + r²) |a| |b| ≤ (2r + r²) (|a|² + |b|²). The integer
product itself is exact: by Cauchy-Schwarz every partial sum is below (LENGTH + √m / 2)² < 2³¹.
Each float64 sum, the exact distance's too, is off by less than (m + 3) 2⁻⁵³ of its terms, and
`sum_error` allows 32 times that. Both margins go into the bases.
"""

cimport cython
from libc.math cimport INFINITY, sqrt

from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.search_kernels cimport CODE_LINE, CODE_PANEL

cdef double LENGTH = 32000
cdef double LEAST_SQUARE = 1e-280  # shorter vectors count as this long, which covers underflow
cdef double ANCHOR_BLUR = 0.01  # the error that sharing an anchor may add, as a share of a spread

cdef enum:
    RECENT_ANCHORS = 32
    MOST_TABULATED = 128  # anchors whose distances to all points are kept, memory allowing


cdef inline Py_ssize_t padded(Py_ssize_t count) noexcept nogil:
    return (count + CODE_PANEL - 1) // CODE_PANEL * CODE_PANEL


@cython.final
cdef class Centring(Job):
    cdef Filter filter

    cdef int run(self, Py_ssize_t leaf, int worker) except -1 nogil:
        cdef Py_ssize_t i, k, features = self.filter.tree.features
        cdef int number = self.filter.tree.leaves[leaf]
        cdef Node node = self.filter.tree.nodes[number]
        cdef double* centre = self.filter.centres + leaf * features
        cdef double* room = self.filter.tree.room(worker)
        cdef const double* row
        cdef double total = 0
        for i in range(node.start, node.stop):
            row = self.filter.tree.row(i, room)
            for k in range(features):
                centre[k] += row[k]
        for k in range(features):
            centre[k] /= node.stop - node.start
        for i in range(node.start, node.stop):
            total += kernels().search.rough_square(self.filter.tree.row(i, room), centre, features)
        self.filter.coded[number].spread = total / (node.stop - node.start)
        return 0


@cython.final
cdef class Encoding(Job):
    cdef Filter filter

    cdef int run(self, Py_ssize_t leaf, int worker) except -1 nogil:
        cdef Py_ssize_t i, k, slot, features = self.filter.tree.features
        cdef int number = self.filter.tree.leaves[leaf]
        cdef Node node = self.filter.tree.nodes[number]
        cdef CodedLeaf* coded = self.filter.coded + number
        cdef double* room = self.filter.tree.room(worker)
        cdef const double* row
        cdef const double* anchor = self.filter.anchors[coded.anchor]
        cdef double square, length
        coded.radius = 0
        for i in range(padded(node.stop - node.start)):
            row = self.filter.tree.row(min(node.start + i, node.stop - 1), room)
            slot = coded.slot + i
            square = kernels().search.rough_square(row, anchor, features)
            length = sqrt(max(square, LEAST_SQUARE))
            self.filter.square[slot] = square
            self.filter.unit[slot] = length * sqrt(2.0) / LENGTH
            coded.radius = max(coded.radius, length)
            kernels().search.encode(
                row, anchor, LENGTH / length, features,
                self.filter.codes + (slot - i % CODE_LINE) * self.filter.words + i % CODE_LINE,
            )
        if self.filter.to_anchors:
            for i in range(node.start, node.stop):
                row = self.filter.tree.row(i, room)
                for k in range(self.filter.anchor_count):
                    self.filter.to_anchors[k * self.filter.tree.count + i] = (
                        kernels().search.rough_square(row, self.filter.anchors[k], features)
                    )
        return 0


@cython.final
cdef class Filter:
    cdef int build(self, KdTree tree, Team team) except -1:
        cdef Py_ssize_t leaf, slots = 0
        cdef double rounding = sqrt(tree.features) / (2 * LENGTH)
        cdef Node* node
        self.arena, self.tree, self.words = Arena(), tree, (tree.features + 1) // 2
        self.sum_error = (tree.features + 3) * 2.0 ** -48
        self.product_error = rounding * (2 + rounding) + self.sum_error
        self.coded = <CodedLeaf*>self.arena.take(tree.node_count, sizeof(CodedLeaf))
        for leaf in range(tree.leaf_count):
            node = tree.nodes + tree.leaves[leaf]
            self.coded[tree.leaves[leaf]].slot = slots
            slots += padded(node.stop - node.start)
        self.centres = <double*>self.arena.zeros(tree.leaf_count * tree.features, sizeof(double))
        self.codes = <int32_t*>self.arena.take(slots * self.words, sizeof(int32_t))
        self.unit = <double*>self.arena.take(slots, sizeof(double))
        self.square = <double*>self.arena.take(slots, sizeof(double))
        cdef Centring centring = Centring()
        cdef Encoding encoding = Encoding()
        centring.filter = encoding.filter = self
        team.map(centring, tree.leaf_count)
        self.anchors = <const double**>self.arena.take(tree.leaf_count, sizeof(double*))
        self.choose_anchors()
        if 1 < self.anchor_count <= min(4 + tree.features // 4, MOST_TABULATED):
            self.to_anchors = <double*>self.arena.take(
                self.anchor_count * tree.count, sizeof(double)
            )
        return team.map(encoding, tree.leaf_count)

    cdef void choose_anchors(self) noexcept:
        """Each leaf takes the nearest recent anchor if that is near enough, else its own centre."""
        cdef const double* centre
        cdef CodedLeaf* coded
        cdef Py_ssize_t leaf, k
        cdef double square, allowed
        for leaf in range(self.tree.leaf_count):
            coded = self.coded + self.tree.leaves[leaf]
            centre = self.centres + leaf * self.tree.features
            coded.anchor, self.anchors[self.anchor_count] = self.anchor_count, centre
            allowed = coded.spread * max(ANCHOR_BLUR / self.product_error, 1)
            for k in range(max(self.anchor_count - RECENT_ANCHORS, 0), self.anchor_count):
                square = kernels().search.rough_square(centre, self.anchors[k], self.tree.features)
                if square < allowed:
                    coded.anchor, allowed = k, square
            self.anchor_count += coded.anchor == self.anchor_count

    cdef double prepare(self, int rows, int columns, Side side, Bases* bases) noexcept nogil:
        """Fills the bases of two leaves, and returns one bound for all of their pairs."""
        cdef const CodedLeaf* a = self.coded + rows
        cdef const CodedLeaf* b = self.coded + columns
        cdef double apart = 0
        if a.anchor != b.anchor:
            apart = kernels().search.rough_square(
                self.anchors[a.anchor], self.anchors[b.anchor], self.tree.features
            )
        return (
            self.fill_bases(rows, b.anchor, apart, side, bases.rows, bases.room)
            + self.fill_bases(columns, a.anchor, apart, side, bases.columns, bases.room)
            + <int>side * 2 * a.radius * b.radius * (1 + self.sum_error)
        )

    cdef double fill_bases(
        self, int node, Py_ssize_t other_anchor, double apart, Side side, double* bases,
        double* room,
    ) noexcept nogil:
        """Returns the most extreme base on that side."""
        cdef const double* own = self.square + self.coded[node].slot
        cdef Py_ssize_t i, start = self.tree.nodes[node].start
        cdef Py_ssize_t count = self.tree.nodes[node].stop - start
        cdef const double* across = own
        cdef double sign = <int>side, extreme = -INFINITY
        cdef double product_error = self.product_error, sum_error = self.sum_error
        if other_anchor != self.coded[node].anchor and self.to_anchors:
            across = self.to_anchors + other_anchor * self.tree.count + start
        elif other_anchor != self.coded[node].anchor:
            across = bases
            for i in range(count):
                bases[i] = kernels().search.rough_square(
                    self.tree.row(start + i, room), self.anchors[other_anchor], self.tree.features
                )
        for i in range(count):
            bases[i] = across[i] - 0.5 * apart + sign * (
                product_error * own[i] + sum_error * (across[i] + apart) + LEAST_SQUARE
            )
        for i in range(count, padded(count)):
            bases[i] = bases[count - 1]
        if across == own:
            return sign * INFINITY  # leaves round one anchor cannot be told apart as wholes
        for i in range(count):
            extreme = max(extreme, sign * bases[i])
        return sign * extreme
