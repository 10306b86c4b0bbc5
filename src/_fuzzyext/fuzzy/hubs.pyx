"""What a forest says about each node of an index: a central point, and how late the others join."""

cimport cython

from _fuzzyext.simd.margins cimport weight_margin
from _fuzzyext.simd.metric cimport HALF, MEAN, takes_root
from _fuzzyext.simd.search_kernels cimport CODE_PANEL, LARGEST_LEAF

cdef enum:
    HUB_CANDIDATES = 4  # enough that all of them are seldom outliers, at six climbs for a leaf


@cython.final
cdef class Hubs(Job):
    def __init__(self, Index index, Weights weights, Forest forest):
        cdef Py_ssize_t k, node, count = index.tree.count
        cdef Summary left, right
        cdef double height
        self.arena, self.index, self.weights, self.forest = Arena(), index, weights, forest
        self.squares = takes_root(&index.metric)
        self.unit = 1 + weight_margin()
        if index.metric.finish == HALF:
            self.unit *= 2
        elif index.metric.finish == MEAN:
            self.unit *= index.metric.features
        self.summaries = <Summary*>self.arena.take(index.tree.node_count, sizeof(Summary))
        self.scale = <double*>self.arena.take(count + CODE_PANEL, sizeof(double))
        self.to_hub = <double*>self.arena.take(count + CODE_PANEL, sizeof(double))
        for k in range(count, count + CODE_PANEL):
            self.scale[k] = self.to_hub[k] = 0
        index.builders.map(self, index.tasks())
        for node in range(index.tree.node_count - 1, -1, -1):
            if index.nodes[node].right:
                left, right = self.summaries[node + 1], self.summaries[index.nodes[node].right]
                height = max(left.height, right.height, forest.height(left.whole, right.whole))
                self.summaries[node] = self.summary(
                    left.hub, height, max(left.divisor, right.divisor)
                )
        if index.selects:
            self.measure_widths()

    cdef void measure_widths(self) noexcept:
        cdef Py_ssize_t k, features = self.index.metric.features
        cdef const double* box
        cdef Summary* summaries = self.summaries
        cdef int node, right, child, side
        for node in range(self.index.tree.node_count - 1, -1, -1):
            right, box = self.index.nodes[node].right, self.index.tree.box(node)
            if not right:
                continue
            for k in range(features):
                summaries[node].width += box[features + k] - box[k]
            for side in range(2):
                child = right if side else node + 1
                if not self.index.nodes[child].right:
                    summaries[child].width = summaries[child].narrowest = summaries[node].width
            summaries[node].narrowest = min(
                summaries[node + 1].narrowest, summaries[right].narrowest
            )

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number
        cdef double height, highest, largest
        cdef Node node
        cdef int names[LARGEST_LEAF]
        cdef int i, hub
        for number in range(self.index.first_leaf(task), self.index.first_leaf(task + 1)):
            node = self.index.nodes[self.index.tree.leaves[number]]
            hub, highest, largest = self.choose_hub(node), 0, 0
            for i in range(node.start, node.stop):
                names[i - node.start] = self.weights.name(i)
            self.forest.heights(names, node.stop - node.start, hub, self.to_hub + node.start)
            for i in range(node.start, node.stop):
                height = self.to_hub[i]
                self.to_hub[i] = self.raised(height)
                self.scale[i] = self.raised(self.weights.divisors[i]) * self.unit
                highest, largest = max(highest, height), max(largest, self.weights.divisors[i])
            self.summaries[self.index.tree.leaves[number]] = self.summary(hub, highest, largest)
        return 0

    cdef int choose_hub(self, Node node) noexcept nogil:
        """Of a few points, the one that joins the others soonest."""
        cdef int candidates[HUB_CANDIDATES]
        cdef double totals[HUB_CANDIDATES]
        cdef double height
        cdef int a, b, best = 0, size = node.stop - node.start
        for a in range(HUB_CANDIDATES):
            candidates[a] = self.weights.name(node.start + a * size // HUB_CANDIDATES)
            totals[a] = 0
            for b in range(a):
                height = self.forest.height(candidates[a], candidates[b])
                totals[a] += height
                totals[b] += height
        for a in range(HUB_CANDIDATES):
            if totals[a] < totals[best]:
                best = a
        return candidates[best]
