"""CSV files as people save them, and as Horizon writes them."""

import pytest

from horizon.capture.csv_rows import read_rows, written_rows

ROWS = [{"Name": "Åse, Jr.", "Total": "4,50"}, {"Name": "Bo", "Total": ""}]


@pytest.mark.parametrize(
    "text",
    [
        'Name,Total\n"Åse, Jr.","4,50"\nBo,\n',
        "Name;Total\r\nÅse, Jr.;4,50\r\nBo;\r\n",
        "Name\tTotal\rÅse, Jr.\t4,50\rBo",
        "sep=;\nName;Total\nÅse, Jr.;4,50\nBo;\n",
        'Name , Total,,\n\n"Åse, Jr.", "4,50",,\n,,,\n Bo ,,,\n\n',
    ],
)
def test_the_ways_to_save_a_table_give_the_same_rows(text):
    assert read_rows(text) == ROWS


def test_a_title_is_no_header_but_a_single_column_is():
    assert read_rows("Orders in May\n\nName,Total\nAda,1\n") == [{"Name": "Ada", "Total": "1"}]
    assert read_rows("Name\nAda\nBo\n") == [{"Name": "Ada"}, {"Name": "Bo"}]
    assert read_rows("") == []


@pytest.mark.parametrize(
    ("text", "cause"), [("Name,Total\nAda,4,50\n", "line 2 has 3 cells"), ("Name,Name\nA,B\n", "two columns")]
)
def test_what_has_two_readings_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_rows(text)


def test_written_rows_are_read_back_and_run_no_formula():
    assert read_rows(written_rows(ROWS).decode("utf-8-sig")) == ROWS
    cells = ["=1+1", "@SUM(A1)", "-2+3", "-4.50", "+47 555 0109", None]
    assert written_rows([cells]) == b"'=1+1,'@SUM(A1),'-2+3,-4.50,+47 555 0109,\r\n"
    assert written_rows([{"a": 1}, {"b": 2}]) == b"a,b\r\n1,\r\n,2\r\n"
