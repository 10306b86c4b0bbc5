"""What happens at import, each time in a new interpreter."""

import os
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

import _fuzzyext
import fuzzyext as fx
from _fuzzyext.simd import dispatch

PACKAGE = Path(fx.__file__).parent
CORE = Path(_fuzzyext.__file__).parent
SHOW = "import fuzzyext; fuzzyext.show_config()"
POINTS = [[0, 0], [0, 1], [4, 0], [4, 2], [9, 9]]
LEVELS = f"import fuzzyext as fx; print(fx.backend(), fx.cluster({POINTS}).levels.tolist())"

ONLY_NUMPY = """
import sys

class OnlyNumPy:
    def find_spec(name, path, target=None):
        allowed = {*sys.stdlib_module_names, "numpy", "fuzzyext", "_fuzzyext"}
        if name.partition(".")[0] not in allowed:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, OnlyNumPy)
"""
TOUR = f"""
import fuzzyext as fx

X = {POINTS}
h = fx.cluster(X, scale="zscore")
h.save("saved.npz")
assert repr(fx.Hierarchy.load("saved.npz")) == repr(h)
h.suggest(), h.suggest("f", X), h.classes(n_clusters=2), h.cut(n_clusters=2, min_size=2)
D = fx.pairwise_distances(X)
assert fx.is_transitive(fx.transitive_closure(fx.normalized_similarity(D)))
assert fx.is_equivalence(fx.cluster_relation(fx.similarity(X, "max-min")).to_relation())
Z = fx.linkage(X, "average")
fx.cophenet(Z), fx.to_newick(Z), fx.check_levels(Z), fx.fit_tree(D)
print(fx.backend(), fx.cut_tree(Z, n_clusters=3).ravel().tolist())
"""


def python(code, folder=PACKAGE.parent, *, cwd=None, **variables):
    """Runs `code` with the package in `folder`, and with none of the caller's settings."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("FUZZYEXT_", "OMP_", "PYTHONWARNINGS"))
    }
    return subprocess.run(
        [sys.executable, "-P", "-W", "always", "-c", code],
        env=inherited | {"PYTHONPATH": f"{folder}{os.pathsep}{CORE.parent}"} | variables,
        cwd=cwd,
        capture_output=True,
        text=True,
    )


def config(**variables):
    done = python(SHOW, **variables)
    assert done.stderr == ""
    return dict(line.split(": ") for line in done.stdout.splitlines())


def copy_package(folder, without):
    """Returns the path of the copy's compiled modules."""
    left_out = shutil.ignore_patterns(*(without + suffix for suffix in EXTENSION_SUFFIXES))
    shutil.copytree(PACKAGE, folder / "fuzzyext")
    return shutil.copytree(CORE, folder / "_fuzzyext", ignore=left_out)


def assert_falls_back(folder, cause):
    done = python(LEVELS, folder)
    assert done.stdout == f"python {fx.cluster(POINTS).levels.tolist()}\n"
    [warning] = [line for line in done.stderr.splitlines() if "Warning: " in line]
    assert "RuntimeWarning: fuzzyext cannot load its compiled extension" in warning
    assert cause in warning
    return warning


class TestMissingExtension:
    def test_one_warning_names_the_missing_module(self, tmp_path):
        copy_package(tmp_path, without="*")
        warning = assert_falls_back(tmp_path, "No module named '_fuzzyext.")
        assert "checkout" not in warning

    def test_one_damaged_module_is_named(self, tmp_path):
        core = copy_package(tmp_path, without="cophenetic")
        (core / "linkage" / f"cophenetic{EXTENSION_SUFFIXES[-1]}").write_text("not a library")
        assert_falls_back(tmp_path, "cophenetic")

    def test_an_unbuilt_checkout_is_named(self, tmp_path):
        copy_package(tmp_path, without="*")
        (tmp_path / "setup.py").touch()
        assert_falls_back(tmp_path, f"checkout {tmp_path} is not built")

    def test_it_is_an_error_when_compiled_is_required(self, tmp_path):
        copy_package(tmp_path, without="*")
        done = python(LEVELS, tmp_path, FUZZYEXT_BACKEND="compiled")
        error = done.stderr.splitlines()[-1]
        assert error.startswith("ImportError: fuzzyext cannot load its compiled extension")
        assert "No module named" in error and "FUZZYEXT_BACKEND=compiled" in error

    def test_it_is_silent_when_python_is_chosen(self, tmp_path):
        copy_package(tmp_path, without="*")
        done = python(TOUR, tmp_path, cwd=tmp_path, FUZZYEXT_BACKEND="python")
        assert (done.stdout, done.stderr) == ("python [0, 0, 1, 1, 2]\n", "")


class TestSettings:
    def test_the_default_is_the_widest_instruction_set(self):
        shown = config()
        assert 1 <= int(shown.pop("threads")) <= os.cpu_count()
        assert shown == {
            "fuzzyext": fx.__version__,
            "backend": "compiled",
            "instruction set": dispatch.available()[-1],
        }

    def test_the_fallback_can_be_chosen(self):
        shown = config(FUZZYEXT_BACKEND=" Python ")
        assert [shown["backend"], shown["instruction set"]] == ["python", "none"]
        assert shown["threads"] == "1"

    def test_openmp_s_thread_limit_holds(self):
        assert config(OMP_NUM_THREADS="1")["threads"] == "1"

    @pytest.mark.parametrize("cap", dispatch.available())
    def test_the_instruction_set_can_be_capped(self, cap):
        assert config(FUZZYEXT_SIMD=cap)["instruction set"] == cap

    def test_a_cap_that_the_cpu_lacks_gives_its_best(self):
        assert config(FUZZYEXT_SIMD="avx512")["instruction set"] == dispatch.available()[-1]

    @pytest.mark.parametrize(
        ("variable", "choice"), [("FUZZYEXT_BACKEND", "compiled"), ("FUZZYEXT_SIMD", "avx2")]
    )
    def test_a_typo_is_refused_with_the_choices(self, variable, choice):
        error = python(SHOW, **{variable: "fast"}).stderr.splitlines()[-1]
        assert error.startswith(f"ValueError: {variable} must be one of")
        assert choice in error and error.endswith("got 'fast'")


class TestDependencies:
    def test_import_loads_no_library_but_numpy(self):
        done = python(
            "import sys; before = set(sys.modules); import fuzzyext;"
            "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
        )
        loaded = set(done.stdout.split()) - sys.stdlib_module_names
        # Cython registers modules of its own, for the types that its extensions share.
        assert {name for name in loaded if "cython" not in name} == {
            "fuzzyext",
            "_fuzzyext",
            "numpy",
        }

    def test_numpy_alone_is_enough(self, tmp_path):
        done = python(ONLY_NUMPY + TOUR, cwd=tmp_path)
        assert (done.stdout, done.stderr) == ("compiled [0, 0, 1, 1, 2]\n", "")
