"""Imports run one way, in the Python package and in the Cython core."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGE, CORE = ROOT / "fuzzyext", ROOT / "src/_fuzzyext"
pytestmark = pytest.mark.skipif(not (PACKAGE.exists() and CORE.exists()), reason="needs the source")

PUBLIC = "every other module"
LAYERS = [
    {"_version", "_runtime"},
    {"_model"},
    {"_compiled", "_fallback"},
    {"_backend"},
    {"_input"},
    {PUBLIC},
    {"__init__", "sklearn", "dask", "cli"},
    {"__main__"},
]
IMPORT = re.compile(
    r"^ *(?:from +([\w.]+) +c?import +(\([^)]*\)|.*)|c?import +([\w.]+)|include +\"(.+)\")", re.M
)


def imports(source):
    """The full name of everything that Python or Cython source imports, cimports or includes."""
    for module, names, plain, included in IMPORT.findall(source):
        if module:
            parts = re.sub(r"#.*", "", names).strip("() ").split(",")
            yield from (f"{module}.{part.split()[0]}" for part in parts if part.strip())
        elif plain or "/" in included:
            yield plain or included.replace("/", ".")


def uses(folder, top):
    """The file, its part of `folder`, and the part of package `top` that it imports."""
    for path in sorted(folder.rglob("*.p[yx]*")):
        if path.suffix in (".py", ".pyx", ".pxd", ".pxi", ".pyi"):
            part = path.relative_to(folder).parts[0].partition(".")[0]
            for name in imports(path.read_text("utf-8")):
                assert not name.startswith("."), f"{path} hides a layer in a relative import"
                package, used, *_ = *name.split("."), "__init__"
                if package == top:
                    is_module = any((ROOT / top).glob(f"{used}*")) or top != "fuzzyext"
                    yield str(path.relative_to(ROOT)), part, used if is_module else "__init__"


def height(part):
    return next((at for at, layer in enumerate(LAYERS) if part in layer), LAYERS.index({PUBLIC}))


def test_every_form_of_import_is_seen():
    source = (
        "from a.b cimport (\n    c,  # and d\n    e as f,\n)\ncimport g.h as i\n"
        "def late():\n    from j import k, l\n"
        'include "m/n.pxi"\n'
    )
    assert list(imports(source)) == ["a.b.c", "a.b.e", "g.h", "j.k", "j.l", "m.n.pxi"]


def test_the_package_imports_downwards():
    found = list(uses(PACKAGE, "fuzzyext"))
    assert [use for use in found if height(use[2]) > height(use[1])] == []
    graph = defaultdict(set)
    for _, part, used in found:
        graph[part] |= {used} - {part}
    assert "_input" in graph["clustering"]
    TopologicalSorter(graph).prepare()  # raises if two parts of one layer need each other
    assert "_compiled" not in graph["_fallback"]


def test_the_core_imports_downwards():
    order = re.findall(r"\w+", (CORE / "__init__.py").read_text().partition("before it:")[2])
    assert set(order) == {path.parent.name for path in CORE.glob("*/__init__.py")}
    found = list(uses(CORE, "_fuzzyext"))
    assert found
    assert [use for use in found if order.index(use[2]) > order.index(use[1])] == []


def test_few_parts_join_the_package_and_the_core():
    assert {part for _, part, _ in uses(PACKAGE, "_fuzzyext")} <= {"_compiled", "dask"}
    assert {used for *_, used in uses(CORE, "fuzzyext")} <= {"_runtime", "_model"}
