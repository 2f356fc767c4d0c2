"""The working says what the search did."""

import itertools
import re

from hypothesis import given, settings
from strategies import conventions, mazes, routes

from tuiyan import search
from tuiyan.core.language import LANGUAGES

EDGES = [("S", "A", 1), ("S", "B", 4), ("A", "B", 2), ("A", "G", 9), ("B", "G", 3)]


def rows(working):
    table = working.tables[0]
    return [table.final_row(row, "en") for row in range(len(table.rows))]


def test_the_table_is_the_one_worked_by_hand():
    route = search.Route.from_edges(EDGES, "S", "G", directed=True, heuristic={"S": 5, "A": 4, "B": 2})
    assert rows(search.astar(route, record=True).working) == [
        ["", "", "", "", "", "S[0+5=5]", "–"],
        ["1", "S", "0", "5", "5", "A[1+4=5], B[4+2=6]", "S"],
        ["2", "A", "1", "4", "5", "B[3+2=5], G[10+0=10]", "S, A"],
        ["3", "B", "3", "2", "5", "G[6+0=6]", "S, A, B"],
        ["4", "G", "6", "0", "6", "–", "S, A, B, G"],
    ]


@settings(max_examples=300)
@given(routes(), conventions(ties=("low-h", "oldest", "newest", "name")))
def test_each_row_takes_the_node_that_the_row_above_lists_first(route, options):
    found = search.solve(route, record=True, engine="python", **options)
    assert found == search.solve(route, engine="python", **options)
    headings, table = [str(heading) for heading in found.working.tables[0].headings], rows(found.working)
    node, waiting = headings.index("Node"), next(c for c, name in enumerate(headings) if name.startswith("OPEN"))
    for above, row in itertools.pairwise(table):
        assert not row[node] or row[node] == re.match(r"\d+", above[waiting])[0]


@settings(max_examples=40)
@given(routes() | mazes() | mazes(weighted=True), conventions())
def test_every_working_renders_in_every_format(problem, options):
    working = search.solve(problem, record=True, engine="python", **options).working
    for format, language in zip(("text", "markdown", "latex", "html"), LANGUAGES * 2, strict=False):
        assert re.search("Answer|答案|answer", working.render(format, language))


def test_a_step_points_at_the_line_that_took_it():
    working = search.uniform_cost(search.Route.from_edges(EDGES, "S", "G"), record=True).working
    lines = {
        str(step.sentence): working.code.lines[step.line - working.code.first_line]
        for step in working.steps
        if step.line
    }
    assert "frontier.pop()" in lines["Take S from OPEN: its g = 0 is the least."]
    assert "frontier.push(child" in lines["A joins OPEN."]
    assert "is_goal" in lines["G is a goal."]


def test_a_long_run_keeps_its_start_its_end_and_the_right_answer():
    found = search.breadth_first(search.SlidingPuzzle("867/254/301"), record=True)
    told = [str(step.sentence) for step in found.working.steps]
    assert (found.cost, told[0], told[-1][:8]) == (31, "Put the start, 867/254/301, in OPEN.", "Move 31:")
    assert len(told) < 25_100
    assert any(sentence.startswith("The search goes on") for sentence in told)
