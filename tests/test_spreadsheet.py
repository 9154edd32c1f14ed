import numpy as np
import pytest

import isogl as iso

NAN = np.nan
GRID = [[1.5, 1200.25, 7], [-4, 2, 3.125], [9, 8, 0.5]]
CLEAN = "1.5,1200.25,7\n-4,2,3.125\n9,8,0.5\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def heights(tmp_path):
    def read(text, **options):
        (tmp_path / "a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return iso.load(tmp_path / "a.csv", **options)[0].heights

    return read


def labelled(header, *labels):
    rows = (f"{label},{row}" for label, row in zip(labels, CLEAN.split(), strict=True))
    return "\n".join([header, *rows])


SAME = {
    "clean": CLEAN,
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "dots in thousands": EUROPEAN.replace("1200", "1.200"),
    "spaces in thousands": EUROPEAN.replace("1200", "1\xa0200"),
    "commas in thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "quoted decimal commas": '"1,5","1200,25",7\n-4,2,"3,125"\n9,8,"0,5"',
    "tabs": EUROPEAN.replace(";", "\t"),
    "aligned": "  " + CLEAN.replace(",", "   ").replace("\n", " \n"),
    "padded": CLEAN.replace(",", " , "),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "Survey; north, 2024\n\n" + CLEAN,
    "title with a number": "Survey,2024,\n,,\n" + CLEAN,
    "header": "a,b,c\n" + CLEAN,
    "header and units": "a,b,c\n-,-,-\n" + CLEAN,
    "Windows header": ("Höhe;Süd;Ost\n" + EUROPEAN).encode("cp1252"),
    "note": CLEAN + ",,\nSource: a survey,,\n\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "row names": labelled("place,a,b,c", "north", "middle", "south"),
    "row names under numbers": labelled(",10,20,30", "north", "middle", "south"),
    "pandas": labelled(",0,1,2", 0, 1, 2),
    "pandas without an index": "0,1,2\n1.5,1200.25,7.0\n-4.0,2.0,3.125\n9.0,8.0,0.5\n",
    "years": "2020,2022,2024\n1.5,1200.25,7.0\n-4.0,2.0,3.125\n9.0,8.0,0.5\n",
    "numpy's comments": f"# 1,2,3\n{CLEAN}# 4 sources\n",
    "R": labelled('"","V1","V2","V3"', '"1"', '"2"', '"3"'),
    "coordinates": labelled("y/x,10,20,30", 5, 4, 3),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_heights(heights, form):
    assert heights(SAME[form]).tolist() == GRID


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",2,\nNA,,6\n,,\n7,#N/A,nan", [[NAN, 2, NAN], [NAN, NAN, 6], [NAN] * 3, [7, NAN, NAN]]),
        (",\n1,2\nNaN,NaN", [[NAN, NAN], [1, 2], [NAN, NAN]]),
        (",1,2,3\n4,5,6,7\n8,9,10,11\n12,13,14,15", np.r_[NAN, 1:16].reshape(4, 4)),
        ("0,1,2\n3,4,5", [[0, 1, 2], [3, 4, 5]]),
        ("1,2,3\n4,0.5,5", [[1, 2, 3], [4, 0.5, 5]]),
        ("1,2,3\n4.5,0.5,5.5", [[1, 2, 3], [4.5, 0.5, 5.5]]),
        ("0,1,2\n4.5,0.5,5.5", [[4.5, 0.5, 5.5]]),
        ("0,5,10,15,20\n4.5,0.5,5.5,1.5,2.5", [[4.5, 0.5, 5.5, 1.5, 2.5]]),
        ("0,1,2,3,4\n5,6,7,8,9", np.arange(10).reshape(2, 5)),
        ("a,b,c\n0,1,2\n3.0,1.0,5.0", [[0, 1, 2], [3, 1, 5]]),
        ("1,234\n5,678", [[1, 234], [5, 678]]),
        ("1,234;5\n6;7", [[1.234, 5], [6, 7]]),
        ("1.250;2.000", [[1.25, 2]]),
        ("1e-3,0.30000000000000004", [[0.001, 0.1 + 0.2]]),
        ("1\n2", [[1], [2]]),
    ],
)
def test_holes_and_look_alikes(heights, text, expected):
    assert np.array_equal(heights(text), expected, equal_nan=True)


def test_a_row_that_may_number_the_columns_must_be_named(heights):
    text = "0,1,2,3,4\n7,5,9,2,2\n"
    with pytest.raises(iso.IsoglError, match=r"line 1 counts the columns.*`header`"):
        heights(text)
    assert heights(text, header=True).tolist() == [[7, 5, 9, 2, 2]]
    assert heights(text, header=False).tolist() == [[0, 1, 2, 3, 4], [7, 5, 9, 2, 2]]
    assert heights("10,20,30\n" + CLEAN, header=True).tolist() == GRID


def test_an_ambiguous_mark_must_be_named(heights):
    with pytest.raises(iso.IsoglError, match=r"line 2: .*'1\.234'.*`decimal`"):
        heights("987;5\n1.234;6")
    assert heights("987;5\n1.234;6", decimal=",")[1, 0] == 1234
    assert heights("987;5\n1.234;6", decimal=".")[1, 0] == 1.234


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no numbers"),
        ("a,b\n", "no numbers"),
        ("1,2,3\n4,x,6", "line 2, column 2: 'x' is not a number"),
        ("1,2x,3\n4,5,6", "line 1, column 2: '2x'"),
        ("1,2\nx,4", "line 2, column 1: 'x'"),
        ("1,2\n3,1_0", "'1_0' is not"),
        ("1,5;2.5", "'2.5' is not"),
        ("1,2,3\n4,5", "line 2 has 2 cell"),
        (",10,20,30\n1,5,9,2\n2,6,1,8\n3,7,7,3", "heights or coordinates"),
        ("X,Y,Z\n0,0,5\n1,0,6\n0,1,7\n1,1,8", "line 1 heads a list of points"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (b"1\n" * 300_000, "lines are more"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_file_that_is_no_grid_names_its_cause(heights, text, cause):
    with pytest.raises(iso.IsoglError, match=rf"a\.csv: .*{cause}"):
        heights(text)


@pytest.mark.parametrize("gap", ["", ",,\n"])
def test_a_lone_number_above_full_rows_may_be_a_title(heights, gap):
    text = f"2024,,\n{gap}{CLEAN}"
    with pytest.raises(iso.IsoglError, match=r"line 1 holds one number.*`header`"):
        heights(text)
    assert heights(text, header=True).tolist() == GRID
    assert np.array_equal(heights(text, header=False)[0], [2024, NAN, NAN], equal_nan=True)
    assert all(heights(f"5,,\n{row}\n1,2,3\n").shape == (3, 3) for row in ("4,,6", ",4,6", "4,6,"))
