import json
import os
from email.message import EmailMessage
from pathlib import Path

import numpy as np
import pytest

from tuiyan import InputError, text
from tuiyan.text import examples

DATA = text.read_labelled(examples.messages("en"))
SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize(
    "model", ["logistic", "bayes", "tree", "forest", "boosting", "knn", "mlp", "lstm", "gru", "rnn"]
)
def test_each_model_learns_and_is_saved(model, tmp_path):
    found = text.TextClassifier(model, contains=["free"]).fit(DATA.messages * 3, DATA.labels * 3)
    assert np.mean(found.predict(DATA.messages) == DATA.labels) > 0.8
    found.save(tmp_path / "m")
    np.testing.assert_allclose(
        text.load(tmp_path / "m").predict_proba(DATA.messages), found.predict_proba(DATA.messages)
    )


@pytest.mark.parametrize("model", ["logistic", "bayes", "gru"])
def test_a_classifier_of_format_1_opens(model):
    path, asked = SAVED / f"{model}-1.safetensors", ["Free prize, call 0800", "See you at home"]
    if os.environ.get("TUIYAN_ADD_SAMPLES") and not path.exists():
        found = text.TextClassifier(
            model, "words" if model == "bayes" else "all", ["free"], settings={"hidden": 8} if model == "gru" else {}
        )
        found.fit(DATA.messages[7:13], DATA.labels[7:13]).save(path)
        np.savetxt(path.with_suffix(".txt"), found.predict_proba(asked), "%.5f")
    np.testing.assert_allclose(text.load(path).predict_proba(asked), np.loadtxt(path.with_suffix(".txt")), atol=1e-4)


def test_the_telling_word_is_named():
    texts = [f"{word} {noise}" for word in ("apple", "stone") for noise in ("one two", "two six", "six one")]
    assert text.TextClassifier().fit(texts, [1, 1, 1, 0, 0, 0]).reasons("one APPLE six")[0][0] == "apple"


@pytest.mark.parametrize(("name", "least"), [("sms-spam.csv", 0.988), ("zh-takeaway-reviews.csv", 0.895)])
def test_published_accuracy(data, command, name, least):
    assert json.loads(command("text", "classify", data / "text" / name, "--json")[1])["accuracy"] >= least


def test_mail_from_folders_to_verdicts(tmp_path, command):
    for number in range(12):
        mail, kind = EmailMessage(), ("垃圾", "正常")[number % 2]
        mail["Subject"], mail["Date"] = "通知", f"Mon, 4 Jan 2027 {2 + 12 * (number % 2):02}:10:00 +0800"
        mail.set_content(
            f"<style>p {{}}</style><p>你好&amp;{number // 2:x}{'ab'[number % 2]}</p>",
            "html",
            charset="gb2312",
            cte="base64",
        )
        (tmp_path / "mail" / kind).mkdir(parents=True, exist_ok=True)
        (tmp_path / "mail" / kind / f"{number}.EML").write_bytes(bytes(mail))
    assert text.read_labelled(tmp_path / "mail").messages[0] == ("你好&0a", "通知", 2)
    _, output, _ = command(
        "text", "classify", tmp_path / "mail", "--features", "hand-made", "--save", tmp_path / "m", "--json"
    )
    assert json.loads(output)["accuracy"] == 1
    _, output, _ = command("text", "predict", tmp_path / "m", tmp_path / "mail/正常/1.EML", "--json")
    assert json.loads(output)["predictions"][0]["class"] == "正常"


ROWS = "好,味道很好，下次还来\n差,送得太慢了\n" * 4


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (ROWS, "utf-8"),
        ("外卖评论\n\n标签,评论\n" + ROWS, "gbk"),
        ("打分\t留言\n" + ROWS.replace(",", "\t"), "utf-16"),
        ("LABEL;Text\r\n" + ROWS.replace(",", ";"), "utf-8-sig"),
    ],
)
def test_tables_as_people_save_them(write, content, encoding):
    found = text.read_labelled(write(content, encoding=encoding))
    assert (found.labels, found.messages[0].text) == (["好", "差"] * 4, "味道很好，下次还来")


def test_an_unquoted_comma_is_not_cut_off(write):
    with pytest.raises(InputError, match="line 3"):
        text.read_labelled(write("label,text\na,one\nb,two, three\na,four\n"))


def test_quotation_marks_in_a_corpus_stay(write):
    assert text.read_pairs(write('Hi.\t嗨。\n"Look," she said.\t“看！”\n', "p.txt"), ["2", "1"]) == [
        ("嗨。", "Hi."),
        ("“看！”", '"Look," she said.'),
    ]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("review\n很好吃，再来\nSlow, cold\n一般", ["很好吃，再来", "Slow, cold", "一般"]),
        ("Win a prize\nsee you\nfree cash", ["Win a prize", "see you", "free cash"]),
        ("1,很好吃，再来\n0,慢，冷", ["很好吃，再来", "慢，冷"]),
        ("SMS data,2024\nlabel,text\na,one\nb,two", ["one", "two"]),
        ('a\t"one\nb\ttwo\na\tis 32"', ['"one', "two", 'is 32"']),
        ("label,comment,tweet\na,,one two\nb,x,three\na,,four", ["one two", "three", "four"]),
        ("c\tthis comes just once\n" + "a\tone\nb\ttwo\n" * 4, ["this comes just once", *["one", "two"] * 4]),
    ],
)
def test_no_text_is_cut_or_dropped(write, content, texts):
    assert [each.text for each in text.read_labelled(write(content)).messages] == texts


def test_an_unquoted_comma_with_no_header(write):
    with pytest.raises(InputError, match="line 1"):
        text.read_labelled(write("spam,Hi, win cash\nham,see you\nham,bye\n"))


@pytest.mark.parametrize("charset", ["gb2312", "x-gbk", "us-ascii", "unknown-8bit"])
def test_mail_with_a_loose_label(write, charset):
    body = "我们公司可以代开各类發票，价格优惠，欢迎来电咨询。"
    head = f"Subject: =?gb2312?B?sGzGsQ==?=\nContent-Type: text/plain; charset={charset}\n\n"
    assert text.read_labelled(write(b"\xef\xbb\xbf" + (head + body).encode("gbk"), "a.eml")).messages[0][:2] == (
        body,
        "發票",
    )


def test_hours_as_people_write_them(write):
    times = {
        "03:19:45 PDT": 3,
        "15:00 AEST": 15,
        "3:00:00 下午": 15,
        "晚上12:30": 0,
        "12:05 a.m.": 0,
        "2027-01-04T23:10": 23,
    }
    found = text.read_labelled(write("text,time\n" + "".join(f"x,{each}\n" for each in times)))
    assert [each.hour for each in found.messages] == list(times.values())


def test_identifiers_are_not_sentences(write):
    assert text.read_pairs(write("id,english,chinese\ns1,Hello,你好\n")) == [("Hello", "你好")]


def test_a_label_is_one_class_however_it_was_typed_and_is_never_the_text(tmp_path):
    (path := tmp_path / "mail.csv").write_text("label,text\nspam,win\nｓｐａｍ,prize\nSpam.,free\nham,hello\n", "utf-8")
    assert text.read_labelled(path).labels == ["spam"] * 3 + ["ham"]
    path.write_text("label,text\nspam,\nham,\n")
    with pytest.raises(InputError, match="column of texts"):
        text.read_labelled(path)
