"""Saved hierarchies: what goes in comes out, and any other file is a clear error."""

import os
import pickle
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fuzzyext as fx

VERSION_1 = Path(__file__).parent / "data" / "hierarchy_v1.npz"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved"


def rewritten(path, write=np.savez, **changes):
    with np.load(VERSION_1) as archive, path.open("wb") as file:
        write(file, **{**archive, **changes})
    return path


def test_version_1_still_loads(backend):
    h = fx.Hierarchy.load(VERSION_1)
    np.testing.assert_allclose(h.levels, [0.27113101, 0.27239312, 0.37982633, 1], atol=1e-8)
    assert h.classes(n_clusters=3) == [["a", "Gabès"], ["=1+1"], [7]]
    assert h.distances is None


@pytest.mark.parametrize("n", [1, 2, 60])
def test_round_trip(backend, rng, path, n):
    h = fx.cluster(rng.integers(0, 9, (n, 2)), decimals=None)
    h.save(path)
    loaded = fx.Hierarchy.load(str(path))
    np.testing.assert_array_equal(loaded.to_relation(), h.to_relation())
    assert loaded.classes(1) == h.classes(1)
    assert os.listdir(path.parent) == ["saved"]
    with path.open("rb") as file:
        assert fx.Hierarchy.load(file).classes(1) == h.classes(1)


@pytest.mark.parametrize(
    "index",
    [
        ["a\0", "北京", "\ud800"],
        [3, 2**62, -1],
        [0.1, 2.0, np.inf],
        ["a", np.int64(1), None],
        [("a", 1), ("a", 2), ("b", 1)],
        list(pd.date_range("2020-01-01", periods=3, tz="UTC")),
        [np.longdouble(1) / 3, np.longdouble(0.5), np.longdouble("inf")],
        list(np.array(["2020-01-01T00:00:00.000000001", "2020", "2021"], "datetime64[ns]")),
        [np.datetime64("2020-02-03"), np.datetime64("2020-02-03T04"), np.datetime64("12020")],
        [Decimal("0.1"), Fraction(1, 3), np.complex64(1j)],
        [(np.str_("a"), (date(2020, 1, 1), None)), time(1, 2), np.True_],
    ],
)
def test_names_keep_their_values(path, index):
    fx.cluster([[0], [1], [3]]).with_names(index).save(path)
    assert fx.Hierarchy.load(path).classes(0) == [index]


def test_other_names_become_text(path):
    names = [{"date": "soon"}, {}, [1, {"a": 1}], {1}, b"a", np.timedelta64(1, "D"), pd.NaT]
    names += [pd.Timestamp(np.datetime64("12020-01-01")), np.arange(2), np.void(b"a")]
    fx.cluster(np.zeros((len(names), 1))).with_names(names).save(path)
    assert fx.Hierarchy.load(path).names.tolist() == list(map(str, names))


@pytest.mark.parametrize("n", [1, 2, 40])
@pytest.mark.parametrize("stepwise", [False, True])
def test_distances_survive_files_and_pickles(backend, rng, path, n, stepwise):
    X = rng.integers(0, 9, (n, 2))
    h = fx.cluster(X, method="global", decimals=1)
    if stepwise:
        h = fx.Hierarchy.from_linkage(fx.linkage(X, "median"), decimals=1)
    h.save(path)
    for twin in fx.Hierarchy.load(path), pickle.loads(pickle.dumps(h)), h.with_names(range(n)):
        assert repr(twin) == repr(h)
        assert twin._exact.stepwise == stepwise
        np.testing.assert_array_equal(twin.to_linkage(distances=True), h.to_linkage(distances=True))


def test_a_pickle_without_distances_loads():
    """The state that version 0.1.0 wrote."""
    h = fx.Hierarchy.__new__(fx.Hierarchy)
    h.__setstate__((np.int32([0, 0]), np.int32([-1, 0]), np.array([0.0, 1]), None))
    assert (h.classes(1), h.distances) == ([[0], [1]], None)


@pytest.mark.parametrize(
    ("parent", "rank", "distances", "cause"),
    [
        ([0, 0, 0, 0], [-1, 0, 1, 2], [3, 2, np.nan, 0], "do not descend"),
        ([0, 0, 0, 7], [-1, 0, 1, 2], [3, 2, 1, 0], "not an earlier object"),
        ([0, 0, 1, 2], [-1, 0, 1, 2], [3, 2, 1, 0], "another hierarchy"),
        ([0, 0], [-1, 0], [3, 0], "another hierarchy"),
    ],
)
def test_faulty_distances_are_named(path, parent, rank, distances, cause):
    arrays = {"distance_parent": np.int32(parent), "distance_rank": np.int32(rank)}
    with pytest.raises(ValueError, match=cause):
        fx.Hierarchy.load(rewritten(path, **arrays, distances=np.float64(distances)))


def test_a_failed_save_keeps_the_old_file(path, monkeypatch):
    def fail(file, **arrays):
        file.write(b"half")
        raise OSError("disk full")

    path.write_text("old")
    monkeypatch.setattr(np, "savez", fail)
    with pytest.raises(OSError, match="disk full"):
        fx.cluster([[0]]).save(path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_saving_keeps_links_and_permissions(path):
    path.touch(0o600)
    link = path.with_name("link")
    link.symlink_to(path)
    fx.cluster([[0]]).save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert fx.Hierarchy.load(path).n_objects == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"fuzzyext_hierarchy": np.int32([3])}, "version 3"),
        ({"parent": np.int32([0, 0, 0])}, "differ in length"),
        ({"parent": np.int32([0, 0, 2, 0])}, "not an earlier object"),
        ({"parent": np.int32([0, 0, -1, 0])}, "not an earlier object"),
        ({"parent": np.int32([0, 0, 0, 2]), "rank": np.int32([-1, 0, 2, 1])}, "first object of"),
        ({"rank": np.int32([-1, 0, 1, 4])}, "not the number of a level"),
        ({"levels": np.linspace(0, 1, 6)}, "splits no class"),
        ({"rank": np.int64([-1, 0, 1, 2])}, "not a list of int32"),
        ({"levels": np.array([0.1, np.nan, 0.3, 1])}, "do not ascend"),
        ({"names": np.frombuffer(b'["a"]', np.uint8)}, "one name for each"),
        ({"names": np.array([print], object)}, "allow_pickle"),
        ({"write": np.savez_compressed}, "compressed"),
    ],
)
def test_faults_are_named(path, changes, cause):
    with pytest.raises(ValueError, match=cause):
        fx.Hierarchy.load(rewritten(path, **changes))


def test_damaged_bytes_are_refused_or_harmless(rng, path):
    good = VERSION_1.read_bytes()
    expected = repr(fx.Hierarchy.load(VERSION_1))
    refusals = set()
    for _ in range(400):
        data = np.frombuffer(good, np.uint8).copy()
        data[rng.integers(len(data), size=rng.integers(1, 4))] = rng.integers(256)
        path.write_bytes(data[: rng.integers(len(data)) if rng.random() < 0.1 else None])
        try:
            assert repr(fx.Hierarchy.load(path)) == expected
        except ValueError as error:
            refusals.add(str(error).partition(" as a saved Hierarchy: ")[0])
    assert refusals == {f"cannot load {path}"}


def test_any_merge_list_that_loads_is_a_hierarchy(rng, path):
    loaded = []
    for _ in range(300):
        parent, rank = rng.choice([0, 0, 0, 1, 1, 2, -1], (2, 3))
        parent, rank = np.int32([0, *parent]), np.int32([-1, *rank])
        levels = np.linspace(1, 0, rng.integers(2, 4))[::-1]
        with suppress(ValueError):
            loaded.append(
                fx.Hierarchy.load(rewritten(path, parent=parent, rank=rank, levels=levels))
            )
    assert len(loaded) > 5
    for h in loaded:
        again = fx.cluster_relation(h.to_relation(), decimals=None)
        np.testing.assert_array_equal(again.levels, h.levels)
        np.testing.assert_array_equal(again.labels, h.labels)
