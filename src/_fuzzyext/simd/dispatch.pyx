"""Chooses the instruction set. Another set's module is not even imported unless the CPU has it."""

from importlib import import_module


cdef extern from "cpu.h":
    bint cpu_has_neon()
    bint cpu_has_avx2()
    bint cpu_has_avx512()


cdef Kernels table
cdef str chosen


cdef const Kernels* kernels() noexcept nogil:
    return &table


def available():
    """The instruction sets of this CPU, the fastest last."""
    if cpu_has_neon():
        return ["neon"]
    extensions = {"baseline": True, "avx2": cpu_has_avx2(), "avx512": cpu_has_avx512()}
    return [name for name, present in extensions.items() if present]


def select(str name):
    """Switches to one of `available()`. No kernel may be running."""
    global chosen
    module = "baseline" if name == "neon" else name
    import_module(f"_fuzzyext.simd.kernels_{module}").fill(<size_t>&table)
    chosen = name


def selected():
    return chosen
