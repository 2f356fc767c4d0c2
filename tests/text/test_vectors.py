import json

import gensim
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from tuiyan import InputError, text
from tuiyan.core import loops
from tuiyan.text import examples

corpora = st.lists(st.lists(st.sampled_from("abcde"), max_size=7), max_size=8).map(lambda lines: [*lines, ["a", "b"]])


@given(corpora, st.lists(st.sampled_from("abz")))
def test_tf_idf_is_scikit_learn_s(documents, query):
    found = text.tf_idf(documents, idf="smooth")
    theirs = TfidfVectorizer(analyzer=list, vocabulary=found.words)
    np.testing.assert_allclose(
        found.cosines(query),
        (theirs.fit_transform(documents) @ theirs.transform([query]).T).toarray()[:, 0],
        atol=1e-12,
    )


@given(corpora, st.integers(1, 4))
def test_ppmi_by_brute_force(sentences, window):
    words, counts = text.cooccurrence(sentences, window)
    wanted = np.zeros(counts.shape)
    for each in sentences:
        for i, j in np.ndindex(len(each), len(each)):
            wanted[words.index(each[i]), words.index(each[j])] += 0 < abs(i - j) <= window
    np.testing.assert_array_equal(counts.toarray(), wanted)
    ratios = wanted * wanted.sum() / np.maximum(np.outer(wanted.sum(1), wanted.sum(0)), 1)
    np.testing.assert_allclose(text.ppmi(counts).toarray(), np.log2(np.maximum(ratios, 1)), atol=1e-12)


@pytest.mark.parametrize("method", ["skip-gram", "cbow"])
def test_word2vec_learns_an_analogy(method):
    found = text.Word2Vec(16, method, epochs=30, sample=0, threads=2).fit(text.Corpus(examples.village("en")))
    assert found.vectors.analogy("man", "king", "woman")[0][0] == "queen"
    assert found.losses[-1] < found.losses[0]


@pytest.mark.parametrize("method", ["skip-gram", "cbow"])
def test_word2vec_is_the_same_interpreted_and_compiled(method, monkeypatch):
    found = []
    for allowance in (10**18, 0):
        monkeypatch.setattr(loops, "INTERPRETED_STEPS", allowance)
        found.append(
            text.Word2Vec(20, method, min_count=1, sample=0.05, learning_rate=0.3).fit(
                text.Corpus(examples.corpus("en"))
            )
        )
    np.testing.assert_allclose(*(each.vectors.matrix for each in found), atol=0.01)


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.bin.gz"])
def test_files_go_to_gensim_and_back(tmp_path, name):
    ours = text.Vectors(["猫", "dog", "#", "nan", "e"], np.random.default_rng(0).normal(size=(5, 3)))
    ours.save(path := str(tmp_path / name))
    theirs = gensim.models.KeyedVectors.load_word2vec_format(path, binary="bin" in name)
    assert dict(ours.analogy("猫", "dog", "#")) == pytest.approx(
        dict(theirs.most_similar(["dog", "#"], ["猫"])), abs=1e-5
    )
    theirs.save_word2vec_format(path, binary="bin" in name)
    back = text.Vectors.load(path)
    assert back.words == ours.words
    np.testing.assert_array_equal(back.matrix, ours.matrix)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-20])
    with pytest.raises(InputError):
        text.Vectors.load(path)


def test_scores_are_gensim_s(data):
    ours = text.Word2Vec(32, "cbow", epochs=2).fit(text.Corpus(data / "text/ptb.train.txt.gz")).vectors
    (theirs := gensim.models.KeyedVectors(32)).add_vectors(ours.words, ours.matrix)
    pairs, analogies = (data / "text/similarity" / name for name in ("en-wordsim353.tsv", "en-analogies.txt.gz"))
    assert ours.score(pairs).score == pytest.approx(theirs.evaluate_word_pairs(str(pairs))[1][0], abs=1e-3)
    assert ours.score(analogies).score == pytest.approx(theirs.evaluate_word_analogies(str(analogies))[0], abs=1e-3)
    assert ours.score(data / "text/similarity/en-simlex999.tsv").used > 400


def test_an_unknown_word_gets_a_suggestion(command):
    assert "Did you mean king" in command("text", "similar", "--words", "kingg")[2]


@pytest.mark.parametrize("row", ["{a},{b},{rating}", "{rating},{a},{b}", "7,{a},{b},{rating}"])
def test_ratings_are_found_in_any_column_and_nan_is_none(tmp_path, row):
    vectors = text.Vectors(list("abcd"), [[1, 0], [1, 0.1], [1, 1], [0, 1]])
    lines = [row.format(a="a", b=b, rating=rating) for b, rating in zip("bcd", (9, 5, 1), strict=True)]
    (tmp_path / "list.csv").write_text("\n".join([*lines, row.replace("7", "").format(a="b", b="c", rating="NaN")]))
    assert vectors.score(tmp_path / "list.csv")[:3] == ("pairs", pytest.approx(1), 3)


def test_one_novel_is_enough_for_the_vectors_to_part(data, command):
    novel = data / "text/en-novels/Doyle_Hound_1902.txt.gz"
    found = json.loads(command("text", "word2vec", novel, "--words", "door moor", "--dimensions", 16, "--json")[1])
    assert found["cosine"] < 0.7
