"""Files as their owners saved them, and the honesty of the report."""

import json

import numpy as np
import pandas as pd
import pytest

from tuiyan import InputError, learn

CLEAN = "city,price,day\nXian,1234.5,2024-01-31\nWuhan,,2024-02-01\nXian,-0.25,2024-03-05\n"


@pytest.mark.parametrize(
    "text",
    [
        "city;price;day\nXian;1.234,5;31.01.2024\nWuhan;?;01.02.2024\nXIAN;-0,25;05.03.2024\n",
        'Sales, by city\n\ncity,price,day,\nXian,"$1,234.50",1/31/2024,\n,,,\n'
        "Wuhan,N/A,2/1/2024,\nXian ,(0.25),3/5/2024,\nTotal,1234.25,\nSource: us\n",
        "sep=;\ncity;price;day\n;€;\nXian;1234,5;2024-01-31"
        + ";" * 5000
        + "\nWuhan;;2024-02-01\nXian;-0,25;2024-03-05\n",
        CLEAN.replace("\n", ',""' * 30 + "\n"),
        "city\tprice\tday\nXian\t１２３４．５\t2024年1月31日\ncity\tprice\tday\nWuhan\t#N/A\t1 Feb "
        "2024\nXian.\t-25%\t2024/3/5\n",
    ],
)
def test_other_spellings_give_the_same_table(write, text):
    pd.testing.assert_frame_equal(*(learn.read_table(write(each)).reset_index(drop=True) for each in (text, CLEAN)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\n01/02/2024,1\n03/04/2024,2\n", "day could be first or second"),
        ("a;b\n1,500;1\n2,250;2\n", "could mean"),
        ("a,b\n", "no rows"),
        pytest.param("a,b\n" + "1," * 9000 + "\n" + "1,2\n" * 9000, "most have far fewer", id="one long row"),
        ("a,b\n" + "1,2\n" * 300 + "1,2,3\n", "line 302"),
    ],
)
def test_what_is_unclear_is_refused(write, text, words):
    with pytest.raises(InputError, match=words):
        learn.read_table(write(text))


def test_a_table_with_no_header_loses_no_row(write):
    assert learn.read_table(write("5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,versicolor\n")).shape == (3, 3)


@pytest.mark.parametrize(
    ("name", "target", "rows", "left_out"),
    [
        ("titanic.csv", "survived", 891, ["PassengerId", "Name", "Ticket", "Cabin"]),
        ("penguins.csv", "sex", 333, []),
        ("winequality-red.csv", "quality", 1599, []),
        ("spambase.csv.gz", "spam", 4601, []),
        ("california-housing.csv.gz", "median_house_value", 20640, []),
        ("zh/nbs-province-gdp.csv", "2024年", 31, ["地区"]),
        ("zh/fengyuan-air-2014.csv", "測項", 4320, ["測站"]),
        ("zh/ancient-glass.xlsx", "类型", 58, ["文物编号"]),
        ("zh/ancient-glass.xlsx", "氧化铅(PbO)", 58, ["文物采样点"]),
    ],
)
def test_real_files(data, command, name, target, rows, left_out):
    status, output, _ = command("learn", "fit", data / "tables" / name, "--target", target, "--trees", 15, "--json")
    found = json.loads(output)
    assert (status, found["rows"], [each["name"] for each in found["columns"] if each["left_out"]]) == (
        0,
        rows,
        left_out,
    )
    own, baseline = (list(found["scores"][model].values())[-1] for model in ("boosting", "baseline"))
    assert own.get("accuracy", own.get("r2")) > baseline.get("accuracy", baseline.get("r2"))


@pytest.mark.parametrize(("rows", "times"), [(300, 2), (300, 4), (1500, 2)])
def test_noise_cannot_be_learned_even_when_every_row_is_repeated(rows, times):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 3))).assign(y=random.integers(2, size=rows))
    found = learn.evaluate(pd.concat([table] * times), "y", ["tree"])
    scores = [each["accuracy"] for each in found.trials["tree"].scores.values()]
    assert (scores[0], found.copies) == (1, rows * (times - 1))
    assert max(scores[1:]) < 0.6


def test_fit_save_predict(command, write, tmp_path):
    table = write("code,size,kind\n" + "".join(f"0{n % 3},{n % 7},{'=big' if n % 3 else 'small'}\n" for n in range(30)))
    model, new, output = (
        tmp_path / "m.safetensors",
        write("Size,note,CODE\n3,=1+1,00\n,x,02\n", "new.csv"),
        tmp_path / "out.csv",
    )
    assert command("learn", "fit", table, "--model", "tree", "--save", model)[0] == 0
    assert command("learn", "predict", model, new, "--output", output)[0] == 0
    assert output.read_text("utf-8-sig").splitlines()[1:] == ["3,'=1+1,00,small,0.0,1.0", ",x,02,'=big,1.0,0.0"]
    for arguments in (
        ("fit", table, "--save", table),
        ("predict", model, new, "--output", new),
        ("predict", model, new, "--output", model),
    ):
        assert "overwritten" in command("learn", *arguments)[2]


def test_a_model_remembers_the_decimal_mark(command, write, tmp_path):
    table = write("price;y\n950;no\n980,5;no\n1.200;yes\n1.500,25;yes\n2.100;yes\n800;no\n")
    command("learn", "fit", table, "--model", "tree", "--save", tmp_path / "m")
    found = command("learn", "predict", tmp_path / "m", write("price;note\n1.200;a\n950;c\n", "new.csv"), "--json")[1]
    assert json.loads(found)["predictions"] == ["yes", "no"]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("x,y\n1,Yes\n2,yes\n3,No\n4,no\n", ["If x ≤ 2.5, then y = Yes.", "If x > 2.5, then y = No."]),
        ("x,y\n1,+\n2,+\n3,-\n4,-\n", ["If x ≤ 2.5, then y = +.", "If x > 2.5, then y = -."]),
        ("t,y\nx,ill\n,well\nx,ill\n,well\n", ["If t is missing, then y = well.", "If t = x, then y = ill."]),
        (
            "n,x,y\n甲,1,2\n甲,2,4\n小计,3,6\n甲,2,4\n合计,5,10\n平均,1.7,3.3\n",
            ["If x ≤ 1.5, then y = 2.", "If x > 1.5, then y = 4."],
        ),
    ],
)
def test_cells_mean_what_their_owners_meant(command, write, text, rules):
    assert sorted(json.loads(command("learn", "tree", write(text), "--json")[1])["rules"]) == sorted(rules)


def test_dates_and_numbers_are_not_taken_for_each_other():
    dates, serials = (
        pd.DataFrame({"day": days}) for days in (pd.date_range("2024-01-01", periods=4), range(45292, 45296))
    )
    for taught, asked in ((dates, serials), (serials, dates)):
        with pytest.raises(InputError, match="in training, but holds"):
            learn.LinearRegression().fit(taught, [1, 2, 3, 4]).predict(asked)


def test_a_first_row_of_minus_signs_is_data(write):
    assert len(learn.read_table(write("a,b\n-,-\n+,-\n-,+\n+,+\n"))) == 4


@pytest.mark.parametrize("task", ["tree", "forest", "bayes", "neighbours"])
def test_a_slip_in_a_typed_row_is_pointed_out(command, write, task):
    table = write("sky,day,play\n" + "sunny,2024-01-05,no\nrain,2024-03-01,yes\n" * 2)
    assert "Did you mean sunny?" in " ".join(command("learn", task, table, "--row", "suny, 2024-01-09")[1].split())


def test_a_last_row_with_one_value_is_no_note(write):
    assert len(learn.read_table(write("a,b,c\nfriend,1,2\ncompany,3,4\nstranger,,\n"))) == 3
