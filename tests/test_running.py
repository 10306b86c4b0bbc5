"""How calls live in a process: Ctrl-C, progress, threads, fork, containers and memory caps."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from entry_points import CALLS, input_for, outcome
from numpy.testing import assert_array_equal
from scipy import sparse

import fuzzyext as fx
from _fuzzyext.runtime.threads import census
from fuzzyext._runtime import machine

posix = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and interval timers")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and RLIMIT_AS")


def random(*shape):
    return np.random.default_rng(0).random(shape)


def distances(n):
    return fx.pairwise_distances(random(n, 3))


def relation(n):
    return fx.normalized_similarity(distances(n))


def arcs(n):
    return sparse.diags_array(list(random(5, n)), offsets=[-99, -7, 1, 2, 50], shape=(n, n))


# Each gives a call that is large enough to start threads.
THREADED = {
    "plane": lambda: partial(fx.cluster, random(30_000, 2)),
    "wide": lambda: partial(fx.cluster, random(2000, 60), metric="cosine"),
    "cityblock": lambda: partial(fx.cluster, random(2000, 30), metric="cityblock"),
    "function": lambda: partial(fx.cluster, random(150, 2), metric=np.dot),
    "precomputed": lambda: partial(fx.cluster, distances(1500), metric="precomputed"),
    "relation": lambda: partial(fx.cluster_relation, relation(1500)),
    "sparse": lambda: partial(fx.cluster_relation, arcs(20_000)),
    "groups": lambda: partial(fx.group_within, random(30_000, 2), 0.006),
    "sketches": lambda: partial(fx.group_within, random(9000, 20), 0.7),
    "pairwise": lambda: partial(fx.pairwise_distances, random(700, 600)),
    "similarity": lambda: partial(fx.similarity, random(700, 60), "exponential"),
    "normalized": lambda: partial(fx.normalized_similarity, distances(1500)),
    "closure": lambda: partial(fx.transitive_closure, relation(900)),
    "product": lambda: partial(fx.transitive_closure, relation(500), tnorm="product"),
    "compose": lambda: partial(fx.compose, random(500, 900), random(900, 500)),
    "ward": lambda: partial(fx.linkage, random(10_000, 2), "ward"),
    "average": lambda: partial(fx.linkage, random(1500, 20), "average"),
    "estimator": lambda: partial(CALLS["estimator"], random(30_000, 2)),
}


@pytest.fixture(scope="module", params=THREADED)
def case(request):
    call = THREADED[request.param]()
    return partial(call, n_jobs=3), outcome(call(n_jobs=1))


@posix
@pytest.mark.parametrize("delay", [0.0005, 0.004])
def test_ctrl_c_leaves_no_thread_and_no_harm(case, delay):
    call, expected = case
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, delay)
            for _ in range(1000):
                call()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert census["ended"] == census["started"]
    assert_array_equal(outcome(call()), expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda: partial(fx.cluster, random(100_000, 40), metric="minkowski", p=2.5),
        lambda: partial(fx.group_within, random(100_000, 40), 1, metric="minkowski", p=2.5),
        lambda: partial(fx.pairwise_distances, random(3000, 2000), metric="minkowski", p=2.5),
        lambda: partial(fx.cluster, random(500, 20_000), metric="minkowski", p=1.5),
        lambda: partial(fx.linkage, random(100_000, 40), "centroid"),
    ],
)
def test_a_call_of_minutes_stops_midway(call):
    reports = []

    def interrupt(done):
        reports.append(done)
        if len(reports) == 8:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        call()(n_jobs=3, progress=interrupt)
    assert reports[-1] < 0.5


def test_concurrent_callers(case):
    call, expected = case
    with ThreadPoolExecutor(3) as pool:
        for result in [pool.submit(call) for _ in range(3)]:
            assert_array_equal(outcome(result.result()), expected)


@posix
@pytest.mark.filterwarnings("ignore:.*fork")  # about the threads of other libraries
def test_fork_after_a_call(case):
    call, expected = case
    call()
    if not (child := os.fork()):
        try:
            signal.alarm(60)
            os._exit(0 if np.array_equal(outcome(call()), expected) else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_one_thread_when_a_scheduler_asks_for_one(monkeypatch, case):
    call, expected = case
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    started = census["started"]
    assert_array_equal(outcome(call(n_jobs=None)), expected)
    assert census["started"] == started


def test_threads_when_they_are_asked_for():
    started = census["started"]
    THREADED["plane"]()(n_jobs=2)
    assert census["started"] > started


def test_a_call_keeps_its_thread_count(monkeypatch):
    """`fit_tree` sizes its scratch space by the count long before it starts threads."""
    D = distances(45)
    expected = outcome(fx.fit_tree(D, n_jobs=1))
    counts = iter([1])
    monkeypatch.setattr("fuzzyext._runtime.call.usable_cores", lambda: next(counts, 8))
    started = census["started"]
    assert_array_equal(outcome(fx.fit_tree(D)), expected)
    assert census["started"] == started


V1 = "5:memory:/roomy\n4:cpu,cpuacct:/pod/job\n0::/other"


def quota(group, microseconds):
    return {f"{group}/cpu.cfs_quota_us": str(microseconds), f"{group}/cpu.cfs_period_us": "100000"}


@pytest.fixture
def control_groups(monkeypatch, tmp_path):
    def mount(files):
        for name, text in ({"membership": "0::/pod/job"} | files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    return mount


def test_the_memory_limit_is_that_of_the_memory_controllers_group(control_groups):
    limits = {"memory/roomy": 2**29, "memory/pod": 2**25}
    files = {f"{group}/memory.limit_in_bytes": str(limit) for group, limit in limits.items()}
    control_groups(files | {"membership": V1})
    assert machine._memory_limit.__wrapped__() == 2**29


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "100000 100000"}, 1),
        ({"cpu.max": "max 100000", "pod/cpu.max": "250000 100000"}, 3),
        (quota("cpu", 50_000), 1),
        (quota("cpu", -1), 64),
        (quota("cpu/pod", 400_000) | quota("cpu/roomy", 100_000) | {"membership": V1}, 4),
    ],
)
def test_a_containers_quota_on_a_large_host(monkeypatch, control_groups, files, cores):
    control_groups(files)
    monkeypatch.setattr(machine, "_cpu_quotas", machine._cpu_quotas.__wrapped__)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert machine.usable_cores() == cores


@pytest.mark.parametrize("name", CALLS)
def test_progress_rises_from_0_to_1(backend, capsys, name):
    reports = []
    CALLS[name](input_for(name), progress=reports.append)
    assert (reports[0], reports[-1], reports) == (0, 1, sorted(reports))
    assert capsys.readouterr() == ("", "")
    CALLS[name](input_for(name), progress=True)
    printed = capsys.readouterr()
    assert (printed.out, printed.err[-5:]) == ("", "100%\n")


def test_progress_comes_on_the_callers_thread(case):
    call, _ = case
    threads = set()
    call(progress=lambda _: threads.add(threading.current_thread()))
    assert threads == {threading.current_thread()}


UNDER_A_CAP = """
import resource
import numpy as np
import fuzzyext as fx

X = np.random.default_rng(0).random((20_000, 2))
h, Z = fx.cluster(X), fx.linkage(X)
R = np.eye(8000)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28, resource.getrlimit(resource.RLIMIT_AS)[1]))
for call in [
    lambda: fx.pairwise_distances(X),
    lambda: fx.similarity(X, "cosine"),
    lambda: fx.similarity(X, "linear"),
    lambda: fx.compose(X, X.T),
    lambda: fx.linkage(X, "average"),
    lambda: fx.cophenet(Z),
    lambda: h.to_relation(),
    lambda: np.asarray(h.labels),
    lambda: fx.transitive_closure(R),
    lambda: fx.cluster(np.broadcast_to(1, (10**8, 2))),
    lambda: (np.fill_diagonal(R, 0), fx.normalized_similarity(R)),
]:
    try:
        call()
    except MemoryError as error:
        print(error)
assert fx.cluster(X, n_jobs=2).levels.tolist() == h.levels.tolist()
"""


@linux
@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="a sanitizer maps terabytes")
def test_refusals_under_a_memory_cap_give_the_bytes_and_a_way_out():
    root = Path(fx.__file__).parent.parent
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP], capture_output=True, cwd=root)
    assert done.returncode == 0, done.stderr.decode()
    lines = done.stdout.decode().splitlines()
    assert len(lines) == UNDER_A_CAP.count("lambda")
    for line in lines:
        assert ",000 bytes" in line and "may use; " in line


# Somewhere in this sweep there is room for a thread's stack, and for nothing more.
UNDER_EACH_CAP = """
import os, resource, threading
import numpy as np
import fuzzyext as fx

X, out = np.random.default_rng(0).random((600, 60)), np.empty((600, 600))
expected = fx.pairwise_distances(X, n_jobs=1).sum()
threading.stack_size(1 << 18)
for room in range(0, 1 << 20, 1 << 13):
    if not os.fork():
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + room, used + room))
        try:
            os._exit(int(fx.pairwise_distances(X, out=out, n_jobs=4).sum() != expected))
        except MemoryError:
            os._exit(0)
    assert os.wait()[1] == 0, room
"""


@linux
@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="a sanitizer maps terabytes")
def test_threads_that_start_as_memory_runs_out():
    root = Path(fx.__file__).parent.parent
    done = subprocess.run([sys.executable, "-c", UNDER_EACH_CAP], capture_output=True, cwd=root)
    assert done.returncode == 0, done.stderr.decode()


GREEN_THREADS = """
import _thread
_thread.start_new_thread = lambda *_: 1  # as under gevent, it would run only if the caller yielded
import numpy as np
import fuzzyext as fx
fx.cluster(np.random.default_rng(0).random((30_000, 2)), n_jobs=2)
"""


def test_threads_are_real_where_a_library_has_patched_pythons():
    root = Path(fx.__file__).parent.parent
    subprocess.run([sys.executable, "-c", GREEN_THREADS], cwd=root, timeout=120, check=True)


def test_too_many_rows_are_refused_before_any_copy():
    for call in fx.cluster, fx.linkage, fx.pairwise_distances:
        with pytest.raises(ValueError, match="the limit is 500,000,000"):
            call(np.broadcast_to(1, (10**9, 2)))
    with pytest.raises(ValueError, match="the limit is 500,000,000"):
        fx.cluster_relation(sparse.coo_array((10**9, 10**9)))
