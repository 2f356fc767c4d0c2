import math
import string
from fractions import Fraction

import pytest
from templates import marked_sentences

from tuiyan.core.language import catalogue, default_language, listing, natural_order, number, say, translate


def placeholders(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_the_catalogues_hold_exactly_the_sentences_in_the_source():
    assert set(catalogue()) == set(marked_sentences())


def test_translations_keep_their_placeholders():
    for english, translations in catalogue().items():
        assert [placeholders(each) for each in translations] == [placeholders(english)] * 2, english


def test_traditional_chinese_has_no_simplified_characters():
    for _, traditional in catalogue().values():
        "".join(c for c in traditional if "\u4e00" <= c <= "\u9fff").encode("cp950")


def test_values_are_translated_but_users_text_is_not_a_template():
    text = say("Move the blank: {moves}.", moves=listing([say("up"), "{up}"]))
    assert translate(text, "zh-Hans") == "空格依次移动：上、{up}。"


@pytest.mark.parametrize(
    ("value", "written"),
    [(3.0, "3"), (0.1 + 0.2, "0.3"), (-0.0, "0"), (math.inf, "∞"), (Fraction(1, 3), "1/3"), (0.000012346, "1.235e-05")],
)
def test_numbers_are_written_as_on_a_board(value, written):
    assert number(value) == written


def test_names_sort_by_their_numbers():
    assert sorted(["A10", "B1", "A2"], key=natural_order) == ["A2", "A10", "B1"]


@pytest.mark.parametrize(
    ("locale", "language"),
    [("zh_CN.UTF-8", "zh-Hans"), ("zh_TW", "zh-Hant"), ("zh-Hans-HK", "zh-Hans"), ("de_DE", "en"), ("C", "en")],
)
def test_the_default_language_follows_the_locale(monkeypatch, locale, language):
    monkeypatch.setenv("LANGUAGE", locale)
    assert default_language() == language
