import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiyan import InputError
from tuiyan.files import Source, read_tables
from tuiyan.files.numbers import NumberError, read_numbers

SIMPLIFIED = [
    "北京,天津,1\n",
    "起点,终点,距离\n北京,石家庄,3\n",
    "乌鲁木齐 兰州 1626\n兰州 西安 503\n",
    "北京，上海，12\n",
]
TRADITIONAL = ["台北,台中,1\n", "起點,終點,距離\n台北,新竹,3\n新竹,高雄,9\n", "嘉義 台南 60\n台南 高雄 45\n"]
WESTERN = ["from,to,km\nMünchen,Köln,570\nKöln,Düsseldorf,40\n", "Orléans;Besançon;300\nNîmes;Orléans;500\n"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, encoding) for text in SIMPLIFIED for encoding in ("gbk", "utf-8", "utf-8-sig", "utf-16")]
    + [(text, encoding) for text in TRADITIONAL for encoding in ("cp950", "gbk")]
    + [(text, "cp1252") for text in WESTERN],
)
def test_short_files_are_decoded(text, encoding):
    assert Source.from_bytes("file", text.encode(encoding)).text == text


@pytest.mark.parametrize("separator", [",", ";", "\t", "，", " ", "|", ", "])
def test_the_separator_is_found(separator):
    text = "Roads of 2024\r\n\r\n" + f"A{separator}B{separator}1\r\nB{separator}C{separator}2\r\n"
    assert read_tables(Source.from_text(text))[0].rows[-2:] == [(3, ["A", "B", "1"]), (4, ["B", "C", "2"])]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "2"], [1.5, 2]),
        (["1,234.5"], [1234.5]),
        (["1.234,5"], [1234.5]),
        (["１２．５"], [12.5]),
        (["1 234"], [1234]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, numbers):
    assert read_numbers(cells) == numbers


@pytest.mark.parametrize("cells", [["1,234"], ["1,5", "2.5"], ["twelve"]])
def test_ambiguous_numbers_are_refused(cells):
    with pytest.raises(NumberError):
        read_numbers(cells)


def test_gzip_that_unpacks_past_the_limit_is_refused():
    with pytest.raises(InputError, match="larger than the limit"):
        Source.from_bytes("bomb.gz", gzip.compress(bytes(5 << 20)), most=2 << 20)


@given(st.sampled_from([b"", b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b'a,"']), st.binary(max_size=200))
def test_any_bytes_give_rows_or_a_message_that_names_the_file(mark, content):
    try:
        found = all(table.rows for table in read_tables(Source.from_bytes("some.file", mark + content)))
    except InputError as error:
        found = "some.file" in str(error)
    assert found


def test_utf8_with_one_odd_character_is_not_taken_for_another_encoding():
    text = "x,Left,Middle,Right\nUp,3.5,1,2\nDown,−2,4,1500\n"
    assert Source("a.csv", text.encode()).text == text
