"""From a class list to the grades."""

import csv
import errno
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tuiyan import quiz
from tuiyan.quiz import classes, papers, records

SAVED = Path(__file__).parent / "saved"
CLASS = "学号,姓名\n001,张三\n002,=1+1\n003,<b>李_四$\n"


@pytest.fixture
def made(command, write, tmp_path):
    def make(*options):
        status, _, error = command(
            "quiz", "make", str(write(CLASS, "class.csv")), "--output", str(tmp_path / "q"), "--seed", "1", *options
        )
        assert status == 0, error
        return tmp_path / "q"

    return make


@pytest.mark.parametrize(
    "content",
    [
        "学号,姓名\n01,张三\n02,李 四\n".encode("gbk"),
        "學號\t姓名\n01\t张三\n\n02\t李 四\n".encode("utf-16"),
        "Class of autumn\nNo;NAME;Student ID\n1;张三;01\n2;李 四;02\n".encode(),
        "01,张三\n02,李 四\n".encode("utf-8-sig"),
        "学号,姓名,学号,姓名\n01,张三,02,李 四\n".encode(),
        "序号,学生学号,中文名\n1,01,张三\n2,02,李 四\n3,,\n共2人,,\n".encode(),
    ],
)
def test_class_lists_as_people_save_them(content, tmp_path):
    (tmp_path / "class.csv").write_bytes(content)
    assert classes.read_class(tmp_path / "class.csv") == [("01", "张三"), ("02", "李 四")]


def test_a_class_is_set_and_marked(made, command, tmp_path):
    folder = made()
    pages = [each.read_text("utf-8") for each in sorted((folder / "students").iterdir())]
    assert len({page.partition("<h2")[2] for page in pages}) == 3
    assert "<b>李" not in pages[2]
    stored = records.read_quiz(folder / "teacher/quiz.json")
    headings = next(csv.reader((folder / "teacher/answers.csv").read_text("utf-8-sig").splitlines()))
    rows = [
        [int(each.number), "", *(part.key for exercise in each.exercises for part in exercise.parts)]
        for each in stored[:2]
    ]
    rows[1][3:5] = ["99, 99", "=A1"]
    with (tmp_path / "answers.csv").open("w", encoding="gbk", newline="") as file:
        csv.writer(file).writerows([headings, *rows])
    assert "misread" in command("quiz", "mark", folder / "teacher/quiz.json", tmp_path / "answers.csv")[2]
    (tmp_path / "answers.csv").write_text((tmp_path / "answers.csv").read_text("gbk"), "utf-8")
    assert (
        command(
            "quiz",
            "mark",
            str(folder / "teacher/quiz.json"),
            str(tmp_path / "answers.csv"),
            "--output",
            str(tmp_path / "g.csv"),
        )[0]
        == 0
    )
    _, *grades = csv.reader((tmp_path / "g.csv").read_text("utf-8-sig").splitlines())
    assert [row[2] for row in grades] == [str(len(headings) - 2), str(len(headings) - 4), ""]
    assert grades[1][-1].startswith("1b: ")
    assert not [cell for row in grades for cell in row if cell.startswith(("=", "+", "-", "@"))]
    assert "in use" in command("quiz", "make", "--output", str(folder))[2]


@pytest.mark.parametrize("format", ["html", "markdown", "latex"])
def test_a_paper_is_the_same_whatever_the_answers(format):
    exercises = [quiz.exercise(kind, 1) for kind in quiz.KINDS]
    blanked = [
        quiz.Exercise(
            each.given,
            [
                quiz.Part(part.prompt, part.form, None, part.detail * 1 if part.form == "choice" else None)
                for part in each.parts
            ],
            None,
            each.title,
        )
        for each in exercises
    ]
    first, second = (
        papers.question_paper("T", papers.Paper("1", "", each), format, "en") for each in (exercises, blanked)
    )
    assert first == second


@pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is not installed")
def test_latex_compiles_with_chinese(command, write, tmp_path):
    students = str(write("id,name\n1,李_四$\n", "class.csv"))
    command(
        "quiz",
        "make",
        students,
        "--kinds",
        "all",
        "--level",
        "1",
        "--format",
        "latex",
        "--lang",
        "zh",
        "--seed",
        "0",
        "--output",
        str(tmp_path / "q"),
    )
    for name in ("papers.tex", "teacher/key.tex"):
        done = subprocess.run(
            ["xelatex", "-halt-on-error", name], cwd=tmp_path / "q", capture_output=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == 0, done.stdout[-900:]


def test_moodle_holds_each_version_with_its_answers(made):
    folder = made("--moodle", "--kinds", "backprop")
    questions = ElementTree.parse(folder / "teacher/moodle.xml").findall("question[@type='cloze']/questiontext/text")
    for question, paper in zip(questions, records.read_quiz(folder / "teacher/quiz.json"), strict=True):
        found = [float(each) for each in re.findall(r"\{1:NUMERICAL:=([^:]+):", question.text)]
        assert found == pytest.approx([each for part in paper.exercises[0].parts for each in part.answer])


def test_a_quiz_of_format_1_is_marked_the_same(command, tmp_path):
    if os.environ.get("TUIYAN_ADD_SAMPLES") and not SAVED.exists():
        command(
            "quiz",
            "make",
            "--kinds",
            "river heuristic perceptron astar",
            "--seed",
            "1",
            "--output",
            str(tmp_path / "q"),
        )
        SAVED.mkdir()
        (paper,) = records.read_quiz(shutil.copy(tmp_path / "q/teacher/quiz.json", SAVED / "quiz-1.json"))
        with (SAVED / "answers.csv").open("w", encoding="utf-8", newline="") as file:
            keys = [part.key for each in paper.exercises for part in each.parts]
            csv.writer(file).writerows(
                [["id", *(name for each in records.labels(paper.exercises) for name in each)], [1, *keys[:-1], 0]]
            )
    _, output, _ = command("quiz", "mark", str(SAVED / "quiz-1.json"), str(SAVED / "answers.csv"), "--json")
    found = json.loads(output)
    assert found["students"][0]["total"] == found["points"] - 1


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [('"version": 1', '"version": 2', "later version"), ('"walk"', '"x"', "not a whole"), ("}]}", "", "not a whole")],
)
def test_a_damaged_quiz_is_refused(command, write, old, new, told):
    damaged = write((SAVED / "quiz-1.json").read_text("utf-8").replace(old, new), "quiz.json")
    assert told in command("quiz", "mark", str(damaged), str(SAVED / "answers.csv"))[2]


@pytest.mark.parametrize(
    "content",
    [
        "Ann Lee\nBo Wu\n",
        "Name\nAnn, Lee\nBo, Wu\n",
        "Name\nAnn Lee\nBo Wu\n",
        "1 Ann Lee\n2 Bo Wu\n",
        "2023级名单\nAnn Lee\nBo Wu\n",
        "Name,Sex\nAnn Lee,F\nBo Wu,M\n",
    ],
)
def test_names_alone_are_numbered(write, content):
    assert classes.read_class(write(content)) == [("1", "Ann Lee"), ("2", "Bo Wu")]


def test_an_unknown_column_of_numbers_is_not_passed_over(write, command):
    assert "Head the columns" in command("quiz", "make", write("Code,Name\n2301,Ann\n2302,Bo\n"))[2]


def test_a_name_beside_the_id_of_another_is_refused(made, command, write):
    folder = made()
    sheet = (folder / "teacher/answers.csv").read_text("utf-8").replace("002,'=1+1", "002,张三")
    assert "is not" in command("quiz", "mark", folder / "teacher/quiz.json", write(sheet))[2]


@pytest.mark.parametrize(
    "content",
    ["张三,李四\n王五,赵六\n", "姓名\n张三 李四\n王五 赵六\n", "Ann,Bo\nCy,Di\n", "Ann Lee,Bo Wu\nCy Ho,Di Ma\n"],
)
def test_names_side_by_side_are_not_made_one_student(write, command, tmp_path, content):
    assert "Head the columns" in command("quiz", "make", write(content), "--output", tmp_path / "q")[2]


def test_a_full_disk_leaves_no_papers_without_a_key(command, tmp_path, monkeypatch):
    def fail_at_last(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    room, line = iter(range(3)), ("quiz", "make", "--kinds", "cnn", "--output", tmp_path / "q")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail_at_last)
        assert "No space" in command(*line)[2]
    assert not list((tmp_path / "q").iterdir())
    assert command(*line)[0] == 0
