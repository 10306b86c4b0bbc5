"""Builds each src/<area>/<name>.pyx as the extension module fuzzyext._core.<name>."""

import os
import shutil
import sysconfig
from pathlib import Path

import Cython
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CORE = "fuzzyext._core"
RUNTIME = "_cython"  # Cython's own support code, compiled once for all modules
CHECKED = os.environ.get("FUZZYEXT_CHECKED") == "1"
PLATFORM = sysconfig.get_platform()
X86 = PLATFORM.endswith(("x86_64", "amd64", "universal2"))
ARM = PLATFORM.endswith(("aarch64", "arm64"))

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "show_performance_hints": not CHECKED,
}

if PLATFORM.startswith("win"):
    FLAGS, LINK_FLAGS = ["/O2", "/fp:precise"], []
    X86_FLAGS = {"kernels_avx2": ["/arch:AVX2"], "kernels_avx512": ["/arch:AVX512"]}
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


def extension(source: Path) -> Extension:
    instructions = X86_FLAGS.get(source.stem, [])
    if PLATFORM.endswith("universal2"):  # one command compiles for Intel and for Arm
        instructions = [word for flag in instructions for word in ("-Xarch_x86_64", flag)]
    return Extension(
        f"{CORE}.{source.stem}",
        [source.as_posix()],
        extra_compile_args=FLAGS + instructions,
        extra_link_args=LINK_FLAGS,
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        py_limited_api=True,
    )


def extensions() -> list[Extension]:
    if not (X86 or ARM):  # no vector operations are written for it, so the fallback serves
        return []
    sources = [Path(f"{RUNTIME}.c"), *sorted(Path("src").glob("*/*.pyx"))]
    return [extension(source) for source in sources if X86 or source.stem not in X86_FLAGS]


def stage(package: Path) -> None:
    """Mirrors src/ in one folder. A file gets a new time stamp only when its content changes."""
    settings = [os.environ.get(name) for name in ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS")]
    recipe = repr([Cython.__version__, DIRECTIVES, FLAGS, X86_FLAGS, settings])
    stamp = package.with_name("recipe")
    if not stamp.exists() or stamp.read_text() != recipe:
        shutil.rmtree(package, ignore_errors=True)
        package.mkdir(parents=True)
        stamp.write_text(recipe)
    sources = {source.name: source for source in Path("src").glob("*/*.*")}
    for copy in package.iterdir():
        if copy.suffix != ".c" and copy.name not in sources:
            copy.unlink()
    for name, source in sources.items():
        copy = package / name
        if not copy.exists() or copy.read_bytes() != source.read_bytes():
            shutil.copyfile(source, copy)


class BuildCore(build_ext):
    """Cython finds a .pxd by its module's name, so it compiles a copy of src/ laid out by name."""

    def run(self) -> None:
        self.parallel = self.parallel or os.cpu_count()
        root = Path(self.build_temp, "cython")
        package = root.joinpath(*CORE.split("."))
        stage(package)
        for module in self.extensions:
            module.sources = [str(package / Path(module.sources[0]).name)]
        translated = cythonize(
            self.extensions,
            include_path=[str(root)],
            nthreads=self.parallel,
            quiet=True,
            shared_utility_qualified_name=f"{CORE}.{RUNTIME}",
            compiler_directives=DIRECTIVES,
        )
        by_name = {module.name: module for module in translated}
        for module in self.extensions:
            module.sources = by_name[module.name].sources
            module.depends = [str(header) for header in package.glob("*.h")]
            module.include_dirs = [str(package)]
        super().run()


if __name__ == "__main__":  # Cython's worker processes may import this file
    setup(
        ext_modules=extensions(),
        cmdclass={"build_ext": BuildCore},
        options={"bdist_wheel": {"py_limited_api": "cp311"}},
    )
