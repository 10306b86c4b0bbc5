"""Fixtures that run a test on each back end and instruction set."""

import signal
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from _fuzzyext.runtime.threads import census
from _fuzzyext.simd import dispatch
from fuzzyext import _backend, _compiled, _fallback
from fuzzyext._compiled import few

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell's background jobs inherit Ctrl-C as ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def _using(engine):
    before = _backend.active, dispatch.selected()
    _backend.active = _fallback if engine == "python" else _compiled
    if engine not in ("python", "compiled"):
        dispatch.select(engine)
    try:
        yield engine
    finally:
        _backend.active = before[0]
        dispatch.select(before[1])


@pytest.fixture
def using():
    """`with using("python"):` switches to a back end or an instruction set."""
    return _using


@pytest.fixture(params=["compiled", "python"])
def backend(request):
    with _using(request.param) as name:
        yield name


@pytest.fixture(params=dispatch.available())
def simd(request):
    with _using(request.param) as name:
        yield name


@pytest.fixture
def no_shortcut(monkeypatch):
    """Sends even a few objects through the general passes."""
    monkeypatch.setattr(few, "MOST_OBJECTS", 0)


@pytest.fixture(autouse=True)
def no_thread_outlives_its_call():
    yield
    assert census["ended"] == census["started"]


@pytest.fixture
def rng():
    return np.random.default_rng(2017)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


@pytest.fixture
def read(path):
    """The kind, names and values that the command reads from `content`, or from `path` as it is."""
    from fuzzyext.cli._arguments import parse
    from fuzzyext.cli._reading import read_table

    def read(content, *arguments):
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(parse([str(path), *arguments]))
        return table.kind, table.names.to_list(), table.values.tolist()

    return read
