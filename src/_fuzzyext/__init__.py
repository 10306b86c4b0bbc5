"""The Cython core of fuzzyext. Buffers in, buffers out, nothing validated.

Its packages are layers, lowest first, and each imports only from those before it: runtime, simd,
rows, graph, pairs, index, groups, fuzzy, relation, linkage, classes, views.
"""
