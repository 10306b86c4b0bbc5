"""The graph of classes: summed from the objects' ties, or from a graph of smaller classes."""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from _fuzzyext.classes.graphs cimport Border, Class, records_of
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    TASKS = 1024  # at most; a task has a run of classes
    COPY_VOLUME = 16  # a copy is tied to the others about as an object is to its neighbours


cdef class Summing(Job):
    """Visits the members of each new class twice: to count its borders, and to add them up."""

    cdef const int[::1] labels
    cdef const int64_t[::1] old_starts
    cdef const int* heads
    cdef Py_ssize_t head_step  # in ints
    cdef int* members  # by class
    cdef int* ends  # of each class among the members
    cdef int* places  # for each worker and class: its place among the present borders, plus 1
    cdef int* met  # for each worker, the classes that have a place
    cdef Py_ssize_t count, run_length
    cdef int64_t[::1] starts
    cdef Class* classes  # NULL while counting
    cdef Border* borders

    cdef void add(self, int label, int* places) noexcept nogil:
        """Adds the members to their class, and their links to its borders."""

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef int* places = self.places + worker * self.count
        cdef int* met = self.met + worker * (self.count + 1)
        cdef int label, j, found
        for label in range(task * self.run_length, min((task + 1) * self.run_length, self.count)):
            found = self.place_borders(label, places, met)
            if self.classes:
                self.classes[label] = Class(0, 0, 0, 0, 0, 0, INFINITY)
                for j in range(1, found):
                    self.borders[self.starts[label] + j - 1] = Border(0, 0, 0, 0, met[j])
                self.add(label, places)
            else:
                self.starts[label + 1] = found - 1
            for j in range(found):
                places[met[j]] = 0
        return 0

    cdef inline int place_borders(self, int label, int* places, int* met) noexcept nogil:
        """Numbers the class itself 1, and its neighbours from 2 on."""
        cdef const int* labels = &self.labels[0]
        cdef const int* heads = self.heads
        cdef int m, member, other, found = 1
        cdef int64_t link, step = self.head_step
        places[label], met[0] = 1, label
        for m in range(self.ends[label], self.ends[label + 1]):
            member = self.members[m]
            for link in range(self.old_starts[member], self.old_starts[member + 1]):
                other = labels[heads[link * step]]
                met[found] = other  # kept only if it is new: a branch would be a guess
                found += not places[other]
                places[other] = 1
        for m in range(found):
            places[met[m]] = m + 1
        return found

    cdef tuple graph(self, labels, Py_ssize_t count, starts, class_type, border_type, call):
        self.labels, self.old_starts, self.count = labels, starts, count
        cdef Py_ssize_t i, n = self.labels.shape[0]
        cdef Team team = Team(call, 3.0 * self.old_starts[n])
        cdef Arena arena = Arena()
        self.members = <int*>arena.take(n, sizeof(int))
        self.ends = <int*>arena.zeros(count + 2, sizeof(int))
        for i in range(n):
            self.ends[self.labels[i] + 2] += 1
        for i in range(count):
            self.ends[i + 2] += self.ends[i + 1]
        for i in range(n):
            self.members[self.ends[self.labels[i] + 1]] = <int>i
            self.ends[self.labels[i] + 1] += 1
        places = np.zeros(team.size * count, np.int32)  # whose pages the workers are first to touch
        self.places = <int*>records_of(places)
        self.met = <int*>arena.take(team.size * (count + 1), sizeof(int))
        self.run_length = (count + TASKS - 1) // TASKS
        cdef Py_ssize_t tasks = (count + self.run_length - 1) // self.run_length
        starts = self.starts = np.zeros(count + 1, np.int64)
        team.map(self, tasks)
        for i in range(count):
            self.starts[i + 1] += self.starts[i]
        classes, borders = np.empty(count, class_type), np.empty(self.starts[count], border_type)
        self.classes, self.borders = <Class*>records_of(classes), <Border*>records_of(borders)
        team.map(self, tasks)
        return classes, starts, borders


@cython.final
cdef class FromObjects(Summing):
    cdef const float[::1] strengths
    cdef const double[::1] copies, mass, sharp, broad, flatness
    cdef const int[::1] rows

    cdef void add(self, int label, int* places) noexcept nogil:
        cdef Class* total = self.classes + label
        cdef Border* borders = self.borders + self.starts[label]
        cdef Border* border
        cdef int m, i, other, place
        cdef int64_t link
        cdef double strength, copies, volume, sharp, broad
        for m in range(self.ends[label], self.ends[label + 1]):
            i = self.members[m]
            volume, sharp, broad = 0, self.sharp[i], self.broad[i]
            for link in range(self.old_starts[i], self.old_starts[i + 1]):
                other, strength = self.heads[link], self.strengths[link]
                place = places[self.labels[other]]
                volume += strength
                if place > 1:
                    border = borders + place - 2
                    border.ties += strength
                    border.sharp += strength * (sharp * self.sharp[other])
                    border.broad += strength * (broad * self.broad[other])
            copies = self.copies[i]
            absorb(total, Class(
                copies, self.mass[i], volume + COPY_VOLUME * (copies - 1), copies * (sharp * sharp),
                copies * (broad * broad), copies * self.flatness[i], self.rows[i],
            ))


@cython.final
cdef class FromClasses(Summing):
    cdef const Class* parts
    cdef const Border* part_borders

    cdef void add(self, int label, int* places) noexcept nogil:
        cdef Border* borders = self.borders + self.starts[label]
        cdef Border* border
        cdef const Border* part
        cdef int m, i, place
        cdef int64_t link
        for m in range(self.ends[label], self.ends[label + 1]):
            i = self.members[m]
            absorb(self.classes + label, self.parts[i])
            for link in range(self.old_starts[i], self.old_starts[i + 1]):
                part = self.part_borders + link
                place = places[self.labels[part.head]]
                if place > 1:
                    border = borders + place - 2
                    border.ties += part.ties
                    border.sharp += part.sharp
                    border.broad += part.broad
                    border.bridges = max(border.bridges, part.bridges)


cdef inline void absorb(Class* total, Class part) noexcept nogil:
    total.count += part.count
    total.mass += part.mass
    total.volume += part.volume
    total.sharp += part.sharp
    total.broad += part.broad
    total.flatness += part.flatness
    total.first = min(total.first, part.first)


def gather(ties, vertices, labels, Py_ssize_t count, class_type, border_type, call):
    """The fields of the `Graph` of these classes of objects."""
    cdef FromObjects job = FromObjects()
    job.heads, job.head_step = <const int*>records_of(ties.heads), 1
    job.strengths = ties.strengths
    job.copies, job.mass, job.sharp, job.broad, job.flatness, job.rows = vertices
    return job.graph(labels, count, ties.starts, class_type, border_type, call)


def contract(graph, labels, Py_ssize_t count, call):
    """The fields of the `Graph` of these unions of classes."""
    cdef FromClasses job = FromClasses()
    job.parts = <const Class*>records_of(graph.classes)
    job.part_borders = <const Border*>records_of(graph.borders)
    job.heads = &job.part_borders.head if job.part_borders else NULL
    job.head_step = sizeof(Border) // sizeof(int)
    return job.graph(labels, count, graph.starts, graph.classes.dtype, graph.borders.dtype, call)
