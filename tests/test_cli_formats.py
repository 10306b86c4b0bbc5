"""Workbooks, Parquet and npy keep their types; other formats are refused by name."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

DATA = Path(__file__).parent / "data"
NAMES, VALUES = ["p", "q", "r"], [[1.125, 2], [2.375, 7], [9.625, 3]]
FRAME = pd.DataFrame(VALUES, pd.Index(NAMES, name="town"), ["x", "y"])
ROWS = [["town", "x", "y"], *([name, *row] for name, row in zip(NAMES, VALUES, strict=True))]
TABLE = ("observations", NAMES, VALUES)


@pytest.fixture
def workbook(path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.active = len(sheets) - 1
        book.save(path)

    return save


def test_the_visible_sheet_with_the_data_is_read(read, workbook, capsys):
    notes = [["field", "width"], ["town", None], ["x", 8], ["y", 4]]
    workbook(hidden=ROWS[:3], About=notes, Data=[["Title"], [], *([None, *row] for row in ROWS)])
    assert read(None) == TABLE
    assert "sheet: Data (of hidden, About, Data)" in capsys.readouterr().err
    assert read(None, "--sheet", "HIDDEN")[1] == NAMES[:2]
    workbook(Part=ROWS[:3], Data=ROWS)
    with pytest.raises(ValueError, match=r"Part, Data may hold the data: pass --sheet"):
        read(None)


def test_a_typed_cell_is_not_parsed_again(read, workbook):
    workbook(Data=[["x", "y", "z"], [1.125, "1,5", "2,5"], ["2,25", "2,5", 3.125]])
    assert read(None)[2] == [[1.125, 1.5, 2.5], [2.25, 2.5, 3.125]]
    assert read(None, "--decimal-mark", ",")[2][0][0] == 1.125


def test_dates_truths_and_line_breaks_in_a_workbook(read, workbook):
    rows = [["Ash_x000D_\nNorth", date(2020, 1, 2), True, 5], ["Elm", date(2020, 1, 3), False, 6]]
    workbook(Data=[["town", "day", "wet", 2020], *rows])
    assert read(None, "--header")[1:] == (["Ash\r\nNorth", "Elm"], [[1, 5], [0, 6]])


def test_formulas_that_were_never_computed(read, workbook):
    workbook(Data=[[*ROWS[0], "z"], *([*row, "=B2*2"] for row in ROWS[1:])])
    with pytest.raises(ValueError, match=r"'z' has no values.*formulas.*--exclude 4"):
        read(None)
    assert read(None, "--exclude", "z") == TABLE


def test_xls_and_ods(read):
    values = [[1, 2], [1.5, 2], [8, 9]]
    assert read((DATA / "table.xls").read_bytes())[1:] == (["Ash", "Elm", "Oak"], values)
    assert read((DATA / "table.ods").read_bytes())[2] == [*values, [8, 9.5]]


@pytest.mark.parametrize(
    ("index", "names"),
    [
        (FRAME.index, NAMES),
        (pd.Index([900, 25, 310], name="station"), ["900", "25", "310"]),
        (pd.Index([0.5, 0.25, 4.5]), ["0.5", "0.25", "4.5"]),
        (pd.RangeIndex(10, 16, 2, name="plot"), ["10", "12", "14"]),
        (pd.MultiIndex.from_arrays([NAMES, [7, 7, 9]]), NAMES),
        (pd.RangeIndex(3), [1, 2, 3]),
    ],
)
def test_the_index_of_a_parquet_file_gives_the_names(read, path, index, names):
    FRAME.set_axis(index).to_parquet(path)
    assert read(None) == ("observations", names, VALUES)


def test_parquet_columns_of_other_types(read, path):
    others = {
        "wait": [timedelta(seconds=1)] * 3,
        "blob": [b"\xff"] * 3,
        "tags": [["a"], ["b"], ["c"]],
        "ragged": [[1], [1, 2], []],
        "record": [{"a": 1}] * 3,
        "nothing": [None] * 3,
    }
    pl.DataFrame({**others, "doc_id": [9, 4, 5], "v": VALUES}, strict=False).write_parquet(path)
    assert read(None) == ("observations", ["9", "4", "5"], VALUES)
    with pytest.raises(ValueError, match="wait holds values of type Duration"):
        read(None, "--columns", "wait")


def test_npy(read, path):
    with path.open("wb") as file:
        np.save(file, np.array(VALUES, ">f4", order="F"))
    assert read(None) == ("observations", [1, 2, 3], VALUES)


def test_excels_unicode_text(read):
    text = "name\ta\r\nBonn\t1.5\r\nGießen\t2\r\n"
    assert read(text.encode("utf-16"))[1:] == (["Bonn", "Gießen"], [[1.5], [2]])


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("% plants\n@RELATION plants\n@attribute x real\n@data\n1\n2\n", "ARFF"),
        ("#mega\n!Title: animals;\n", "MEGA"),
        (b"MATLAB 5.0 MAT-file Platform: posix\0\1IM", "MATLAB"),
        ("[0, 'ant', 'bee']\n['ant', 0, 0.1]\n['bee', 0.1, 0]\n", "row 1 is in brackets"),
        ("[[0. 1.]\n [1. 0.]]\n", "row 1 is in brackets"),
        ("(1, 2),\n(3, 4)\n", "row 1 is in brackets"),
        ('{"x": 1, "y": 2}\n{"x": 3, "y": 4}\n', "JSON"),
    ],
)
def test_other_formats_are_named(read, content, name):
    with pytest.raises(ValueError, match=name):
        read(content)
