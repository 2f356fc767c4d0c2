import collections
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiyan import InputError, text
from tuiyan.core import loops
from tuiyan.text.beams import beam_search

SMOOTHINGS = ["kneser-ney", "interpolation", "add-k", "none"]
corpora = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=7), min_size=1, max_size=10)
phrases = st.lists(st.sampled_from("abcdz"), max_size=5)
CATS = [list("我爱猫"), list("我爱狗")]


def by_the_book(corpus, order, smoothing, context, word):
    padded = [["<s>", *each, "</s>"] for each in corpus]
    grams = collections.Counter(
        tuple(each[i : i + n]) for each in padded for n in range(1, order + 1) for i in range(len(each) - n + 1)
    )
    words = {word for each in corpus for word in each} | {"</s>", "<unk>"}

    def count(gram):
        if smoothing != "kneser-ney" or len(gram) == order or gram[0] == "<s>":
            return grams[gram]
        return sum(longer[1:] == gram for longer in grams)

    def chance(context):
        counts, lower = (
            {each: count((*context, each)) for each in words},
            chance(context[1:]) if context else 1 / len(words),
        )
        total, seen = sum(counts.values()), counts[word if word in words else "<unk>"]
        if smoothing == "add-k":
            return (seen + 0.5) / (total + 0.5 * len(words))
        if not total:
            return lower
        if smoothing == "kneser-ney":
            return (max(seen - 0.75, 0) + 0.75 * np.count_nonzero(list(counts.values())) * lower) / total
        weight = 1 if smoothing == "none" else 0.5 if context else 0.9
        return weight * seen / total + (1 - weight) * lower

    return chance(tuple(["<s>", *context][max(len(context) + 2 - order, 0) :]))


@given(corpora, st.integers(1, 4), st.sampled_from(SMOOTHINGS), phrases, st.booleans())
def test_probabilities_are_the_textbook_s_and_sum_to_one(corpus, order, smoothing, phrase, is_compiled):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loops, "INTERPRETED_STEPS", 0 if is_compiled else 10**18)
        model = text.NGram(order, smoothing, k=0.5, discount=0.75).fit(corpus)
        found = model.chances(ids := model.vocabulary.encode([phrase]))
    for place, word in enumerate([*phrase, "</s>"]):
        assert found[place + 1] == pytest.approx(by_the_book(corpus, order, smoothing, phrase[:place], word), rel=1e-5)
        whole = model.distribution(ids[: place + 1].tolist())
        assert (whole.sum(), whole[ids[place + 1]]) == pytest.approx((1, found[place + 1]), rel=1e-5)
    assert model.explain(phrase).render("latex")


@given(corpora, st.integers(1, 5), st.sampled_from(SMOOTHINGS), phrases)
def test_arpa_files_keep_the_probabilities(tmp_path, corpus, order, smoothing, phrase):
    (model := text.NGram(order, smoothing).fit(corpus)).save(tmp_path / "m.arpa")
    loaded = text.NGram.load(tmp_path / "m.arpa")
    np.testing.assert_allclose(*(each.log_probabilities([phrase, *corpus]) for each in (loaded, model)), atol=1e-4)
    assert loaded.explain(phrase).render()


ARPA = '\\data\\\nngram 1=4\nngram 2=2\n\n\\1-grams:\n-1 nan -0.3\n-99 <s> -0.5\n-0.7 </s>\n-0.4\t"\n\n'
ARPA += '\\2-grams:\n-0.2 nan "\n-0.1 <s> nan\n\n\\end\\\n'


def test_an_arpa_file_from_elsewhere(write):
    model = text.NGram.load(write(ARPA.replace("\n", "\r\n"), "m.arpa"))
    assert model.log_probabilities([["nan", '"'], ['"'], ["x"]]).tolist() == pytest.approx([-1.0, -1.6, -math.inf])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\\end\\", ""),
        ("2=2", "2=3"),
        ("-0.2", "x"),
        ("<s> nan", "<s> x"),
        ("-0.7", "0.7"),
        ("\\data\\", ""),
        ("-0.1 <s> nan", "-0.1 <s>"),
    ],
)
def test_a_damaged_arpa_file_is_refused(write, old, new):
    with pytest.raises(InputError, match=r"m\.arpa"):
        text.NGram.load(write(ARPA.replace(old, new), "m.arpa"))


@pytest.mark.parametrize(("order", "perplexity"), [(3, 148.28), (5, 141.19)])
def test_penn_treebank(data, command, order, perplexity):
    _, output, _ = command(
        "text",
        "ngram",
        data / "text/ptb.train.txt.gz",
        "--order",
        order,
        "--test",
        data / "text/ptb.test.txt.gz",
        "--json",
    )
    assert round(json.loads(output)["test_perplexity"], 2) == perplexity


def test_a_word_never_seen():
    assert text.NGram().fit(CATS).perplexity([list("我爱鱼")]) < math.inf
    assert '"爱 我"' in str(text.NGram(2, "none").fit(CATS).explain(list("我爱我")).answer[-1])


def test_the_exam_s_figures():
    assert dict(text.NGram(2, "add-k", closed=True).fit(CATS).next_words(["我", "爱"]))["猫"] == pytest.approx(2 / 7)
    mixed = text.NGram(2, "interpolation", weights=[0.7, 0.3]).fit(CATS)
    assert dict(mixed.next_words(["爱"]))["猫"] == pytest.approx(0.7 / 2 + 0.3 / 8)


@pytest.mark.parametrize("bad", [[["我 爱 猫"]], "我爱猫", ["我爱猫", "我爱狗"], [["我爱猫也爱狗"]], 3])
def test_untokenised_input_is_refused(bad):
    for use in (text.NGram().fit, text.NGram().fit(CATS).perplexity, text.Word2Vec().fit):
        with pytest.raises(InputError, match="tokens"):
            use(bad)


def test_an_empty_corpus_is_refused(command, write):
    assert "empty" in command("text", "ngram", write("\n \n", "a.txt"))[2]


def test_marks_in_the_text_are_not_doubled():
    assert text.NGram().fit([["<s>", *each, "</s>"] for each in CATS]).perplexity(CATS) == text.NGram().fit(
        CATS
    ).perplexity(CATS)


def test_tokens():
    assert text.tokenize("我爱 人工智能 AI", "word") == ["我", "爱", "人工智能", "ai"]
    assert text.tokenize("我爱 AI", "character", keep_case=True) == list("我爱▁AI")
    assert text.tokenize("It’s 3.5 cafés, isn't it?") == ["it's", "3.5", "cafés", ",", "isn't", "it", "?"]


def test_drawing_follows_the_distribution():
    model = text.NGram(2, "none").fit([["a"], ["a"], ["a"], ["b"]])
    assert 265 < sum(model.generate(seed=seed) == ["a"] for seed in range(400)) < 335


@given(st.integers(0, 1000))
def test_a_wide_beam_finds_the_best_path(seed):
    table = np.log(np.random.default_rng(seed).dirichlet(np.ones(5), 5))
    paths = [(0, 1), *((0, a, 1) for a in (3, 4)), *((0, a, b, 1) for a in (3, 4) for b in (3, 4))]
    found = beam_search(lambda _, prefixes: table[prefixes[:, -1]], 1, 30, 3, 0)[0]
    assert found.ranked[0].ids == max(paths, key=lambda path: table[path[:-1], path[1:]].sum())


def test_no_model_beats_the_entropy_of_random_words():
    lines = [
        ["".join(word) for word in line] for line in np.random.default_rng(0).choice(list("abcdefgh"), (900, 6, 4))
    ]
    assert all(3 * 24 / 30 < cost.bits_a_character < 4.5 for cost in text.bits_a_character(lines[:800], lines[800:]))


def test_i_am_sam(write, command):
    corpus = write("<s> I am Sam </s>\n<s> Sam I am </s>\n<s> I do not like green eggs and ham </s>", "sam.txt")
    _, output, _ = command(
        "text", "ngram", corpus, "--order", 2, "--smoothing", "none", "--sentence", "I am Sam", "--json"
    )
    assert 10 ** json.loads(output)["log10_probability"] == pytest.approx(1 / 9)


def test_spaces_round_latin_words_are_not_cuts():
    assert text.tokenize("我用 AI 写程序") == list("我用▁ai▁写程序")
    assert text.NGram().fit([["我", "喜欢", "猫"]]).split("我喜欢猫") == ["我", "喜欢", "猫"]


def test_an_accent_is_the_same_in_one_code_or_two():
    assert text.tokenize("Cafe\u0301 caf\u00e9") == ["caf\u00e9"] * 2
