from libc.stdint cimport int64_t


cdef extern from "atomic.h" nogil:
    int64_t atomic_read(const int64_t* word)
    int64_t atomic_add(int64_t* word, int64_t amount)  # returns the value before
    bint atomic_replace(int64_t* word, int64_t old, int64_t value)


cdef class Job:
    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil


cdef class Team:
    cdef readonly int size
    cdef double done  # the share of the call that is finished; a serial loop may set it
    cdef object call, failure
    cdef double goal, next_poll
    cdef int64_t tasks, next_task, stopped

    cdef int map(self, Job job, Py_ssize_t tasks, double goal=*) except -1
    cdef int work_together(self, Job job, int workers) except -1
    cdef void fail(self, error) noexcept
    cdef int check(self, int worker) except -1 nogil
    cdef int work(self, Job job, int worker) except -1 nogil
    cdef int poll(self) except -1


cdef inline Py_ssize_t scattering_stride(Py_ssize_t count) noexcept:
    """A step near the golden section of `count` that visits every remainder."""
    cdef Py_ssize_t a = 0, b, stride = <Py_ssize_t>(0.618 * count)
    while a != 1:
        stride += 1
        a, b = stride, count
        while b:
            a, b = b, a % b
    return stride
