from libc.stdint cimport int32_t

from _fuzzyext.runtime.memory cimport Arena

# Over a set of pairs: the sum of their weights, and of their weighted distances.
ctypedef struct Sums:
    double weight, total

ctypedef struct Node:
    int32_t[2] child  # not set in a leaf
    Sums own  # over the pairs that meet here
    double height

# Nodes that share a height, under the number of the highest. Also an entry of a skew heap.
ctypedef struct Block:
    Sums sums
    double mean
    int32_t[2] below
    int32_t heap  # of the blocks in the node's subtree
    int32_t absorber


cdef inline Sums plus(Sums a, Sums b) noexcept nogil:
    return Sums(a.weight + b.weight, a.total + b.total)


cdef Block* new_blocks(Arena arena, Py_ssize_t n) except NULL
cdef void fit(Node* nodes, const int32_t* order, Py_ssize_t n, Block* blocks) noexcept nogil
