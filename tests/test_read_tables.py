"""Files as users save them give the clean file's result, or a message that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

from neighborwood.base.errors import InputError
from neighborwood.config.files import Source
from neighborwood.read.tables import frame_table, read_table
from project import REPOSITORY

CLEAN = "espèce,diamètre,x\nhêtre,12.5,1\nchêne,,2\nérable,1030.25,-3\nhêtre,7,4\n"
FRAME = pd.DataFrame(
    {
        "espèce": ["hêtre", "chêne", "érable", "hêtre"],
        "diamètre": [12.5, np.nan, 1030.25, 7],
        "x": [1, 2, -3, 4],
    }
)
FRENCH = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN.encode(),
    "semicolons and decimal commas": FRENCH.encode(),
    "thousands points": FRENCH.replace("1030", "1.030").encode(),
    "thousands spaces": FRENCH.replace("1030", "1\u202f030").encode(),
    "thousands commas": CLEAN.replace("1030.25", '"1,030.25"').encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "tabs and decimal commas": FRENCH.replace(";", "\t").encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Windows": FRENCH.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "decomposed accents": CLEAN.replace("è", "e\u0300").replace("ê", "e\u0302", 1).encode(),
    "typographic minus": CLEAN.replace("-", "−").encode(),
    "title": f"Inventaire, parcelle 3\n\n{CLEAN}".encode(),
    "padded title": f"Inventaire;;\nAuteur;ONF;\n;;\n{FRENCH}".encode(),
    "separator line": f"sep=;\n{FRENCH}".encode(),
    "empty rows": CLEAN.replace("\nchêne", "\n\n,,\n  \nchêne").encode() + b"\n,,\n",
    "header case and spaces": CLEAN.replace("espèce,diamètre,x", " ESPÈCE , Diamètre,X ").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "row names from R": FRAME.to_csv(na_rep="NA").encode(),
    "NULL": CLEAN.replace(",,", ",NULL,").encode(),
}


def read(tmp_path, content, name="plants.csv", expect=(), **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(Source(path=str(tmp_path / name), **options), expect)


def assert_is_clean(table):
    assert table.labels("espèce").tolist() == FRAME["espèce"].tolist()
    for name in ("diamètre", "x"):
        np.testing.assert_array_equal(table.numbers(name), FRAME[name])


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, way):
    assert_is_clean(read(tmp_path, SAVED[way]))


def test_gzip_and_a_named_encoding(tmp_path):
    assert_is_clean(read(tmp_path, gzip.compress(SAVED["tabs"]), "plants.tsv.GZ"))
    assert_is_clean(read(tmp_path, CLEAN.encode("mac_roman"), encoding="mac-roman"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_lone_accent_at_the_end_of_a_large_file(tmp_path, encoding):
    text = "species,note\n" + f"oak,{'x' * 200}\n" * 55_000 + "hêtre,x\n"
    assert read(tmp_path, text.encode(encoding)).text("species").iloc[-1] == "hêtre"


def test_a_workbook_is_searched_for_the_sheet_and_its_header(tmp_path):
    path = tmp_path / "plants.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Surveyed in May"]}).to_excel(book, sheet_name="notes")
        FRAME.to_excel(book, sheet_name="2018", index=False, startrow=3, startcol=2)
    table = read_table(Source(path=str(path)), ["x"])
    assert_is_clean(table)
    assert table.cells.index[0] == 5
    assert_is_clean(read_table(Source(path=str(path), sheet=2018)))
    with pytest.raises(InputError, match="several tables: notes, 2018"):
        read_table(Source(path=str(path)))
    with pytest.raises(InputError, match="Did you mean 'notes'"):
        read_table(Source(path=str(path), sheet="note"))


def test_r_files(tmp_path):
    frame = FRAME.astype({"espèce": "category"})
    rdata.write_rda(tmp_path / "two.RData", {"plants": frame, "counts": np.array([0, 2, 1])})
    assert_is_clean(read_table(Source(path=str(tmp_path / "two.RData"), object="plants")))
    vector = read_table(Source(path=str(tmp_path / "two.RData"), object="counts"))
    assert vector.counts("counts").tolist() == [0, 2, 1]
    rdata.write_rds(tmp_path / "one.rds", frame)
    assert_is_clean(read_table(Source(path=str(tmp_path / "one.rds"))))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=20))
def test_numbers_survive_to_the_last_bit(numbers):
    assert frame_table(pd.DataFrame({"v": numbers}), "frame").numbers("v").tolist() == numbers


def test_missing_codes_and_renamed_columns(tmp_path):
    table = read(tmp_path, "a,D\n1,-999.0\n2,?\n3,4\n", missing=[-999, "?"], rename={"d": "dbh"})
    np.testing.assert_array_equal(table.numbers("dbh"), [np.nan, np.nan, 4])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,v\n1,2\n\n2,12cm\n", r"column 'v', row 4: '12cm' is not a number"),
        ("a,v\n1,2\n2,inf\n", "row 3: 'inf' is not a number"),
        ('a,v\n1,"1,234"\n2,5\n', "row 2: '1,234' could have a decimal mark or a thousands"),
        ("a;v\n1,5;1.234\n2,5;5\n", "row 2: '1.234' could have a decimal mark or a thousands"),
        ("a;v\n1;1,5\n2;2.5\n", "row 2: '1,5' does not have the decimal mark"),
        ("a,v\n1,2\n2,3,5\n3,4\n", "row 3: more cells than the header"),
        ("a,v\n" + "1,2\n" * 80 + "2,3,5,6\n", "line 82"),
        ('a,v\n1,"2\n2,3\n', "stray quote"),
        ("a,v\nm,cm\n1,2\n3,4\n", "row 2: text stands above the numbers"),
        ("a,v\n1,2\n2,3\nTotal,5\n", "row 4: 'Total' looks like a summary"),
        ("a,v,v\n1,2,3\n", "2 columns named 'v'"),
        ("a,vv\n1,2\n", "no column 'v'. Did you mean 'vv'"),
        ("a,v\n", "no table with a header and rows"),
        ("", "is empty"),
        (b"PK\x03\x04\0\0\0", "is not text"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(tmp_path, content).numbers("v")
    assert "plants.csv" in str(refusal.value)


@pytest.mark.parametrize("name", ["a.xlsx", "a.rda", "a.csv.gz"])
def test_a_damaged_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="is damaged"):
        read(tmp_path, CLEAN, name)


def test_a_stated_decimal_mark_settles_the_doubt(tmp_path):
    content = 'a,v\n1,"1,234"\n'
    assert read(tmp_path, content, decimal=".").numbers("v").item() == 1234
    assert read(tmp_path, content, decimal=",").numbers("v").item() == 1.234


@pytest.mark.parametrize(
    "dates",
    [
        ("2013-02-01", "2018-07-13 00:00:00"),
        ("01/02/2013", "13/07/2018"),
        ("2/1/13", "7/13/18"),
        ("1.2.2013", "13.07.2018"),
        ("1 Feb 2013", "13 Jul 2018"),
        ("20130201", "20180713"),
        ("41306", "43294"),
    ],
)
def test_dates_in_any_usual_spelling(tmp_path, dates):
    years = read(tmp_path, "a,date\n1,{}\n2,{}\n3,NA\n".format(*dates)).years("date").to_numpy()
    assert (years[1] - years[0]) * 365.25 == pytest.approx(1988)
    assert years[0] == pytest.approx(2013.09, abs=0.01)
    assert np.isnan(years[2])


def test_dates_that_could_be_read_two_ways_need_a_format(tmp_path):
    content = "a,date\n1,01/02/2013\n2,03/02/2013\n"
    with pytest.raises(InputError, match=r"row 2 .* day or the month first"):
        read(tmp_path, content).years("date")
    years = read(tmp_path, content, date_format="%d/%m/%Y").years("date")
    assert years.diff().iloc[1] * 365.25 == pytest.approx(2)


def test_two_spellings_of_a_level_are_refused(tmp_path):
    with pytest.raises(InputError, match="row 4: 'Oak' is also spelled 'oak'"):
        read(tmp_path, "a,sp\n1,oak\n2,oak\n3,Oak\n").labels("sp")


def test_r_columns_of_every_class():
    table = read_table(Source(path=str(REPOSITORY / "tests/stored/r/classes.rds")))
    assert table.cells.to_dict("list") == {
        "id": ["9007199254740993", "", "3"],
        "tag": ["100000000000", "123456789012", "0.5"],
        "soil": ["clay", "", "sand"],
        "vigor": ["low", "high", ""],
        "light": ["-1", "0", "1"],
        "shade.1": ["1", "2", "3"],
        "shade.2": ["4", "5", "6"],
        "date": ["2018-06-30", "", "1999-12-31"],
    }


def test_an_r_file_is_in_the_encoding_that_its_header_names():
    table = read_table(Source(path=str(REPOSITORY / "tests/stored/r/windows.rds")))
    assert list(table.text("species")) == ["hêtre"]
