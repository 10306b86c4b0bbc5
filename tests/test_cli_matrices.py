"""Matrices, their halves, and lists of pairs."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

DISTANCES = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("0,1,2\n1,0,3\n2,3,0\n", [1, 2, 3]),
        ("a,b,c\n0,1,2\n1,0,3\n2,3,0\n", list("abc")),
        (",C,A,B\na,2,0,1\nb,3,1,0\nc,0,2,3\n", list("abc")),
        (",a,b,c\na,0\nb,1,0\nc,2,3,0\n", list("abc")),
        ("a b c\na 0\nb 1 0\nc 2 3 0\n", list("abc")),
        (",a,b,c\na,0,1,2\nb,,0,3\nc,,,0\n", list("abc")),
        (pd.DataFrame(DISTANCES).to_csv(), list("012")),
        (pd.DataFrame(DISTANCES).to_csv(index=False), list("012")),
        ("id,1,2,3\n1,0,1,2\n2,1,0,3\n3,2,3,0\n", list("123")),
    ],
)
def test_distance_matrices(read, content, names):
    assert read(content) == ("distances", names, DISTANCES)


def test_other_kinds(read):
    assert read(",a,b\na,1,.2\nb,.7,1\n") == ("relation", ["a", "b"], [[1, 0.2], [0.7, 1]])
    assert read("1\n2\n3\n", "--as", "distances") == ("distances", [1, 2, 3], DISTANCES)
    assert read("0,1,2\n1,0,3\n2,3,0\n", "--as", "observations")[0] == "observations"
    line = np.abs(np.subtract.outer(range(6), range(6)))
    assert read("\n".join(" ".join(map(str, row)) for row in line))[2] == line.tolist()


ANIMALS = ["ant", "bee", "cow", "dog"]
FOUR = [[0, 1, 8, 9], [1, 0, 7.5, 8.5], [8, 7.5, 0, 2], [9, 8.5, 2, 0]]


def triangle(upper, diagonal, filler, names, header, separator):
    def cell(i, j):
        if i == j:
            return filler if diagonal is None else diagonal
        return f"{FOUR[i][j]:g}" if (j > i) == upper else filler

    rows = [[*names[i : i + 1], *(cell(i, j) for j in range(4))] for i in range(4)]
    rows = [[""] * bool(names) + (names or ANIMALS)] * header + rows
    return "\n".join(separator.join(row) for row in rows)


@pytest.mark.parametrize("names", [ANIMALS, list("1234"), []], ids=["words", "numbers", "none"])
@pytest.mark.parametrize("diagonal", ["0", "-", None])
@pytest.mark.parametrize("upper", [False, True])
def test_triangles(read, upper, diagonal, names):
    for filler, header, separator in product(["", "NA"], [True, False], ", "):
        if names == list("1234") and not header:
            continue  # the numbers could as well be distances
        text = triangle(upper, diagonal, filler, names, header, separator)
        expected = names or (ANIMALS if header else [1, 2, 3, 4])
        assert read(text, "--as", "distances") == ("distances", expected, FOUR), text


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("4\nant\nbee  1\ncow  8  7.5\ndog  9  8.5  2\n", ANIMALS),
        ("4\n1\n2 1\n3 8 7.5\n4 9 8.5 2\n", list("1234")),
        ("4\n" + pd.DataFrame(FOUR, ANIMALS).to_csv(sep=" ", header=False), ANIMALS),
        ("    ant bee cow\nbee 1.0\ncow 8.0 7.5\ndog 9.0 8.5 2.0\n", ANIMALS),
        ("  1 2 3\n2 1.0\n3 8.0 7.5\n4 9.0 8.5 2.0\n", list("1234")),
        ("Animals\n\n;bee;cow;dog\nant;1;8;9\nbee;;7,5;8,5\ncow;;;2\n", ANIMALS),
        (",ant,bee,cow,dog\nant,-,1,8,9\nbee,1,-,7.5,8.5\ncow,8,7.5,-,2\ndog,9,8.5,2,-", ANIMALS),
        (pd.DataFrame(np.tril(FOUR), ANIMALS, ANIMALS).to_csv(), ANIMALS),
        (pd.DataFrame(np.triu(FOUR)).to_csv(header=False, index=False), [1, 2, 3, 4]),
    ],
)
def test_matrices_as_programs_print_them(read, content, names):
    assert read(content, "--as", "distances") == ("distances", names, FOUR)


def test_a_relation_is_completed_too(read):
    whole = [[1, 0.9, 0.2], [0.9, 1, 0], [0.2, 0, 1]]
    assert read("a\nb .9\nc .2 0\n", "--as", "relation")[2] == whole
    assert read(",a,b,c\na,1,0,0\nb,.9,1,0\nc,.2,0,1\n") == ("relation", list("abc"), whole)
    assert read(None, "--directed")[2] == np.tril(whole).tolist()


PAIRS = "bee,ant,1\ncow,ant,8\ncow,bee,7.5\ndog,ant,9\ndog,bee,8.5\ndog,cow,2\n"
EDGES = "1 2 0.9\n1 3 0.1\n2 3 0.2\n3 4 0.8\n2 4 0.3\n"
MELTED = pd.DataFrame(FOUR, ANIMALS, ANIMALS).stack().reset_index()


@pytest.mark.parametrize(
    ("content", "arguments"),
    [
        (PAIRS, "--as pairs"),
        (PAIRS, "--as distances"),
        (PAIRS.replace("\n", ",checked\n"), "--as pairs"),
        ("from,to,distance\n" + PAIRS + "ant,bee,1\n", "--as pairs"),
        (MELTED.set_axis(["a", "b", "value"], axis=1).to_csv(), "--as pairs"),
        (PAIRS.replace("\n", ",5\n"), "--as pairs --columns 1:3"),
    ],
)
def test_pairs(read, content, arguments):
    kind, names, values = read(content, *arguments.split())
    assert kind == "distances"
    assert pd.DataFrame(values, names, names).loc[ANIMALS, ANIMALS].to_numpy().tolist() == FOUR


def test_one_name_in_two_unicode_forms_is_one_object(read):
    assert read("\xe9,b,2\ne\u0301,c,3\nb,c,4\n", "--as", "pairs")[1] == ["\xe9", "b", "c"]


def test_absent_pairs_and_directions(read):
    chain = "a,b,0.5\nb,c,0.25\nc,b,0.75\n"
    assert read(chain, "--values", "similarities")[2] == [[1, 0.5, 0], [0.5, 1, 0.25], [0, 0.75, 1]]
    assert read(None, "--as", "relation", "--directed")[2][1] == [0, 1, 0.25]
    assert read(None, "--values", "distances", "--absent", "far")[2][0] == [0, 0.5, 1.5]
    assert read(None, "--values", "distances", "--absent", "4")[2][2] == [4, 0.75, 0]
    assert read(None, "--values", "distances", "--absent", "far", "--distance", "5")[2][0][2] > 5


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (PAIRS, "", "--as pairs"),
        (EDGES, "", "--as pairs"),
        ("source,target,weight\n1,2,3\n2,3,1\n3,1,4\n", "", "--as pairs"),
        (MELTED.set_axis(["a", "b", "value"], axis=1).to_csv(), "", "--as pairs"),
        (EDGES, "--as pairs", "--values distances or --values similarities"),
        (EDGES, "--values distances", "2 of the 12 distances .* --absent far"),
        (PAIRS + "bee,ant,3\n", "--as pairs", "rows 1 and 7 give two values"),
        (PAIRS + ",ant,3\n", "--as pairs", "row 7 lacks"),
        (PAIRS + "elk,ant,NA\n", "--as pairs", "row 7 .* missing"),
        (PAIRS.replace("\n", ",5\n"), "--as pairs", "--columns"),
        ("a\nb 1\nc 8 7\nd 9 8 2\n", "", "no diagonal.*--as distances"),
        ("order of rows: a b c\n0\n1 0\n8 7 0\n", "", "row 1 .* --skip 1"),
        (",a,b,c\na,0\nb,1,0\nc,2,x,0\n", "", "row 4 .*'x'"),
        ("0,1,2,4\n1,0,,5\n2,3,0,6\n4,5,6,0\n", "--drop-incomplete", "row 2.* empty"),
        (",a,b,c\na,0,1,2\nb,1,0,\nc,2,3,0\n", "--as distances", "row 3 .* empty"),
    ],
)
def test_refusals(read, content, arguments, message):
    with pytest.raises(ValueError, match=message):
        read(content, *arguments.split())


def test_points_on_a_lattice_are_no_pairs(read):
    text = "".join(f"{x},{y},{x + y / 7:.2f}\n" for x, y in product(range(2, 6), repeat=2))
    assert read(text)[0] == "observations"
