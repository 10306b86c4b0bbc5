"""Proven bounds on squared distances, from a matrix product of small integers.

Each leaf has an anchor, which other leaves share where they can. For x = A + a and y = B + b, with
anchors A and B,

    |x - y|² = (|x - B|² - |A - B|²/2) + (|y - A|² - |A - B|²/2) - 2 a·b.

The two brackets are the *bases*, computed in float64. Only a·b is rough, so the error scales
with the size of a cluster, however far it is from the origin or from other clusters.

a is rounded to â, a unit times a code of 16-bit or 8-bit integers, whose products are exact
(simd/codes.pxd). The error e = a - â is measured, and so is f = b - b̂. Since
a·b - â·b̂ = a·f + e·b - e·f, and 2pq ≤ tp² + q²/t for every t > 0,

    |2 a·b - 2 â·b̂| ≤ 2|a||f| + 2|e||b| + 2|e||f| ≤ blur(a) + blur(b),
    where blur(a) = t|a|² + |e|²/t + |e|².

This is tightest where t is |e| / |a|, so t is that ratio's root mean square over all points. The
roundings of float64, in the exact distance too, are covered by `filter_margin`. Both margins are
taken from the bases for a lower bound, and added to them for an upper one.
"""

cimport cython
from libc.math cimport INFINITY, sqrt

from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.index.precision cimport sample_mean
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.codes cimport (
    FINE_LENGTH, Coding, code_of, format_of, least_square, room_to_encode,
)
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.margins cimport filter_margin
from _fuzzyext.simd.search_kernels cimport CODE_PANEL

cdef double ANCHOR_BLUR = 0.01  # the error that sharing an anchor may add, as a share of a spread
cdef double LEAST_RATIO = 1e-6  # for t, which would be 0 if all codes were exact

cdef enum:
    RECENT_ANCHORS = 32  # that a leaf may share; leaves that are near come in runs
    MOST_TABULATED = 128  # anchors whose distances to all points are kept; at most 1 in 4 features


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
    """Leaves each point's squared error in `blur`."""

    cdef Filter filter
    cdef double* rooms

    cdef int run(self, Py_ssize_t leaf, int worker) except -1 nogil:
        cdef Py_ssize_t i, k, slot, features = self.filter.tree.features
        cdef int number = self.filter.tree.leaves[leaf]
        cdef Node node = self.filter.tree.nodes[number]
        cdef CodedLeaf* coded = self.filter.coded + number
        cdef double* room = self.filter.tree.room(worker)
        cdef const double* row
        cdef const double* anchor = self.filter.anchors[coded.anchor]
        cdef const Format* format = &self.filter.format
        cdef Coding coding
        coded.radius = 0
        for i in range(padded(node.stop - node.start)):
            row = self.filter.tree.row(min(node.start + i, node.stop - 1), room)
            slot = coded.slot + i
            coding = kernels().search.encode(
                format, row, anchor, self.rooms + worker * room_to_encode(format),
                code_of(self.filter.codes, slot, format.words),
            )
            self.filter.square[slot], self.filter.blur[slot] = coding.square, coding.squared_error
            self.filter.unit[slot] = coding.unit * sqrt(2.0)
            coded.radius = max(coded.radius, sqrt(max(coding.square, least_square())))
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
    cdef int build(self, KdTree tree, Team team, bint coarse) except -1:
        cdef Arena scratch = Arena()
        cdef Encoding encoding = Encoding()
        cdef Py_ssize_t leaf, slots = 0
        cdef Node* node
        self.arena, self.tree = Arena(), tree
        self.coded = <CodedLeaf*>self.arena.zeros(tree.node_count, sizeof(CodedLeaf))
        self.anchors = <const double**>self.arena.take(tree.leaf_count, sizeof(double*))
        self.format = format_of(tree.features, coarse)
        if coarse:  # they are for points that have no tight clusters, so one anchor serves
            self.anchors[0], self.anchor_count = sample_mean(tree, self.arena), 1
        else:
            self.choose_anchors(team)
        for leaf in range(tree.leaf_count):
            node = tree.nodes + tree.leaves[leaf]
            self.coded[tree.leaves[leaf]].slot = slots
            slots += padded(node.stop - node.start)
        self.codes = <int32_t*>self.arena.take(slots * self.format.words, sizeof(int32_t))
        self.unit = <double*>self.arena.take(slots, sizeof(double))
        self.square = <double*>self.arena.take(slots, sizeof(double))
        self.blur = <double*>self.arena.take(slots, sizeof(double))
        encoding.filter = self
        encoding.rooms = <double*>scratch.take(
            team.size * room_to_encode(&self.format), sizeof(double)
        )
        team.map(encoding, tree.leaf_count)
        self.finish_blurs(slots)
        return 0

    cdef void finish_blurs(self, Py_ssize_t slots) noexcept:
        cdef double total = 0, margin = filter_margin(self.tree.features)
        cdef Py_ssize_t slot
        for slot in range(slots):
            total += self.blur[slot] / max(self.square[slot], least_square())
        cdef double t = max(sqrt(total / slots), LEAST_RATIO)
        for slot in range(slots):
            self.blur[slot] = (
                (t + margin) * self.square[slot] + (1 / t + 1) * self.blur[slot] + least_square()
            )

    cdef int choose_anchors(self, Team team) except -1:
        """Each leaf takes the nearest recent anchor if that is near enough, else its own centre."""
        cdef Centring centring = Centring()
        cdef const double* centre
        cdef CodedLeaf* coded
        cdef Py_ssize_t leaf, k, features = self.tree.features
        cdef double square, allowed, worst_blur = sqrt(features) / FINE_LENGTH  # as a share of |a|²
        self.centres = <double*>self.arena.zeros(self.tree.leaf_count * features, sizeof(double))
        centring.filter = self
        team.map(centring, self.tree.leaf_count)
        for leaf in range(self.tree.leaf_count):
            coded = self.coded + self.tree.leaves[leaf]
            centre = self.centres + leaf * features
            coded.anchor, self.anchors[self.anchor_count] = self.anchor_count, centre
            allowed = coded.spread * max(ANCHOR_BLUR / worst_blur, 1)
            for k in range(max(self.anchor_count - RECENT_ANCHORS, 0), self.anchor_count):
                square = kernels().search.rough_square(centre, self.anchors[k], features)
                if square < allowed:
                    coded.anchor, allowed = k, square
            self.anchor_count += coded.anchor == self.anchor_count
        if 1 < self.anchor_count <= min(1 + features // 4, MOST_TABULATED):
            self.to_anchors = <double*>self.arena.take(
                self.anchor_count * self.tree.count, sizeof(double)
            )
        return 0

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
            self.fill_bases(rows, b.anchor, apart, side, &bases.rows, bases.room)
            + self.fill_bases(columns, a.anchor, apart, side, &bases.columns, bases.room)
            + <int>side * 2 * a.radius * b.radius * (1 + filter_margin(self.tree.features))
        )

    cdef double fill_bases(
        self, int node, Py_ssize_t other_anchor, double apart, Side side, LeafBases* out,
        double* room,
    ) noexcept nogil:
        """Returns the most extreme base on that side."""
        cdef const double* own = self.square + self.coded[node].slot
        cdef Py_ssize_t i, start = self.tree.nodes[node].start
        cdef Py_ssize_t count = self.tree.nodes[node].stop - start
        cdef const double* across = own
        cdef double sign = <int>side, extreme = -INFINITY
        cdef const double* blur = self.blur + self.coded[node].slot
        cdef double* bases = out.values
        cdef double margin = filter_margin(self.tree.features)
        if other_anchor != self.coded[node].anchor and self.to_anchors:
            across = self.to_anchors + other_anchor * self.tree.count + start
        elif other_anchor != self.coded[node].anchor:
            across = bases
            for i in range(count):
                bases[i] = kernels().search.rough_square(
                    self.tree.row(start + i, room), self.anchors[other_anchor], self.tree.features
                )
        for i in range(count):
            out.slack[i] = blur[i] + margin * (across[i] + apart)
            bases[i] = across[i] - 0.5 * apart + sign * out.slack[i]
        for i in range(count, padded(count)):
            bases[i], out.slack[i] = bases[count - 1], out.slack[count - 1]
        if across == own:
            return sign * INFINITY  # leaves round one anchor cannot be told apart as wholes
        for i in range(count):
            extreme = max(extreme, sign * bases[i])
        return sign * extreme
