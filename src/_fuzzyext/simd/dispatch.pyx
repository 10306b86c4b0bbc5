"""Chooses the instruction set. Another set's module is not even imported unless the CPU has it."""

from importlib import import_module
from importlib.util import find_spec


cdef extern from "cpu.h":
    bint cpu_has_neon()
    bint cpu_has_avx2()
    bint cpu_has_avx512()
    bint cpu_has_dot_product()


# The modules that fill the table for each instruction set, in order.
cdef dict MODULES = {
    "baseline": ["baseline"], "avx2": ["avx2"], "avxvnni": ["avx2", "dot"], "avx512": ["avx512"],
    "neon": ["baseline"], "neondot": ["baseline", "dot"],
}
cdef Kernels table
cdef str chosen


cdef const Kernels* kernels() noexcept nogil:
    return &table


def available():
    """The instruction sets of this CPU, the fastest last."""
    # A compiler that is too old for the dot product leaves its module out.
    dot = cpu_has_dot_product() and find_spec("_fuzzyext.simd.kernels_dot") is not None
    if cpu_has_neon():
        extensions = {"neon": True, "neondot": dot}
    else:
        extensions = {
            "baseline": True, "avx2": cpu_has_avx2(), "avxvnni": dot, "avx512": cpu_has_avx512()
        }
    return [name for name, present in extensions.items() if present]


def select(str name):
    """Switches to one of `available()`. No kernel may be running."""
    global chosen
    for module in MODULES[name]:
        import_module(f"_fuzzyext.simd.kernels_{module}").fill(<size_t>&table)
    chosen = name


def selected():
    return chosen
