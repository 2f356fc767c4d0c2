import gzip

import openpyxl
import pytest
from hypothesis import given
from strategies import routes

from tuiyan import InputError, search
from tuiyan.files import Source
from tuiyan.search.formats.roads import spell_roads


def roads(network):
    arcs = zip(*(column.tolist() for column in network.arcs()), strict=True)
    return {(str(network.names[a]), str(network.names[b]), cost / network.scale) for a, b, cost in arcs}


@pytest.mark.parametrize(
    "text",
    [
        "北京,天津,1.5\n天津,济南,6\n",
        "起点,终点,距离\r\n北京,天津,1.5\r\n\r\n天津,济南,6\r\n,,\r\n",
        "华北公路里程表\n\n序号,出发地,目的地,里程（公里）\n1,北京,天津,1.5\n2,天津,济南,6\n数据来源：课本\n",
        "Cost;TO;From\n1,5;天津;北京\n6;济南;天津\n",
        "北京 天津 1.5\n天津\u3000济南  6",
        "甲地\t乙地\t多远\n北京\t天津\t1.5\n天津\t济南\t6\n",
        "起点，终点，距离\n北京，天津，１．５\n天津，济南，６\n",
    ],
)
@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig"])
def test_edge_lists_as_people_save_them(write, text, encoding):
    network = search.read_network(write(text, encoding=encoding), directed=True)
    assert roads(network) == {("北京", "天津", 1.5), ("天津", "济南", 6)}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Xi'an,Jinan,1\nJINAN.,Wuhan,1\nＷｕｈａｎ,xi'an,1", ["Xi'an", "Jinan", "Wuhan"]),
        ("S,a,1\na,s,1\n", ["S", "a", "s"]),
        ("aBcd,AbCd,1\nabcd,ABCD,1\n", ["aBcd", "AbCd", "abcd", "ABCD"]),
    ],
)
def test_letter_case_parts_symbols_and_codes_but_not_words(write, text, names):
    assert search.read_network(write(text)).names == names


def test_a_place_with_no_estimate_beside_it_is_not_taken_for_a_title(write):
    with pytest.raises(InputError, match="line 2: The heuristic value is missing"):
        search.read_heuristic(write("node,h\nLhasa,\nXining,1\n"), search.city_map("en"))


@pytest.mark.parametrize(
    ("text", "count"),
    [("s,u,10\nu,v,1\nv,y,4\n", 3), ("u,v\nv,w\n", 2), ("u,v\na,b\n", 1), ("4 3\n1 2 1\n2 3 1\n3 4 9\n", 3)],
)
def test_roads_are_told_from_headers_and_counts(write, text, count):
    assert len(roads(search.read_network(write(text), directed=True))) == count


def test_a_node_may_be_called_h(write):
    network = search.Network.from_edges([("A", "H"), ("H", "G")])
    assert search.read_heuristic(write("A,2\nH,1\nG,0\n"), network) == {"A": 2, "H": 1, "G": 0}


@pytest.mark.parametrize(
    ("text", "cost"),
    [("####\nS  #\n## #\n    \n#G##\n", 6), ("S#G\n # \n   \n", 6), ("S 1 1\n1 1 G\n", 3), ("S1G\n...\n", 4)],
)
def test_rows_of_spaces_and_grids_of_ones(write, text, cost):
    assert search.solve(search.read_maze(write(text))).cost == cost


def test_a_workbook_with_roads_estimates_and_a_margin(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Roads"], [], [None, "from", "to", "cost"], [None, 1, "B", 2.5], [None, "B", "C", 1]]:
        book.active.append(row)
    estimates = book.create_sheet("h")
    estimates.append(["node", "h"])
    estimates.append(["b", 1])
    book.save(file := tmp_path / "roads.xlsx")
    network = search.read_network(file, directed=True)
    assert roads(network) == {("1", "B", 2.5), ("B", "C", 1)}
    assert search.read_heuristic(file, network) == {"B": 1}


def test_gzipped_dimacs_with_coordinates(write):
    arcs = write(gzip.compress(b"c note\np sp 3 2\na 1 2 5\na 2 3 5\n"), "small.gr.gz")
    network = search.read_network(arcs, coordinates=write("v 1 0 0\nv 2 3 4\nv 3 6 8\n", "small.co"))
    assert roads(network) == {("1", "2", 5), ("2", "3", 5)}
    assert search.Route(network, 1, 3).heuristic(0) == 10


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A,B,1\nB,C,-2\n", "line 2: The road from"),
        ("A,B,1\n\nB,C,NaN\n", "line 3: The road from"),
        ("A,B,1\nB,C\n", "line 2: The cost is missing"),
        ("A,B,1\nB,C,far\n", 'line 2: "far" is not a number'),
        ("A;B;1,234\n", "could mean 1234 or 1.234"),
        ("from,to,distance,time\nA,B,1,2\n", "--cost-column"),
        ("起点,终点,票价,时间\nA,B,1,9\n", "--cost-column"),
        ("起点,终点,车次\nA,B,1461\n", 'Is "车次" the cost'),
        ("起点,终点,车程\nA,B,约1小时\n", 'Is "车程" the cost'),
        ("from,to,price\nA,B,USD 1\n", "not a number"),
        ("5 3\n1 2\n2 3\n4 5\n", "line 1: Is this a road"),
        ("p sp 2 5\na 1 2 3\n", "cut short"),
        ("p sp 2 2\na 1 2 3\na 2 x 1\n", "line 3"),
        ("\n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not text"),
    ],
)
def test_a_faulty_edge_list_is_refused_with_its_place(write, text, words):
    with pytest.raises(InputError, match=words):
        search.read_network(write(text, "roads.txt"))


@given(routes())
def test_spelled_roads_read_back(route):
    text = spell_roads(route.network, {})
    assert roads(search.read_network(Source.from_text(text), directed=route.network.directed)) == roads(route.network)


@pytest.mark.parametrize(
    "text",
    [
        "S#G\n...\n",
        "s # g\r\n. . .\r\n\r\n",
        "S,1,G\n0,0,0\n",
        "#####\n#S#G#\n#   #\n#####\n",
        "起墙终\n．．．\n",
        "S1G\n000",
    ],
)
def test_typed_mazes(write, text):
    assert search.solve(search.read_maze(write(text, "maze.txt"))).actions == ["down", "right", "right", "up"]


def test_a_number_is_the_cost_of_entering_a_cell(write):
    assert search.solve(search.read_maze(write("S9G\n.2.\n"))).cost == 5


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("S..\n..\n..G\n", "line 2: This row has 2 cells"),
        ("S.?G\n", 'line 1: "\\?" is not a cell'),
        ("S.\nSG\n", "line 2: The maze has more than one start"),
        ("####\nS  #\n\n#G##\n", "line 3: Is this empty line"),
        ("S..\n", "needs a start and a goal"),
        ("type octile\nheight 3\nwidth 2\nmap\n..\n..\n", "declares 3 rows"),
    ],
)
def test_a_faulty_maze_is_refused_with_its_place(write, text, words):
    with pytest.raises(InputError, match=words):
        search.read_maze(write(text))


@pytest.mark.parametrize(
    "board",
    [
        "283/164/705",
        "2 8 3 1 6 4 7 0 5",
        "283164705",
        "2,8,3;1,6,4;7,_,5",
        "[[2, 8, 3], [1, 6, 4], [7, 0, 5]]",
        "２８３\n１６４\n７空５",
        [[2, 8, 3], [1, 6, 4], [7, 0, 5]],
    ],
)
def test_spellings_of_a_board(board):
    assert search.SlidingPuzzle(board).start == (2, 8, 3, 1, 6, 4, 7, 0, 5)


@pytest.mark.parametrize(
    ("board", "words"),
    [
        ("283/16/705", "Row 2 has 2 cells"),
        ("283/164/725", "Tile 2 appears 2 times"),
        ("1 2 3 4 5 0", "square"),
        ("12/39", '"9"'),
    ],
)
def test_a_faulty_board_is_refused(board, words):
    with pytest.raises(InputError, match=words):
        search.SlidingPuzzle(board)
