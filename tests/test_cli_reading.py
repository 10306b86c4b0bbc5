"""Tables as people save them give the clean table, or a message that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest

NAMES = ["Gabès", "Sidi Bouzid", "Béja", "Médenine"]
VALUES = [[1.5, 1200], [-2.25, 30], [7, 4500.5], [0.5, 12]]
CLEAN = "town,x,y\nGabès,1.5,1200\nSidi Bouzid,-2.25,30\nBéja,7,4500.5\nMédenine,0.5,12\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ALIGNED = CLEAN.replace("Sidi Bouzid", '"Sidi Bouzid"').replace(",", " \t ")
BESIDE_ROW_NUMBERS = [[4, 2, 8], [9, 0, 0], [1, 1, 7], [6, 3, 3], [2, 5, 1]]
FRAME = pd.DataFrame(VALUES, pd.Index(NAMES, name="town"), ["x", "y"])


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned": ALIGNED,
    "header one short": ALIGNED.removeprefix("town"),
    "header as a comment": "# made in 2020\n# " + ALIGNED,
    "no header": CLEAN.partition("\n")[2],
    "decimal commas": EUROPEAN,
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("4500", "4.500"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands spaces": EUROPEAN.replace("4500", "4\xa0500"),
    "typographic minus": CLEAN.replace("-", "−"),
    "blanks after commas": CLEAN.replace("Sidi Bouzid", '"Sidi Bouzid"').replace(",", ", "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode()),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n  \n"),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "title": "Towns of 2020, by rain, and by sun\n\n" + CLEAN,
    "title over aligned columns": "Rain and sun in four towns of the south\n" + ALIGNED,
    "two header rows": ",weather,\n" + CLEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "trailing separators": EUROPEAN.replace("\n", ";\n").replace("y;", "y"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "footnotes": CLEAN + "\nSource: the weather office\nRain in mm, sun in hours\n",
    "a count of rows": "4\n" + CLEAN.partition("\n")[2],
    "counts of rows and features": "4 2\n" + ALIGNED.partition("\n")[2],
    "blanks around quotes": CLEAN.replace("Béja,", ' "Béja" ,'),
    "a numbered title": "Table 3\n" + ALIGNED,
    "other comments": "% made in 2020\n% by us\n" + ALIGNED,
    "Markdown": "|"
    + CLEAN.replace("y\n", "y\n--,---,:-:\n").replace(",", "|").replace("\n", "|\n|"),
    "totals": CLEAN + "Total,6.75,5742.5\n",
    "years as headers": CLEAN.replace("x,y", "1990,2005"),
    "a year among headers": CLEAN.replace("x,y", "area,2005"),
    "numbers under an empty corner": CLEAN.replace("town,x,y", ",17,4"),
    "row numbers": FRAME.reset_index().to_csv(),
    "IDs": FRAME.assign(StationID=[7, 3, 3, 90]).to_csv(),
    "names last": FRAME.assign(coast=["y", "n", "n", "y"], name=NAMES).to_csv(index=False),
    "names last, under no header": "coast,x,y,\n"
    + FRAME.assign(name=NAMES).set_axis(list("ynny")).to_csv(header=False),
    "Latin-1 with blanks": EUROPEAN.replace(";", " ; ").encode("latin-1"),
    "dates": FRAME.assign(day=["01.02.2020", "2020-01-02", "1/2/20", "2 May"]).to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(read, form):
    assert read(FORMS[form]) == ("observations", NAMES, VALUES)


def test_a_long_file_with_late_surprises(read):
    lines = [f"p{i},{i % 7}.5,{i % 3}" for i in range(3000)]
    lines[2500:2502] = '"two\nlines",1,2', '5" disk é,3,4'
    _, names, values = read("\n".join(lines))
    assert len(names) == 3000
    assert names[2500:2502] == ["two\nlines", '5" disk é']
    assert values[2501] == [3, 4]
    with pytest.raises(ValueError, match=r"row 3001 has '9' beyond"):
        read("\n".join([*lines, "q,1,5,9"]))


@pytest.mark.parametrize(
    ("content", "names", "values"),
    [
        ("x\n1,5\n2,25\n", [1, 2], [[1.5], [2.25]]),
        ("1,5\n2,25\n7,3\n", [1, 2, 3], [[1, 5], [2, 25], [7, 3]]),
        ("1,5 2,5\n3,5 4\n1 1\n", [1, 2, 3], [[1.5, 2.5], [3.5, 4], [1, 1]]),
        ("0,1\n0.5,2.5\n", [1], [[0.5, 2.5]]),
        ("0,1\n3,4\n9,9\n", [1, 2, 3], [[0, 1], [3, 4], [9, 9]]),
        ("name,x\nNA,1\n007,2\n", ["NA", "007"], [[1], [2]]),
        ("zip,x\n01234,1\n98765,2\n", ["01234", "98765"], [[1], [2]]),
        ("1 9\n2 9\n3 8\n4 1\n5 0\n", list("12345"), [[9], [9], [8], [1], [0]]),
        ("1\n2\n3\n4\n5\n", [1, 2, 3, 4, 5], [[1], [2], [3], [4], [5]]),
        ("firm,x\nBP,1\nShell,2\nTotal,9\n", ["BP", "Shell", "Total"], [[1], [2], [9]]),
        ("tag,x\n# a,1\n#b,2\n", ["# a", "#b"], [[1], [2]]),
        ("1 4 2 8\n2 9 0 0\n3 1 1 7\n4 6 3 3\n5 2 5 1", list("12345"), BESIDE_ROW_NUMBERS),
        (
            "gene\t0\t10min\t2hours\ng1\t0\t.4\t1\ng2\t0\t.5\t3",
            ["g1", "g2"],
            [[0, 0.4, 1], [0, 0.5, 3]],
        ),
        ('n,x\n"say ""hi"" , ok",1\n"a"" , b" ,7\n', ['say "hi" , ok', 'a" , b'], [[1], [7]]),
        ('n x\n"a  b"   1\n"c"\t7\n', ["a  b", "c"], [[1], [7]]),
        ('n,x\n5" disk,1\n7" disk,2\nc,3\n', ['5" disk', '7" disk', "c"], [[1], [2], [3]]),
        ("a b c d e,1\nf g h i j,2\n", ["a b c d e", "f g h i j"], [[1], [2]]),
        ("a;b;c,1\nd;e;f,2\n", ["a;b;c", "d;e;f"], [[1], [2]]),
        ("n,x\nRoom 1 A,1\nRoom 2 B,2\n", ["Room 1 A", "Room 2 B"], [[1], [2]]),
        ("a,b,c\n1,2,3\n4,5,6\n", [1, 2], [[1, 2, 3], [4, 5, 6]]),
        ("#,x\n5,1\n2,2\n", ["5", "2"], [[1], [2]]),
    ],
)
def test_close_calls(read, content, names, values):
    assert read(content) == ("observations", names, values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("4500.5", "45O0"), r"row 4 \(Béja\), column 'y': '45O0' is not a finite"),
        ("\n\n" + CLEAN.replace(",7,", ",NA,"), r"row 6 \(Béja\), column 'x': NA is a missing"),
        (CLEAN.replace(",30", ""), r"row 3 \(Sidi Bouzid\), column 'y': the cell is empty"),
        (CLEAN.replace(",7,", ",inf,"), "'inf' is not a finite"),
        (CLEAN.replace("1.5,1200", "NA,NA"), r"row 2 \(Gabès\)"),
        (CLEAN.replace("1.5,1200", "l.5,l200"), r"row 2 \(Gabès\)"),
        (CLEAN.replace("y\n", "y\n,cm,kg\n"), "row 2, column 'x': 'cm'.*--skip 2"),
        (CLEAN.replace("1.5", "1,5"), "row 2 has '1200' beyond the last column"),
        (CLEAN.replace("Béja", '"Béja'), "row 4 has a stray quotation mark"),
        (EUROPEAN.replace("0,5;", "0.5;"), "'0.5' is not a finite"),
        ("a,x\np,1,5\nq,2,25\n", "row 2 has '5' beyond the last column"),
        (",2.5\n1.5,4.5\n0.5,6.5\n", "row 1, column 1: the cell is empty"),
        ("1.x,2\n3,4\n5,6\n", "row 1, column 1: '1.x'.*--header"),
        ("a,x,y\np,1,2\nq,3,two\nr,5,three\n", "row 3 .*'two'"),
        ("a,x,y\np,1,5%\nq,2,7%\n", "'5%' is not a finite"),
        ("a;x\np;1,200\nq;30\n", "'1,200' may have a decimal comma"),
        ("a;x\np;1.200\nq;30\n", "'1.200' may have a decimal point"),
        ("a;x\np;1.201\nq;1,202\nr;0.5\n", "'1,202' is not a finite"),
        ("nm,400,410,420,430\np,1,7,2,2\nq,5,5,1,0\n", "--header or --no-header"),
        ("gene,0,15,60\np,.1,.4,1.1\nq,0,.5,1.3\nr,.3,1,2.2\n", "--header or --no-header"),
        ("nm,400.5,401.7,403\np,.1,.4,1\nq,0,.5,1\nr,.3,1,2\n", "--header or --no-header"),
        ("order: a b c\n0 1 2\n1 0 3\n2 3 0\n", "row 1 has more cells .* --skip 1"),
        ("a,b\nx,y\n", "no column of numbers"),
        ("a,b\n", "no rows"),
        ("", "no rows"),
        (b"PK\x03\x04 broken", "cannot read"),
        (bytes(range(256)), "not a text table, xlsx"),
        ("6 2\n" + "1.5 2\n" * 6, "row 1 .* size.*--skip 1"),
        ("a;x;y\n1;2;3\np;1,1;2\nq;1,2;2\nr;5;6\n", "row 2 only numbers the columns"),
        ("no,x,y\n1,2,3\n1,1.1,2\n2,1.2,2\n3,5,6\n", "row 2 only numbers the columns"),
        ("a,x,y\np,1,5 kg\nq,2,7 kg\n", "'5 kg' is not a finite"),
        (
            "a,x,y\np,1,\nq,,\nr,1,2\ns,3,4",
            "3 such cells in 2 rows.*--drop-incomplete.*--metric gower",
        ),
        ("0,1,2\n5,0,3\n2,9,0\n", "--as distances"),
        ("4,1,2\n1,5,3\n2,3,6\n", "--as distances"),
        (",a,b\na,3,1\nb,2,7\n", "--as distances"),
        (",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\nd,4,5,6\n", "lacks 1 of its 4 columns"),
        ("1\n4\n2\n8\n5\n7\n", "condensed distances of 4"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_options_overrule_detection(read):
    assert read(CLEAN, "--transpose")[1:] == (["x", "y"], np.transpose(VALUES).tolist())
    assert read("5 1 8 2\n3 9 4 4\n7 7 0 1\n", "--transpose")[:2] == ("observations", [1, 2, 3, 4])
    assert read(CLEAN, "--columns", "Y,2", "--skip", "3,4,5")[2] == [[1200, 1.5]]
    assert read(CLEAN, "--names", "y", "--skip", "4,5")[1:] == (["1200", "30"], [[1.5], [-2.25]])
    assert read(CLEAN, "--exclude", "1:x")[1:] == ([1, 2, 3, 4], [[1200], [30], [4500.5], [12]])
    assert read("id,x\n4,1\n", "--columns", "id,x")[2] == [[4, 1]]
    assert read("5,3\n1,2\n", "--header")[2] == [[1, 2]]
    assert read("0,1\n0.5,2.5\n1.5,1.0\n", "--no-header")[2][0] == [0, 1]
    assert read("a;x\np;1,200\n", "--decimal-mark", ".")[2] == [[1200]]
    assert read("Пермь:1\n".encode("koi8-r"), "--encoding=koi8-r", "--separator=:")[1] == ["Пермь"]
    with pytest.raises(ValueError, match="no column 'z'; the columns are town, x, y"):
        read(CLEAN, "--columns", "z")


def test_says_what_each_column_became(read, capsys):
    read(FRAME.assign(id=[4, 2, 9, 1], note=list("abab"), blank=None).to_csv())
    assert capsys.readouterr().err.splitlines() == [
        "names: town",
        "features: x, y",
        "skipped: id (IDs or row numbers), note (text), blank (empty)",
    ]


@pytest.mark.parametrize("rest", [",1.5", ""])
def test_true_and_false_are_features(read, rest):
    text = f"name,x,y{rest and ',z'}\nA,TRUE,false{rest}\nB,True,TRUE{rest}\nC,FALSE,FALSE{rest}\n"
    _, names, values = read(text)
    assert (names, [row[:2] for row in values]) == (list("ABC"), [[1, 0], [1, 1], [0, 0]])


def test_a_last_object_without_values_is_no_footnote(read):
    with pytest.raises(ValueError, match=r"row 6 \(Sfax\).*empty"):
        read(CLEAN + "Sfax,,\n")


def test_incomplete_rows_are_dropped_on_request(read, capsys):
    text = "x,y\n1.5,2\nNA,3\n4,\n5,6.5\n7,7\n"
    assert read(text, "--drop-incomplete")[1:] == ([1, 4, 5], [[1.5, 2], [5, 6.5], [7, 7]])
    assert "dropped: 2 incomplete rows of 5" in capsys.readouterr().err
    with pytest.raises(ValueError, match=r"'6\.x' is not a finite"):
        read(text.replace("6.5", "6.x"), "--drop-incomplete")


POINTS = [[0.31, 0.52], [0.35, 0.5], [0.9, 0.11], [0.33, 0.51], [0.92, 0.13], [0.88, 0.1]]
CODES, IDS = [1, 1, 1, 2, 2, 2], [101, 205, 102, 207, 150, 333]


def beside_points(header, values, place):
    frame = pd.DataFrame(POINTS, columns=["length", "width"])
    frame.insert(place, header, values)
    return frame.to_csv(index=False, header=bool(header))


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    ("header", "values"),
    [
        *(
            (header, CODES)
            for header in ("class", "True label", "ClassLabel", "target", "Gruppe", "类别")
        ),
        *((header, IDS) for header in ("编号", "Nº", "Kundennummer", "sample_id")),
    ],
)
def test_a_headed_label_or_id_is_no_feature(read, capsys, header, values, place):
    assert read(beside_points(header, values, place))[2] == POINTS
    assert header in capsys.readouterr().err


@pytest.mark.parametrize(
    ("header", "values", "place"),
    [
        ("", CODES, 0),
        ("", [-1, 1, 1, -1, 1, -1], 2),
        ("Sorte", [0, 1, 0, 1, 1, 0], 2),
        ("", IDS, 0),
        ("visited", [44259, 44322, 44877, 43860, 43654, 44259], 1),
        ("Probe", IDS, 0),
        ("Probe", [3, 7, 8, 12, 40, 41], 0),
    ],
)
def test_a_possible_label_or_id_is_refused_until_an_option_settles_it(read, header, values, place):
    with pytest.raises(ValueError, match=f"may hold .* {place + 1} if it does, or --columns 1:3"):
        read(beside_points(header, values, place))
    assert read(None, "--exclude", str(place + 1))[2] == POINTS
    assert [row[place] for row in read(None, "--columns", "1:3")[2]] == values


@pytest.mark.parametrize(
    "text",
    [
        beside_points("age", [23, 61, 35, 47, 19, 52], 0),
        beside_points("income", [52000, 61000, 48000, 30500, 75000, 41000], 0),
        beside_points("target", [1.5, 2.5, 0.5, 1.5, 2, 3], 2),
        "0,0.5,0\n0.1,0.2,0\n0.2,0.1,0\n5.1,5.5,5\n5.2,5.1,5\n5.3,5.2,5\n",
        "a,b,c\n0,1,1\n1,1,0\n0,0,1\n1,0,0\n1,1,1\n0,1,0\n",
    ],
)
def test_measurements_in_whole_numbers_are_features(read, text):
    assert len(read(text)[2][0]) == 3


def test_labels_in_long_tables(read, rng):
    grouped = np.column_stack([rng.random(40), np.arange(40) // 10, rng.random(40)])
    among_bits = np.column_stack([rng.integers(2, size=(40, 8)), rng.integers(4, size=40)])
    for values, place in (grouped, 2), (among_bits, 9):
        with pytest.raises(ValueError, match=f"column {place} may hold the codes"):
            read(pd.DataFrame(values).to_csv(header=False, index=False))
    assert read(None, "--exclude", "9")[2] == among_bits[:, :8].tolist()


def test_a_few_repeated_values_are_not_the_names(read):
    assert read(beside_points("island", list("aabbab"), 0))[1] == [1, 2, 3, 4, 5, 6]
    assert read(beside_points("town", list("abcdea"), 0))[1] == list("abcdea")
