import itertools
import math
import re

import pytest
import rjieba
from hypothesis import given
from hypothesis import strategies as st

from tuiyan import InputError, text
from tuiyan.text import examples
from tuiyan.text.pinyin import readings
from tuiyan.text.segmentation import agreement

CHARACTERS = st.text("甲乙丙", min_size=1, max_size=3)


def test_the_methods_differ_as_in_the_textbook():
    words = text.Dictionary(["研究", "研究生", "生命", "命", "起源"])
    assert text.segment("研究生命起源", words, "forward").words == ["研究生", "命", "起源"]
    assert text.segment("研究生命起源", words, "backward").words == ["研究", "生命", "起源"]


@given(st.dictionaries(CHARACTERS, st.integers(1, 50), min_size=1), st.text("甲乙丙", min_size=1, max_size=7))
def test_the_best_path_is_the_best_of_all(counts, sentence):
    counts = dict.fromkeys("甲乙丙", 1) | counts
    words = text.Dictionary(counts)
    cuts = (each for size in range(len(sentence)) for each in itertools.combinations(range(1, len(sentence)), size))
    ways = [[sentence[a:b] for a, b in itertools.pairwise([0, *each, len(sentence)])] for each in cuts]
    best = max(sum(map(words.log, way)) for way in ways if set(way) <= set(counts))
    assert sum(map(words.log, text.segment(sentence, words).words)) == pytest.approx(best)


@given(
    st.lists(CHARACTERS, min_size=1),
    st.text("甲乙丙a1， ", max_size=40),
    st.sampled_from(["forward", "backward", "best-path"]),
)
def test_nothing_is_lost(words, sentence, method):
    found = text.segment(sentence, text.Dictionary(words), method, record=True)
    assert "".join(found.words) == sentence.replace(" ", "")
    assert found.working.render("html")


def test_it_cuts_as_rjieba_does(data):
    import importlib.util

    words = text.Dictionary.load(importlib.util.find_spec("jieba").submodule_search_locations[0] + "/dict.txt")
    right = list(text.Corpus(data / "text/zh-gsdsimp-test.conllu.gz", "spaces"))
    found = [text.segment("".join(each), words).words for each in right]
    parted = [[part for word in each for part in re.split(r"(?<=\d)(\.)(?=\d)", word)] for each in found]
    assert parted == [rjieba.cut("".join(each), False) for each in right]  # Without its HMM, it parts decimals.
    assert (sum(map(len, right)), round(agreement(found, right)["f1"], 3)) == (12012, 0.794)


@pytest.mark.parametrize("method", ["best-path", "forward", "backward"])
@pytest.mark.parametrize("sentence", ["增长3.5倍", "版本v1.2.3发布", "到3.然后"])
def test_a_decimal_is_one_word_as_in_rjieba(sentence, method):
    assert text.segment(sentence, method=method).words == rjieba.cut(sentence)


@pytest.mark.parametrize(
    ("written", "counts"),
    [
        ("5.000 30", [5000, 30]),
        ("1.200.000 5.000", [1_200_000, 5000]),
        ("1,200,000 5,000", [1_200_000, 5000]),
        ("5.000 0.250", [5, 0.25]),
        ("5.125 2.5", [5.125, 2.5]),
    ],
)
def test_counts_may_mark_their_thousands(write, written, counts):
    content = "研究 {}\n生命 {}\n".format(*written.split())
    assert list(text.Dictionary.load(write(content, "words.txt")).counts.values()) == counts


@pytest.mark.parametrize(
    "content",
    [
        "研究 3 n\n生命 2 n\n",
        "词语,词频\n研究,3\n生命,2",
        "研究 生命 研究\n研究 生命",
        "1 研究 3.0\n2 生命 2",
        "研究/v 生命/n 研究/v\n研究/v 生命/n",
    ],
)
def test_dictionaries_as_people_keep_them(write, content):
    assert text.Dictionary.load(write(content, "words.txt")).counts == {"研究": 3, "生命": 2}


@given(
    st.lists(st.text("是市事他她", min_size=1, max_size=5), min_size=1, max_size=6),
    st.lists(st.sampled_from(["shi", "ta"]), min_size=1, max_size=4),
    st.integers(1, 3),
)
def test_viterbi_finds_the_best_of_all(lines, syllables, order):
    model = text.NGram(order).fit(map(list, [*lines, "是市事他她"]))

    def log(characters):
        moves = model.chances(model.vocabulary.encode([characters]))[1:-1]
        return sum(
            math.log(move * readings()[sound][each])
            for move, sound, each in zip(moves, syllables, characters, strict=True)
        )

    found = text.from_pinyin(" ".join(syllables), model, record=True)
    best = max(map(log, itertools.product(*("是市事" if each == "shi" else "他她" for each in syllables))))
    assert (found.log_probability, log(list(found.text))) == pytest.approx((best, best), abs=1e-4)


@pytest.mark.parametrize(
    "typed", ["wo qu xi an lv you", "woquxianlvyou", "Wǒ qù Xī'ān lǚyóu", "wo3 qu4 xi1an1 lu:3you2"]
)
def test_pinyin_as_people_type_it(typed):
    assert text.from_pinyin(typed, text.NGram(2).fit([list("我去西安旅游"), list("先生")])).text == "我去西安旅游"


def test_what_is_not_pinyin_is_named():
    with pytest.raises(InputError, match='"wxq"'):
        text.from_pinyin("wo wxq wo", text.NGram().fit([list("我去")]))


def test_traditional_characters():
    assert text.segment("他們研究電腦的歷史").words == ["他們", "研究", "電腦", "的", "歷史"]


@pytest.mark.parametrize("sentence", ["人工智能的历史", "你吃饭了吗？谢谢", "我们一起去学校", "今天天气很好"])
def test_the_default_model_writes_everyday_sentences(sentence):
    from pypinyin import lazy_pinyin

    assert text.from_pinyin(" ".join(lazy_pinyin(sentence))).text == sentence


@pytest.mark.parametrize(
    "content",
    [
        'word,count\n研究,"5,000"\n生命,20\n',
        '"词","词频"\n"研究","5000"\n"生命","20"\n',
        "Common words\n\ncount;word\n5.0E+03;研究\n２０;生命\nTotal;5020\n",
        "研究 5000 n\n生命 20 n\n",
    ],
)
def test_word_lists_as_spreadsheets_save_them(tmp_path, content):
    (tmp_path / "words.csv").write_text(content, "utf-8")
    assert text.Dictionary.load(tmp_path / "words.csv").counts == {"研究": 5000, "生命": 20}


def test_traditional_readers_get_traditional_examples():
    for source in (examples.village("zh-Hant"), examples.messages("zh-Hant")):
        assert source.text.encode("cp950", "replace").decode("cp950") == source.text  # Big5 has no simplified forms.
