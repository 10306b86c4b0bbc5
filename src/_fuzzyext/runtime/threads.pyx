"""The one place that runs threads. They end with each job, so a fork finds none.

`threading` is not used: Ctrl-C can break into its `start` or `join`, and leave a thread at work on
memory that the caller then frees. Nor are the system's bare threads: such a thread makes its own
Python state, and crashes if there is no memory for it. `_thread` makes that state beforehand.
"""

from importlib.machinery import BuiltinImporter
from importlib.util import module_from_spec

from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock,
    PyThread_release_lock, PyThread_type_lock,
)
from libc.time cimport CLOCKS_PER_SEC, clock


cdef extern from "pythread.h" nogil:
    bint PyThread_acquire_lock_timed(PyThread_type_lock, long long microseconds, bint on_signal)


cdef extern from "<time.h>" nogil:
    cdef struct timespec:
        long tv_sec, tv_nsec
    int TIME_UTC
    int timespec_get(timespec* now, int base)


cdef double POLL_SECONDS = 0.05  # a tenth of the time within which Ctrl-C must be heeded
cdef double NANOSECONDS_PER_THREAD = 3e5  # below this, starting a thread costs more than it saves

census = {"started": 0, "ended": 0}  # of threads, for the tests
cdef list timings = None  # see `time_tasks`

# A copy of our own: gevent and eventlet make the shared module's threads take turns on one core.
cdef object system_threads = module_from_spec(BuiltinImporter.find_spec("_thread"))
BuiltinImporter.exec_module(system_threads)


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


cdef class Helper:
    """A worker on a thread of its own."""

    cdef Team team
    cdef Job job
    cdef int worker
    cdef bint running
    cdef PyThread_type_lock busy  # held until its work is over

    def __cinit__(self, Team team, Job job, int worker):
        self.team, self.job, self.worker, self.busy = team, job, worker, PyThread_allocate_lock()
        if not self.busy:
            raise MemoryError("cannot allocate a lock")

    def __dealloc__(self):
        if self.busy:
            PyThread_free_lock(self.busy)

    cdef int start(self) except -1:
        """If the system has no thread to give, the other workers take its tasks."""
        PyThread_acquire_lock(self.busy, WAIT_LOCK)
        try:
            system_threads.start_new_thread(_help_out, (self,))
        except (RuntimeError, MemoryError):
            return 0
        self.running = True
        census["started"] += 1
        return 0

    cdef bint ends_within(self, double seconds) noexcept nogil:
        if self.running:
            self.running = not PyThread_acquire_lock_timed(self.busy, <int>(1e6 * seconds), False)
        return not self.running


def _help_out(Helper helper):
    try:
        with nogil:
            helper.team.work(helper.job, helper.worker)
    except BaseException as error:
        helper.team.fail(error)
    finally:
        PyThread_release_lock(helper.busy)  # the caller goes on once this thread gives up the GIL
        census["ended"] += 1


def time_tasks(log):
    """For benchmarks. Until `log` is None again, the caller takes every worker's tasks itself.

    Each job adds to the list its processor seconds: those of all tasks, and those of the longest.
    """
    global timings
    timings = log


cdef int rehearse(Team team, Job job) except -1:
    cdef Py_ssize_t task
    cdef double total = 0, longest = 0, taken
    for task in range(team.tasks):
        taken = -<double>clock()
        with nogil:
            job.run(task, task % team.size)
        taken = (taken + clock()) / CLOCKS_PER_SEC
        total, longest = total + taken, max(longest, taken)
    timings.append((total, longest))
    return 0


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
        if timings is not None:
            rehearse(self, job)
        elif self.size == 1 or tasks <= 1:
            with nogil:
                self.work(job, 0)
        else:
            self.work_together(job, <int>min(self.size, tasks))
        self.tasks, self.done = 0, self.goal
        return 0

    cdef int work_together(self, Job job, int workers) except -1:
        cdef list helpers = [Helper(self, job, worker) for worker in range(1, workers)]
        cdef Helper helper
        try:
            for helper in helpers:
                helper.start()
            with nogil:
                self.work(job, 0)
            for helper in helpers:
                with nogil:
                    while not helper.ends_within(POLL_SECONDS):
                        self.check(0)
        except BaseException as error:
            self.fail(error)
            for helper in helpers:
                with nogil:
                    while not helper.ends_within(POLL_SECONDS):
                        pass
        if self.failure is not None:
            try:
                raise self.failure
            finally:
                self.failure = None  # its traceback would keep the call's memory in a cycle
        return 0

    cdef void fail(self, error) noexcept:
        """Keeps the first failure, and stops the other workers."""
        if not atomic_add(&self.stopped, 1):
            self.failure = error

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
