"""A kd-tree, built in parallel. Its shape depends on the rows alone: see planes.pyx."""

cimport cython
from libc.string cimport memcpy

from _fuzzyext.index.planes cimport NOWHERE, Cut, choose_cut, purifying_cut
from _fuzzyext.rows.source cimport fetch_rows
from _fuzzyext.runtime.threads cimport Job

cdef enum:
    LOPSIDED = 32  # no side of a split gets less than one part in so many, which bounds DEPTH
    SHORTEST = 8  # a leaf that fits one panel costs no less when it is split
    BOX_FEATURES_PER_TASK = 64  # over all of a task's leaves, so that it outweighs its handing out
    SUBTREES_PER_WORKER = 8  # their sizes vary, so each worker needs several to finish on time
    MARKED = -1  # in place of a cut's feature: the rows are marked already
    RUN = 256  # values that are read before any row moves, so that the reads overlap
    LONG_RANGE = 4096  # a shorter one is split too soon to be worth a check for Ctrl-C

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
        cdef Cut cut = purifying_cut(&self.tree.source, self.tree.order + start, count)
        cdef int left = 0 if cut.feature == NOWHERE else self.partition(start, count, cut)
        return start + left if 0 < left < count else 0

    cdef int split(self, int start, int count, int worker) noexcept nogil:
        """Reorders the range, and returns the size of its left part."""
        cdef int left
        if self.marks:
            left = self.partition(start, count, Cut(MARKED, 0))
        else:
            left = self.partition(start, count, self.cut_for(start, count, False, worker))
        if min(left, count - left) <= count // LOPSIDED:
            left = self.partition(start, count, self.cut_for(start, count, True, worker))
        return left if min(left, count - left) > count // LOPSIDED else count // 2

    cdef Cut cut_for(self, int start, int count, bint by_median, int worker) noexcept nogil:
        return choose_cut(
            &self.tree.source, self.tree.order + start, count, by_median, self.tree.room(worker)
        )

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
            self.splitting.cut_for(whole.start, <int>count, False, worker),
            self.splitting.marks + start,
        )
        return 0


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
