"""Builds each .pyx under src/ as the extension module that its path names."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import Cython
from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

SOURCES = Path("src")
CORE = SOURCES / "_fuzzyext"
SUPPORT = CORE / "_cython.c"  # Cython's own support code, compiled once for all modules
CHECKED = os.environ.get("FUZZYEXT_CHECKED") == "1"
PLATFORM = sysconfig.get_platform()
WINDOWS = PLATFORM.startswith("win")
WIDE = sys.maxsize > 2**32  # on Linux the platform names the kernel's processor, not Python's
X86 = WIDE and PLATFORM.endswith(("x86_64", "amd64", "universal2"))
ARM = WIDE and PLATFORM.endswith(("aarch64", "arm64"))
MOST_WINDOWS_PROCESSES = 61  # a larger ProcessPoolExecutor, which Cython uses, raises ValueError
DOT_PRODUCT = "kernels_dot"  # optional, since older compilers lack its instructions

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "show_performance_hints": not CHECKED,
}

if WINDOWS:
    FLAGS, LINK_FLAGS = ["/O2", "/fp:precise", "/FIunfused.h"], []
    X86_FLAGS = {"kernels_avx2": ["/arch:AVX2"], "kernels_avx512": ["/arch:AVX512"]}
    DOT_FLAGS = ["/arch:AVX2"] if X86 else []
else:
    # These follow the user's CFLAGS, so they win. The linker needs them too: with fast-math it
    # adds start-up code that flushes subnormal numbers to zero in the whole process.
    LINK_FLAGS = ["-O1", "-g"] if CHECKED else ["-O3", "-g0"]
    LINK_FLAGS += ["-fno-fast-math", "-fno-unsafe-math-optimizations"]
    # A fused multiply-add rounds once, which would make results depend on the CPU.
    FLAGS = [*LINK_FLAGS, "-ffp-contract=off", "-fno-math-errno"]
    X86_FLAGS = {
        "kernels_avx2": ["-mavx2", "-mfma"],
        "kernels_avx512": [f"-mavx512{part}" for part in ("f", "dq", "bw", "vl", "vnni")],
    }
    DOT_FLAGS = ["-mavx2", "-mavxvnni"] if X86 else ["-march=armv8.2-a+dotprod"]


def module_name(source: Path) -> str:
    return ".".join(source.relative_to(SOURCES).with_suffix("").parts)


def extension(source: Path) -> Extension:
    dot = source.stem == DOT_PRODUCT
    instructions = DOT_FLAGS if dot else X86_FLAGS.get(source.stem, [])
    if PLATFORM.endswith("universal2"):  # one command compiles for Intel and for Arm
        instructions = [word for flag in instructions for word in ("-Xarch_x86_64", flag)]
    return Extension(
        module_name(source),
        [source.as_posix()],
        extra_compile_args=FLAGS + instructions,
        extra_link_args=LINK_FLAGS,
        define_macros=[("Py_LIMITED_API", "0x030B0000"), *[("WITH_DOT_PRODUCT", "1")] * dot],
        py_limited_api=True,
        optional=dot,
    )


def extensions() -> list[Extension]:
    if not (X86 or ARM):  # no vector operations are written for it, so the fallback serves
        return []
    sources = [SUPPORT, *sorted(CORE.glob("*/*.pyx"))]
    return [extension(source) for source in sources if X86 or source.stem not in X86_FLAGS]


class BuildCore(build_ext):
    def run(self) -> None:
        self.parallel = self.parallel or os.cpu_count() or 1
        if WINDOWS:
            self.parallel = min(self.parallel, MOST_WINDOWS_PROCESSES)
        translated = cythonize(
            self.extensions,
            build_dir=str(self.translation_folder()),
            include_path=[str(SOURCES)],
            nthreads=self.parallel,
            quiet=True,
            shared_utility_qualified_name=module_name(SUPPORT),
            compiler_directives=DIRECTIVES,
        )
        by_name = {module.name: module for module in translated}
        headers = sorted(CORE.glob("*/*.h"))
        for module in self.extensions:
            module.sources = by_name[module.name].sources
            module.depends = [str(header) for header in headers]
            module.include_dirs = sorted({str(header.parent) for header in headers})
        super().run()

    def translation_folder(self) -> Path:
        """Where the C files go. It is emptied when a setting changes, which no time stamp shows."""
        settings = [os.environ.get(name) for name in ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS")]
        recipe = repr([Cython.__version__, DIRECTIVES, FLAGS, X86_FLAGS, settings])
        folder = Path(self.build_temp, "cython")
        stamp = folder / "recipe"
        if not stamp.exists() or stamp.read_text() != recipe:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            stamp.write_text(recipe)
        return folder


if __name__ == "__main__":  # Cython's worker processes may import this file
    setup(
        packages=find_packages(include=["fuzzyext*"]) + find_packages(SOURCES),
        package_dir={"fuzzyext": "fuzzyext", CORE.name: CORE.as_posix()},
        ext_modules=extensions(),
        cmdclass={"build_ext": BuildCore},
        options={"bdist_wheel": {"py_limited_api": "cp311"}},
    )
