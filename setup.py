"""Builds each src/<area>/<name>.pyx as the extension module fuzzyext._core.<name>."""

import os
import shutil
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CORE = "fuzzyext._core"
RUNTIME = f"{CORE}._cython"  # Cython's memoryview code, compiled once for all modules
CHECKED = os.environ.get("FUZZYEXT_CHECKED") == "1"
PLATFORM = sysconfig.get_platform()
X86 = PLATFORM.endswith(("x86_64", "amd64"))

if PLATFORM.startswith("win"):
    FLAGS = ["/O2", "/fp:precise"]
    X86_FLAGS = {"kernels_avx2": ["/arch:AVX2"], "kernels_avx512": ["/arch:AVX512"]}
else:
    # A fused multiply-add rounds once, which would make results depend on the CPU.
    FLAGS = ["-O3", "-ffp-contract=off", "-fno-fast-math", "-fno-math-errno"]
    FLAGS += ["-g"] if CHECKED else ["-g0"]
    X86_FLAGS = {
        "kernels_avx2": ["-mavx2"],
        "kernels_avx512": [f"-mavx512{part}" for part in ("f", "dq", "bw", "vl", "vnni")],
    }


def extension(name: str, sources: list[str]) -> Extension:
    return Extension(
        name,
        sources,
        extra_compile_args=FLAGS + X86_FLAGS.get(name.rpartition(".")[2], []),
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        py_limited_api=True,
    )


class BuildCore(build_ext):
    """Cython finds a .pxd by its module's name, so it compiles a copy of src/ laid out by name."""

    def run(self) -> None:
        root = Path(self.build_temp, "cython")
        package = root.joinpath(*CORE.split("."))
        package.mkdir(parents=True, exist_ok=True)
        for source in Path("src").glob("*/*"):
            shutil.copy2(source, package)
        for module in self.extensions:
            module.sources = [str(package / Path(module.sources[0]).name)]
        translated = cythonize(
            self.extensions,
            include_path=[str(root)],
            quiet=True,
            shared_utility_qualified_name=RUNTIME,
            compiler_directives={
                "language_level": 3,
                "boundscheck": CHECKED,
                "initializedcheck": CHECKED,
                "wraparound": False,
                "cdivision": True,
                "auto_pickle": False,
            },
        )
        by_name = {module.name: module for module in translated}
        for module in self.extensions:
            module.sources = by_name[module.name].sources
            module.depends = [str(header) for header in package.glob("*.h")]
            module.include_dirs = [str(package)]
        self.parallel = self.parallel or os.cpu_count()
        super().run()


modules = [
    extension(f"{CORE}.{source.stem}", [source.as_posix()])
    for source in sorted(Path("src").glob("*/*.pyx"))
    if X86 or source.stem not in X86_FLAGS
]
setup(
    ext_modules=[*modules, extension(RUNTIME, ["_cython.c"])],
    cmdclass={"build_ext": BuildCore},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
