"""The best heights for a shape: a weighted isotonic regression on the tree, in O(n log n).

From the leaves up, each node absorbs the highest block below it while that block's mean exceeds its
own. This is the pooling of adjacent violators, on a tree.
"""

import numpy as np

cdef enum:
    NONE = -1


cdef inline int32_t meld(Block* blocks, int32_t a, int32_t b) noexcept nogil:
    cdef int32_t top
    cdef int32_t* link = &top
    while a != NONE and b != NONE:
        if blocks[a].mean < blocks[b].mean:
            a, b = b, a
        link[0] = a
        link = &blocks[a].below[0]
        blocks[a].below[1], a = link[0], blocks[a].below[1]
    link[0] = b if a == NONE else a
    return top


cdef inline double higher_child(const Node* nodes, int32_t node) noexcept nogil:
    return max(nodes[nodes[node].child[0]].height, nodes[nodes[node].child[1]].height)


cdef Block* new_blocks(Arena arena, Py_ssize_t n) except NULL:
    cdef Block* blocks = <Block*>arena.take(2 * n, sizeof(Block))
    cdef Py_ssize_t leaf
    for leaf in range(n):
        blocks[leaf].heap = NONE
    return blocks


cdef void fit(Node* nodes, const int32_t* order, Py_ssize_t n, Block* blocks) noexcept nogil:
    """Sets the heights of the n - 1 nodes in `order`, which has children before parents.

    A node without weight gets the lowest height that it can have.
    """
    cdef Py_ssize_t i
    cdef int32_t node, heap
    cdef Block* block
    for i in range(n - 1):
        node = order[i]
        block = &blocks[node]
        heap = meld(blocks, blocks[nodes[node].child[0]].heap, blocks[nodes[node].child[1]].heap)
        block.sums, block.mean, block.absorber, block.heap = nodes[node].own, 0, NONE, heap
        if block.sums.weight > 0:
            block.mean = block.sums.total / block.sums.weight
            while heap != NONE and blocks[heap].mean > block.mean:
                block.sums = plus(block.sums, blocks[heap].sums)
                block.mean = block.sums.total / block.sums.weight
                blocks[heap].absorber = node
                heap = meld(blocks, blocks[heap].below[0], blocks[heap].below[1])
            block.below[0], block.below[1], block.heap = heap, NONE, node
    for i in reversed(range(n - 1)):
        node, block = order[i], &blocks[order[i]]
        nodes[node].height = block.mean if block.absorber == NONE else nodes[block.absorber].height
    for i in range(n - 1):
        if nodes[order[i]].own.weight == 0:
            nodes[order[i]].height = higher_child(nodes, order[i])


def isotonic_heights(const int32_t[:, ::1] children, const double[:, ::1] sums):
    cdef Arena arena = Arena()
    cdef Py_ssize_t row, n = children.shape[0] + 1
    cdef Node* nodes = <Node*>arena.zeros(2 * n, sizeof(Node))
    cdef Block* blocks = new_blocks(arena, n)
    cdef const int32_t[::1] order = np.arange(n, 2 * n, dtype=np.int32)
    result = np.empty(n - 1)
    cdef double[::1] heights = result
    with nogil:
        for row in range(n - 1):
            nodes[n + row].child[0], nodes[n + row].child[1] = children[row, 0], children[row, 1]
            nodes[n + row].own = Sums(sums[row, 0], sums[row, 1])
        fit(nodes, &order[0], n, blocks)
        for row in range(n - 1):
            heights[row] = nodes[n + row].height
    return result
