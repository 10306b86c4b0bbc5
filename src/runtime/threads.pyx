"""The one place that runs threads. They end with each job, so a fork finds none."""

from threading import Thread

from cpython.exc cimport PyErr_CheckSignals


cdef extern from "<time.h>" nogil:
    cdef struct timespec:
        long tv_sec, tv_nsec
    int TIME_UTC
    int timespec_get(timespec* now, int base)


cdef double POLL_SECONDS = 0.05
cdef double NANOSECONDS_PER_THREAD = 3e5  # below this, starting a thread costs more than it saves


class Stopped(Exception):
    """Unwinds a worker after another one has failed."""


cdef inline double seconds() noexcept nogil:
    cdef timespec now
    timespec_get(&now, TIME_UTC)
    return now.tv_sec + 1e-9 * now.tv_nsec


cdef class Job:
    """Independent numbered tasks. `worker` is below the team's size, and picks scratch space."""

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        raise NotImplementedError


cdef class Team:
    """The workers of one call, given a rough guess of its serial time. Worker 0 is the caller."""

    def __init__(self, call, double nanoseconds):
        self.call = call
        self.size = 1
        if nanoseconds >= 2 * NANOSECONDS_PER_THREAD:
            self.size = <int>min(<double>call.threads, nanoseconds / NANOSECONDS_PER_THREAD)
        self.next_poll = seconds() + POLL_SECONDS

    cdef int map(self, Job job, Py_ssize_t tasks, double goal=0) except -1:
        """Runs every task, while progress moves up to `goal`."""
        self.tasks, self.next_task, self.goal = tasks, 0, max(goal, self.done)
        if self.size == 1 or tasks <= 1:
            with nogil:
                self.work(job, 0)
        else:
            self._work_together(job, min(self.size, tasks))
        self.tasks, self.done = 0, self.goal
        return 0

    def _work_together(self, Job job, int workers):
        failures = []
        helpers = [
            Thread(target=self._help, args=(job, worker, failures), name="fuzzyext")
            for worker in range(1, workers)
        ]
        try:
            for helper in helpers:
                helper.start()
            with nogil:
                self.work(job, 0)
            for helper in helpers:
                helper.join()
        except BaseException as error:
            atomic_add(&self.stopped, 1)
            failures.append(error)
            for helper in helpers:
                if helper.ident is not None:
                    helper.join()
        for failure in failures:
            if not isinstance(failure, Stopped):
                raise failure

    def _help(self, Job job, int worker, list failures):
        try:
            with nogil:
                self.work(job, worker)
        except BaseException as error:
            failures.append(error)
            atomic_add(&self.stopped, 1)

    cdef int work(self, Job job, int worker) except -1 nogil:
        cdef int64_t task = atomic_add(&self.next_task, 1)
        while task < self.tasks:
            self.check(worker)
            job.run(task, worker)
            task = atomic_add(&self.next_task, 1)
        return 0

    cdef int check(self, int worker) except -1 nogil:
        """Raises on Ctrl-C or another worker's failure. Takes about 25 ns; long loops call it."""
        if atomic_read(&self.stopped):
            with gil:
                raise Stopped
        # The clock can be set back, so a wait that is too long also counts as over.
        if worker == 0 and not 0 < self.next_poll - seconds() <= 2 * POLL_SECONDS:
            with gil:
                self.poll()
        return 0

    cdef int poll(self) except -1:
        cdef double finished = max(atomic_read(&self.next_task) - self.size, 0)
        PyErr_CheckSignals()
        self.call.report(
            self.done + (self.goal - self.done) * finished / self.tasks if self.tasks else self.done
        )
        self.next_poll = seconds() + POLL_SECONDS
        return 0
