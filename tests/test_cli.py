"""The command gives what the library gives, and fails cleanly."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.io import mmwrite

import fuzzyext as fx
from fuzzyext.cli import main
from fuzzyext.sklearn import FuzzyEquivalenceClustering

IRIS = Path(__file__).parent.parent / "examples" / "iris.csv"
FLOWERS = pd.read_csv(IRIS, index_col=0)
COMMAND = [sys.executable, "-m", "fuzzyext"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("line.csv").write_text("name,x\na,0\nb,1\nc,3\n")

    def run(file, arguments="", status=0):
        assert main([str(file), *arguments.split()]) == status
        out, errors = capsys.readouterr()
        return errors.splitlines()[-1] if status else out

    return run


def labels(output):
    return [int(row[-1]) for row in list(csv.reader(output.splitlines()))[1:]]


def test_a_small_table_shows_every_level_with_members(backend, run):
    assert run("line.csv").splitlines()[1:5] == [
        "  alpha  classes  members",
        "  0            1  {a, b, c}",
        "* 0.5          2  {a, b} {c}",
        "  1            3  {a} {b} {c}",
    ]
    assert run("line.csv", "--alpha 0,5") == "name,class\na,0\nb,0\nc,1\n"
    assert json.loads(run("line.csv", "--suggest --format json"))[2] == {"name": "c", "class": 1}


def test_a_printed_level_gives_its_classes(run):
    for line in run(IRIS).splitlines()[2:7]:
        alpha, classes = line[1:].split()[:2]
        assert max(labels(run(IRIS, f"--alpha {alpha}"))) + 1 == int(classes)


@pytest.mark.parametrize(
    ("arguments", "build"),
    [
        ("", fx.cluster),
        ("--method Global --decimals 2", lambda X: fx.cluster(X, method="global", decimals=2)),
        ("--metric minkowski --p 3", lambda X: fx.cluster(X, metric="minkowski", p=3)),
        ("--scale zscore --transpose", lambda X: fx.cluster(X.T, scale="zscore")),
        ("--similarity max-min", lambda X: fx.cluster_relation(fx.similarity(X, "max-min"))),
        (
            "--similarity linear --c 0.1 --metric cityblock",
            lambda X: fx.cluster_relation(fx.similarity(X, "linear", c=0.1, metric="cityblock")),
        ),
    ],
)
def test_levels_are_the_librarys(run, arguments, build):
    run(IRIS, f"{arguments} -o levels.csv")
    table, h = pl.read_csv("levels.csv"), build(FLOWERS)
    np.testing.assert_array_equal(table["alpha"], h.levels)
    np.testing.assert_array_equal(table["classes"], h.n_clusters)
    assert table.filter("suggested")["alpha"].to_list() == [h.suggest()]


def test_the_classes_are_partitions(run):
    found = fx.partition(FLOWERS)
    assert run(IRIS).endswith(f"\n\n{found.summary()}\n")
    assert labels(run(IRIS, "--clusters auto")) == found.labels.tolist()
    assert set(labels(run(IRIS, "--clusters auto --max-clusters 1"))) == {0}
    three = fx.partition(FLOWERS, 3, scale="zscore", noise=True)
    run(IRIS, "--clusters 3 --scale zscore --small noise --degrees -o p.csv --save-classes p.npz")
    table = pl.read_csv("p.csv")
    assert table.columns == [FLOWERS.index.name, "strength", "in_0", "in_1", "in_2", "class"]
    expected = np.column_stack([three.strength, three.memberships(), three.labels])
    np.testing.assert_array_equal(table[:, 1:], expected)
    saved = fx.Partition.load("p.npz")
    assert saved.classes() == three.classes()
    np.testing.assert_array_equal(saved.predict(FLOWERS), three.predict(FLOWERS))


def test_cuts_are_the_librarys(backend, run):
    cure = FuzzyEquivalenceClustering(3, min_size=4, small="nearest").fit(FLOWERS)
    output = run(IRIS, "--clusters 3 --min-size 4 --small nearest")
    assert labels(output) == cure.labels_.tolist()
    h = fx.cluster(FLOWERS)
    assert labels(run(IRIS, "--clusters 3 --min-size 1")) == h.cut(n_clusters=3).tolist()
    assert labels(run(IRIS, "--clusters auto --method mutual")) == h.cut(h.suggest()).tolist()
    by_f = h.cut(h.suggest("f", FLOWERS, min_size=4, max_clusters=5), min_size=4)
    assert labels(run(IRIS, "--suggest f --min-size 4 --max-clusters 5")) == by_f.tolist()


def test_small_classes_of_a_relation_follow_their_strongest_link(run):
    relation = np.eye(5)
    relation[0, 1] = relation[1, 0] = relation[2, 3] = relation[3, 2] = 0.9
    relation[4, 1], relation[4, 3] = 0.2, 0.3
    np.save("r.npy", relation)
    output = run("r.npy", "--as relation --alpha 0.9 --min-size 2 --small nearest")
    assert labels(output) == [0, 0, 1, 1, 1]


def test_linkage(backend, run, rng):
    X = rng.normal(size=(20, 2))
    np.save("x.npy", X)
    tree = linkage(X, "ward")
    by_count, by_height = fcluster(tree, 4, "maxclust"), fcluster(tree, tree[-1, 2] / 4, "distance")
    for cut, expected in ("--clusters 4", by_count), ("--alpha 0.75", by_height):
        assert labels(run("x.npy", f"--linkage ward {cut}")) == pd.factorize(expected)[0].tolist()
    np.save("x.npy", [[0, 0], [1, 0], [0.5, 0.9]])  # the second merge is the lower
    assert labels(run("x.npy", "--linkage centroid --clusters 2")) == [0, 0, 1]


def test_a_cut_in_the_users_units(run):
    assert labels(run("line.csv", "--distance 1")) == [0, 0, 1]
    assert labels(run("line.csv", "--distance 2 --plot p.png")) == [0, 0, 0]
    assert labels(run("line.csv", "--distance 2 --linkage complete")) == [0, 0, 1]
    assert labels(run("line.csv", "--distance 1 --min-size 2")) == [0, 0, -1]
    levels = json.loads(run("line.csv", "--linkage complete --format json"))
    assert [level["distance"] for level in levels] == [3, 1, 0]


def test_places_are_found_by_their_headers(run):
    Path("towns.csv").write_text(
        "town,pop,lng,Lat\na,900,179.9,60\nb,5,-179.8,60\nc,70,179.9,60.3\n"
    )
    assert labels(run("towns.csv", "--metric greatcircle --distance 25")) == [0, 0, 1]
    Path("towns.csv").write_text("a,10,20\nb,120,30\nc,1,1\n")
    assert "object 'b'" in run("towns.csv", "--metric greatcircle", status=1)


def test_gower_takes_text_and_gaps(backend, run):
    frame = pd.DataFrame(
        {
            "island": ["Dream", "Dream", "Biscoe", "Biscoe", None, "Dream"],
            "bill": [39.1, None, 46.5, 50, 45.2, 38],
            "sex": ["f", "m", "None", "m", "f", None],
        }
    )
    frame.assign(label=list("aabbba")).to_csv("birds.csv", index=False, na_rep="NA")
    for option, rows in ("", frame), ("--drop-incomplete", frame.dropna()):
        run("birds.csv", f"--metric gower {option} --save h.npz")
        saved, expected = fx.Hierarchy.load("h.npz"), fx.cluster(rows, metric="gower")
        np.testing.assert_array_equal(saved.to_relation(), expected.to_relation())
        assert saved.names.tolist() == (rows.index + 1).tolist()
    Path("gaps.csv").write_text("n,x,y\na,1,\nb,,2\nc,3,4\nd,5,5\n")
    assert re.search("object 'a'.* object 'b'", run("gaps.csv", "--metric gower", status=1))


def test_weights_count_as_copies(run):
    Path("counted.csv").write_text("name,x,n\na,0,50\nb,2,50\nc,5,1\n")
    assert labels(run("counted.csv", "--linkage ward --clusters 2 --exclude n")) == [0, 0, 1]
    assert labels(run("counted.csv", "--linkage ward --clusters 2 --weights n")) == [0, 1, 1]


def test_a_long_list_of_similar_pairs_stays_sparse(run):
    pairs = (f"a{i},b{i},0.9\nb{i},c{i},0.5\n" for i in range(40_000))
    Path("pairs.csv").write_text("from,to,similarity\n" + "".join(pairs))
    assert labels(run("pairs.csv", "--as pairs --alpha 0.9"))[:6] == [0, 0, 1, 2, 2, 3]


def test_a_sparse_relation(run):
    relation = sparse.coo_array(([0.9, 0.9, 0.2], ([0, 2, 4], [1, 3, 3])), shape=(5, 5))
    sparse.save_npz("r.npz", relation + relation.T)
    mmwrite("r.mtx", relation + relation.T)
    for file in "r.npz", "r.mtx":
        output = run(file, "--as relation --alpha 0.9 --min-size 2 --small nearest")
        assert labels(output) == [0, 0, 1, 1, 1]
    assert "--as observations or --as relation" in run("r.npz", status=1)


def test_names_stay_text(run):
    names = ["=1+1", "@a", "-x", "-5", 'a,"b"', "$x$", "a;=1+1", "＝1+1", "a\t@b"]
    pd.DataFrame({"=h": names, "x": np.arange(9) ** 2}).to_csv("names.csv", index=False)
    output = run("names.csv", "--alpha 1 --plot tree.svg --save h.npz")
    written = [row[0] for row in csv.reader(output.splitlines())]
    assert written == ["'=h", "'=1+1", "'@a", "'-x", *names[3:6], "a;'=1+1", "'＝1+1", "a\t'@b"]
    assert [row["name"] for row in json.loads(run("names.csv", "--alpha 1 --format json"))] == names
    assert fx.Hierarchy.load("h.npz").classes(0) == [names]
    assert "<!-- $x$ -->" in Path("tree.svg").read_text()


@pytest.mark.parametrize("kind", ["tree", "map", "counts", "relation"])
def test_other_pictures(run, kind):
    run(IRIS, f"--plot p.PNG --plot-kind {kind}")
    assert Path("p.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--clusters 4", "--clusters must be a whole number from 1 to 3; got 4"),
        ("--alpha nan", "--alpha must be a number from 0 to 1"),
        ("--metric cosine", "object 'a' of the table is all zeros"),
        ("--as relation", "the table must be a square matrix"),
        ("--as relation --scale max", "--scale does not apply"),
        ("--plot missing/p.png", "missing/p.png: No such file or directory"),
        ("--distance -1", "--distance must be"),
        ("--distance 1 --method mutual", "no distances"),
        ("--linkage ward --metric cityblock", "--linkage ward needs"),
        ("--clusters 2 --linkage ward --degrees", "--degrees is for"),
        ("--jobs 0", "--jobs must be"),
        ("--plot p.doc", "must end in one of .png"),
        ("--save line.csv", "would overwrite line.csv, which is the input"),
        ("--save old.csv", "would overwrite old.csv, which is --output"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(run, arguments, message):
    Path("old.csv").write_text("old")
    last = run("line.csv", f"-o old.csv {arguments}", status=1)
    assert last.startswith("fuzzyext: error: ")
    assert message in last
    assert Path("old.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["line.csv", "old.csv"]


def test_no_other_name_of_the_input_is_written(run):
    os.link("line.csv", "LINK.csv")  # one file under two names, as where case is ignored
    assert "which is the input" in run("line.csv", "-o LINK.csv", status=1)
    assert "which is --output" in run("line.csv", "-o new.csv --save NEW.csv", status=1)


@pytest.mark.skipif(os.name != "posix", reason="/dev/fd")
def test_an_open_log_is_appended_to(run):
    with open("log", "a") as log:
        print("earlier", file=log, flush=True)
        os.symlink(f"/dev/fd/{log.fileno()}", "stdout")
        run("line.csv", "--alpha 0.5 -o stdout")
    assert Path("log").read_text() == "earlier\nname,class\na,0\nb,0\nc,1\n"


def test_a_usage_error_is_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["x.csv", "--alpha", "1", "--clusters", "2"])
    assert capsys.readouterr().err.count("\n") == 1


def test_standard_input_and_a_tie_in_an_ascii_locale():
    done = subprocess.run(
        [*COMMAND, "-", "--clusters", "2", "--method", "global"],
        input="é,0\nb,1\nc,2\n".encode(),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert done.stdout.decode() == "object,class\né,0\nb,1\nc,2\n"
    assert b"warning: asked for 2 classes but got 3" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="signals and pipes")
class TestQuietEnds:
    def test_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([*COMMAND, IRIS], stdout=writer, stderr=subprocess.PIPE, text=True)
        os.close(writer)
        assert done.returncode == 141
        assert [line.split(":")[0] for line in done.stderr.splitlines()] == ["names", "features"]

    def test_ctrl_c(self, tmp_path):
        os.mkfifo(tmp_path / "in")
        command = [*COMMAND, tmp_path / "in", "-o", tmp_path / "out.csv"]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            with open(tmp_path / "in", "w"):  # returns once the command is reading
                process.send_signal(signal.SIGINT)
                assert process.wait(10) == 130
            assert process.stderr.read() == b""
        assert os.listdir(tmp_path) == ["in"]
