"""A kd-tree, built in parallel. Its shape depends on the rows alone.

A range is split across its widest feature, judged from a sample: in a clear gap, so that clusters
stay whole, or else at the mean, which unlike the median cuts long tails off early.
"""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy

from _fuzzyext.rows.source cimport fetch_rows
from _fuzzyext.runtime.threads cimport Job

cdef enum:
    LOPSIDED = 32  # no side of a split gets less than one part in so many, which bounds DEPTH
    SHORTEST = 8  # a leaf that fits one panel costs no less when it is split
    # A leaf is tested for two clusters by a histogram that fits in one word. Evenly spread points
    # almost never leave a quarter of it empty.
    BINS = 16
    GAP_BINS = 4
    CROWDED = 6  # a mean within one part in so many of an end of the range shows a long tail
    BOX_FEATURES_PER_TASK = 64  # over all of a task's leaves, so that it outweighs its handing out
    SUBTREES_PER_WORKER = 8  # their sizes vary, so each worker needs several to finish on time
    MARKED = -1  # in place of a cut's feature: the rows are marked already
    RUN = 256  # values that are read before any row moves, so that the reads overlap
    LONG_RANGE = 4096  # a shorter one is split too soon to be worth a check for Ctrl-C

# In deviations, for a gap in the middle of a sample. SAMPLE normal values have gaps of about 0.08.
cdef double CLEAR_GAP = 0.6

# Rows go to the left if this feature is below the pivot.
ctypedef struct Cut:
    Py_ssize_t feature
    double pivot

# A range to split, and where to write the position of its split, or 0 if it stays a leaf.
ctypedef struct Range:
    int start, stop
    int* split


@cython.final
cdef class KdTree:
    pass


@cython.final
cdef class Splitting(Job):
    """Task k splits `ranges[k]`: once, into ranges 2k and 2k + 1 of `halves`, or down to leaves."""

    cdef KdTree tree
    cdef Team team
    cdef int leaf_size
    cdef bint in_order
    cdef const unsigned char* camps  # by row, or NULL
    cdef unsigned char* marks  # by position, while ranges are too few to share out; else NULL
    cdef int* spare
    cdef int* splits  # entries 2s and 2s + 1: the splits of the two sides of the split at s
    cdef Range* ranges
    cdef Range* halves

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        if self.halves:
            self.halve(self.ranges[task], self.halves + 2 * task, worker)
            return 0
        cdef Range pending[DEPTH]
        cdef int depth = 1
        pending[0] = self.ranges[task]
        while depth:
            depth -= 1
            if pending[depth].stop - pending[depth].start > LONG_RANGE:
                self.team.check(worker)
            depth += 2 * self.halve(pending[depth], pending + depth, worker)
        return 0

    cdef bint halve(self, Range whole, Range* halves, int worker) noexcept nogil:
        cdef int split = 0, leaves = (whole.stop - whole.start - 1) // self.leaf_size + 1
        if self.in_order:
            split = whole.start + leaves // 2 * self.leaf_size if leaves > 1 else 0
        elif self.camps and self.camp(whole.start) != self.camp(whole.stop - 1):
            split = whole.start + 1
            while self.camp(split) == self.camp(whole.start):
                split += 1
        elif leaves > 1:
            split = whole.start + self.split(whole.start, whole.stop - whole.start, worker)
        elif whole.stop - whole.start > SHORTEST and self.tree.features <= FEW_FEATURES:
            split = self.purify(whole.start, whole.stop - whole.start)
        self.record(whole, split, halves)
        return split != 0

    cdef inline int camp(self, int position) noexcept nogil:
        return self.camps[self.tree.order[position]]

    cdef void record(self, Range whole, int split, Range* halves) noexcept nogil:
        whole.split[0] = split
        if split:
            halves[0] = Range(whole.start, split, self.splits + 2 * split)
            halves[1] = Range(split, whole.stop, self.splits + 2 * split + 1)
        else:
            halves[0], halves[1] = Range(0, 0, NULL), Range(0, 0, NULL)

    cdef int purify(self, int start, int count) noexcept nogil:
        """Splits a leaf that holds two clusters or a long tail. Returns the split, or 0.

        Its points would join each other late, and so be compared with far too many others.
        """
        cdef Py_ssize_t i, k, widest = 0
        cdef double value, low, high, total, least = 0, width = 0, mean = 0
        for k in range(self.tree.features):
            low = high = total = self.tree.value(start, k)
            for i in range(start + 1, start + count):
                value = self.tree.value(i, k)
                low, high, total = min(low, value), max(high, value), total + value
            if high - low > width:
                widest, least, width, mean = k, low, high - low, total / count
        if not 1e-300 < width < 1e300:  # or the bins' arithmetic could overflow
            return 0
        cdef unsigned filled = 0
        cdef double pivot = mean, per_bin = (BINS - 0.01) / width  # the greatest stays in the last
        for i in range(start, start + count):
            filled |= 1 << <int>((self.tree.value(i, widest) - least) * per_bin)
        cdef int bins = 0, gap = 0
        for k in range(BINS):
            bins += filled >> k & 1
            gap = <int>k if (filled | ~0u << BINS) >> k & (1 << GAP_BINS) - 1 == 0 else gap
        # With only a few bins filled the feature may be discrete, and its gaps mean nothing.
        if gap and bins > 3:
            pivot = least + (gap + GAP_BINS / 2.0) / per_bin
        elif min(mean - least, least + width - mean) > width / CROWDED:
            return 0
        cdef int left = self.partition(start, count, Cut(widest, pivot))
        return start + left if 0 < left < count else 0

    cdef int split(self, int start, int count, int worker) noexcept nogil:
        """Reorders the range, and returns the size of its left part."""
        cdef int left
        if self.marks:
            left = self.partition(start, count, Cut(MARKED, 0))
        else:
            left = self.partition(start, count, self.choose_cut(start, count, False, worker))
        if min(left, count - left) <= count // LOPSIDED:
            left = self.partition(start, count, self.choose_cut(start, count, True, worker))
        return left if min(left, count - left) > count // LOPSIDED else count // 2

    cdef Cut choose_cut(self, int start, int count, bint by_median, int worker) noexcept nogil:
        cdef const double* sample[SAMPLE]
        cdef Py_ssize_t s, k, widest = 0
        cdef Py_ssize_t size = min(SAMPLE, max(count // 4, 2))
        cdef double offset, total, squares, spread, widest_spread = -1, pivot = 0
        for s in range(size):
            sample[s] = self.tree.row(
                start + (2 * s + 1) * count // (2 * size),
                self.tree.room(worker) + s * self.tree.source.room,
            )
        for k in range(self.tree.features):
            total = squares = 0
            for s in range(1, size):
                offset = sample[s][k] - sample[0][k]
                total += offset
                squares += offset * offset
            spread = squares * size - total * total
            if spread > widest_spread:
                widest, widest_spread, pivot = k, spread, sample[0][k] + total / size
        cdef double values[SAMPLE]
        if by_median:
            sort_sample(sample, size, widest, values)
            s = size // 2
            while s < size - 1 and values[s] == values[0]:
                s += 1
            pivot = values[s]
        elif count >= 4 * SAMPLE:  # the sample is full, so its gaps mean something
            sort_sample(sample, size, widest, values)
            pivot = gap_or(pivot, values, size, sqrt(widest_spread) / size)
        return Cut(widest, pivot)

    cdef void mark(self, int start, int stop, Cut cut, unsigned char* below) noexcept nogil:
        cdef Source source = self.tree.source  # a copy cannot alias `below`
        cdef const int* order = self.tree.order + start
        cdef Py_ssize_t i
        for i in range(stop - start):
            below[i] = read_value(&source, order[i], cut.feature) < cut.pivot

    cdef int partition(self, int start, int count, Cut cut) noexcept nogil:
        """Stable, so that rows are read in memory order, and without a branch to mispredict."""
        cdef int* order = self.tree.order + start
        cdef int* spare = self.spare + start
        cdef unsigned char room[RUN]
        cdef unsigned char* below = room
        cdef int i, size, first = 0, left = 0
        cdef int row
        while first < count:
            size = min(count - first, RUN)
            if cut.feature == MARKED:
                below = self.marks + start + first
            else:
                self.mark(start + first, start + first + size, cut, below)
            for i in range(size):
                row = order[first + i]
                order[left] = spare[first + i - left] = row
                left += below[i]
            first += size
        memcpy(order + left, spare, (count - left) * sizeof(int))
        return left


@cython.final
cdef class Marking(Job):
    """Reads the rows for the splits of a few ranges, in pieces. Each chooses its range's cut."""

    cdef Splitting splitting
    cdef Py_ssize_t pieces  # of each range

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Range whole = self.splitting.ranges[task // self.pieces]
        cdef Py_ssize_t piece = task % self.pieces, count = whole.stop - whole.start
        cdef int start = <int>(whole.start + piece * count // self.pieces)
        self.splitting.mark(
            start, <int>(whole.start + (piece + 1) * count // self.pieces),
            self.splitting.choose_cut(whole.start, <int>count, False, worker),
            self.splitting.marks + start,
        )
        return 0


cdef void sort_sample(
    const double** sample, Py_ssize_t size, Py_ssize_t feature, double* out
) noexcept nogil:
    cdef Py_ssize_t s, t
    cdef double value, lesser
    for s in range(size):
        value = sample[s][feature]
        for t in range(s):
            lesser = min(out[t], value)
            value = max(out[t], value)
            out[t] = lesser
        out[s] = value


cdef double gap_or(
    double mean, const double* values, Py_ssize_t size, double deviation
) noexcept nogil:
    """The middle of a gap that is too wide for chance, if the sample has one."""
    cdef Py_ssize_t s
    cdef double score, best = CLEAR_GAP * deviation * size * size / 4, pivot = mean
    for s in range(1, size):
        score = (values[s] - values[s - 1]) * s * (size - s)
        if score > best:
            best, pivot = score, (values[s] + values[s - 1]) / 2
    return pivot


cdef int split_all(Splitting job, Arena arena, int border) except -1:
    """Splits the top one depth at a time, until there are enough subtrees to share out."""
    cdef Py_ssize_t i, filled, tasks = 1, enough = SUBTREES_PER_WORKER * (job.team.size - 1)
    cdef Range* halves = <Range*>arena.take(2 * enough + 4, sizeof(Range))
    job.ranges = <Range*>arena.take(2 * enough + 4, sizeof(Range))
    job.ranges[0] = Range(0, <int>job.tree.count, job.splits)
    if border:
        job.record(job.ranges[0], border, job.ranges)
        tasks = 2
    job.halves = halves
    cdef Marking marking = Marking()
    marking.splitting = job
    if job.team.size > 1 and not job.in_order:
        job.marks = <unsigned char*>arena.take(job.tree.count, 1)
    while 0 < tasks < enough:
        if job.marks and tasks < job.team.size:
            marking.pieces = (job.team.size + tasks - 1) // tasks
            job.team.map(marking, tasks * marking.pieces)
        else:
            job.marks = NULL
        job.team.map(job, tasks)
        filled, tasks = 2 * tasks, 0
        for i in range(filled):
            if halves[i].split:
                job.ranges[tasks] = halves[i]
                tasks += 1
    job.halves, job.marks = NULL, NULL
    return job.team.map(job, tasks)


cdef Py_ssize_t lay_out(KdTree tree, const int* splits) noexcept:
    """Counts the nodes, and writes them in preorder if there is room for them."""
    cdef Range pending[DEPTH]
    cdef int* parents_right[DEPTH]
    cdef Range current
    cdef int split, depth = 1, node = 0
    pending[0], parents_right[0] = Range(0, <int>tree.count, <int*>splits), NULL
    tree.leaf_count = 0
    while depth:
        depth -= 1
        current, split = pending[depth], pending[depth].split[0]
        if tree.nodes:
            tree.nodes[node] = Node(current.start, current.stop, 0)
            if parents_right[depth]:
                parents_right[depth][0] = node
            if not split:
                tree.leaves[tree.leaf_count] = node
        if split:
            pending[depth] = Range(split, current.stop, <int*>splits + 2 * split + 1)
            pending[depth + 1] = Range(current.start, split, <int*>splits + 2 * split)
            parents_right[depth] = &tree.nodes[node].right if tree.nodes else NULL
            parents_right[depth + 1] = NULL
            depth += 2
        tree.leaf_count += not split
        node += 1
    return node


cdef inline void widen(
    double* box, const double* low, const double* high, Py_ssize_t features
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(features):
        box[k] = min(box[k], low[k])
    for k in range(features):
        box[features + k] = max(box[features + k], high[k])


@cython.final
cdef class Boxing(Job):
    cdef KdTree tree
    cdef Py_ssize_t group

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t leaf, i, features = self.tree.features
        cdef const double* row
        cdef double* box
        cdef Node node
        for leaf in range(task * self.group, min((task + 1) * self.group, self.tree.leaf_count)):
            node = self.tree.nodes[self.tree.leaves[leaf]]
            box = <double*>self.tree.box(self.tree.leaves[leaf])
            fetch_rows(&self.tree.source, self.tree.order + node.start, node.stop - node.start)
            row = self.tree.row(node.start, self.tree.room(worker))
            memcpy(box, row, features * sizeof(double))
            memcpy(box + features, row, features * sizeof(double))
            for i in range(node.start + 1, node.stop):
                row = self.tree.row(i, self.tree.room(worker))
                widen(box, row, row, features)
        return 0


cdef int fit_boxes(KdTree tree, Team team) except -1:
    cdef Py_ssize_t node, features = tree.features
    cdef const double* right
    cdef Boxing job = Boxing()
    tree.boxes = <double*>tree.arena.take(2 * tree.node_count * features, sizeof(double))
    job.tree, job.group = tree, 1 + BOX_FEATURES_PER_TASK // features
    team.map(job, (tree.leaf_count + job.group - 1) // job.group)
    for node in range(tree.node_count - 1, -1, -1):
        if tree.nodes[node].right:
            right = tree.box(tree.nodes[node].right)
            memcpy(<double*>tree.box(node), tree.box(node + 1), 2 * features * sizeof(double))
            widen(<double*>tree.box(node), right, right + features, features)
    return 0


cdef KdTree build_tree(
    Source source, const int* chosen, Py_ssize_t count, int leaf_size, int border, Team team,
    bint in_order=False, const unsigned char* camps=NULL,
):
    cdef KdTree tree = KdTree()
    cdef Arena scratch = Arena()
    cdef Splitting job = Splitting()
    cdef int i
    tree.arena, tree.source, tree.features, tree.count = Arena(), source, source.features, count
    tree.rooms = <double*>tree.arena.take(team.size * SAMPLE * source.room, sizeof(double))
    tree.order = <int*>tree.arena.take(count, sizeof(int))
    for i in range(count):
        tree.order[i] = chosen[i] if chosen else i
    job.tree, job.team, job.leaf_size, job.in_order = tree, team, leaf_size, in_order
    job.camps = camps
    job.spare = <int*>scratch.take(count, sizeof(int))
    job.splits = <int*>scratch.take(2 * count, sizeof(int))
    split_all(job, scratch, border)

    tree.node_count = lay_out(tree, job.splits)
    tree.leaves = <int*>tree.arena.take(tree.leaf_count, sizeof(int))
    tree.nodes = <Node*>tree.arena.take(tree.node_count, sizeof(Node))
    lay_out(tree, job.splits)
    fit_boxes(tree, team)
    return tree
