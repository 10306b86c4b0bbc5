cdef extern from * nogil:
    """
    #ifdef _WIN32
    __declspec(dllimport) int __stdcall SwitchToThread(void);
    #define yield_core SwitchToThread
    #else
    #include <sched.h>
    #define yield_core sched_yield
    #endif
    """
    int yield_core()

cdef enum:
    EAGER_TURNS = 256  # a few microseconds, within which a thread that has a core answers


cdef inline void give_way(Py_ssize_t turns) noexcept nogil:
    """For each turn of a loop that waits for another thread, which may need this one's core."""
    if turns > EAGER_TURNS:
        yield_core()
