"""Language: `python benchmarks/text.py [section …]`."""

# ruff: noqa: B023 (each closure is used up within its own turn of the loop)
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import DATA, duration, main, race, show

from tuiyan import text

TEXT = DATA / "text"


def corpus(name, by=None):
    return list(text.Corpus(TEXT / name, by))


def ngrams():
    """training and scoring beside NLTK (whose scoring is timed on a few sentences), from lists of tokens"""
    from nltk.lm import KneserNeyInterpolated, Laplace
    from nltk.lm.preprocessing import padded_everygram_pipeline
    from nltk.util import ngrams as windows

    def theirs(kind, order, taught):
        model = kind(order)
        model.fit(*padded_everygram_pipeline(order, taught))
        return model

    cases = (
        ("ptb.train.txt.gz", 3, "kneser-ney"),
        ("ptb.train.txt.gz", 5, "kneser-ney"),
        ("zh-luxun.txt.gz", 3, "add-k"),
        ("ptb.valid.txt.gz", 2, "add-k"),
    )
    for name, order, smoothing in cases:
        taught, kind = corpus(name), Laplace if smoothing == "add-k" else KneserNeyInterpolated
        times, models = race(
            {"tuiyan": lambda: text.NGram(order, smoothing).fit(taught), "NLTK": lambda: theirs(kind, order, taught)}
        )
        show(f"train {name} {order} {smoothing}", times)
        few = taught[: 2000 if kind is Laplace else 3]
        grams = [gram for each in few for gram in windows(["<s>"] * (order - 1) + each + ["</s>"], order)]
        times, _ = race(
            {"tuiyan": lambda: models["tuiyan"].perplexity(few), "NLTK": lambda: models["NLTK"].perplexity(grams)}
        )
        show(f"  score {len(grams):,} tokens", times)


def scoring():
    """beside KenLM, on the same ARPA file; KenLM is given joined strings, and we lists of tokens"""
    import kenlm

    novels, sanguo = corpus("en-novels"), corpus("zh-sanguo.txt.gz")
    ptb = corpus("ptb.train.txt.gz"), corpus("ptb.test.txt.gz")
    for name, order, taught, tested in (
        ("PTB", 3, *ptb),
        ("PTB", 5, *ptb),
        ("三国演义", 4, sanguo[:-300], sanguo[-300:]),
        ("novels", 3, novels[:-9000], novels[-9000:]),
    ):
        with tempfile.TemporaryDirectory() as folder:
            (model := text.NGram(order).fit(taught)).save(path := f"{folder}/model.arpa")
            (settings := kenlm.Config()).show_progress = False
            loading, loaded = race(
                {"tuiyan": lambda: text.NGram.load(path), "KenLM": lambda: kenlm.Model(path, settings)}, 2
            )
        lines = list(map(" ".join, tested))
        times, sums = race(
            {
                "tuiyan": lambda: loaded["tuiyan"].log_probabilities(tested).sum(),
                "KenLM": lambda: sum(map(loaded["KenLM"].score, lines)),
            },
            15,
        )
        assert np.isclose(*sums.values(), rtol=1e-5)
        model.log_probabilities(tested)  # Which builds its hash tables.
        size = model.nbytes / sum(len(each.words) for each in model.levels)
        show(f"{name}, order {order}: {size:.1f} bytes an n-gram", times)
        show("  loading", loading)


def streaming():
    """from files to a trigram model: 3 novels, and 33"""
    for count in (3, 3, 33):
        with tempfile.TemporaryDirectory() as folder:
            for path in sorted((TEXT / "en-novels").iterdir())[:: 33 // count]:
                Path(folder, path.name).write_bytes(path.read_bytes())
            began, model = time.perf_counter(), text.NGram().fit(text.Corpus(folder))
            print(f"{model.tokens:,} tokens: {duration(time.perf_counter() - began)}")


def vectors():
    """word2vec beside gensim: 100 dimensions, window 5, 5 negatives, 5 epochs, vocabulary included"""
    import gensim

    def worded(name):
        return [[word for word in each if word[0].isalnum()] for each in corpus(name, "word")]

    novels, dream = worded("en-novels"), worded("zh-hongloumeng.txt.gz")
    text.Word2Vec().fit(novels[:2000])
    for name, taught, sg, threads in (
        ("novels", novels, 1, os.cpu_count()),
        ("novels", novels, 0, os.cpu_count()),
        ("红楼梦", dream, 1, 1),
        ("红楼梦", dream, 0, 1),
    ):

        def theirs():
            found = gensim.models.Word2Vec(taught, sg=sg, workers=threads).wv
            return text.Vectors(found.index_to_key, found.vectors)

        times, found = race(
            {
                "tuiyan": lambda: (
                    text.Word2Vec(method="skip-gram" if sg else "cbow", threads=threads).fit(taught).vectors
                ),
                "gensim": theirs,
            },
            1,
        )
        show(f"{name}, {'skip-gram' if sg else 'CBOW'}, {threads} threads", times)
        for listed in ("en-wordsim353.tsv", "en-simlex999.tsv") if name == "novels" else ():
            print(
                f"  {listed}:",
                {who: round(each.score(TEXT / "similarity" / listed).score, 3) for who, each in found.items()},
            )


def classifying():
    """five-fold accuracy"""
    for name in ("sms-spam.csv", "zh-takeaway-reviews.csv"):
        data = text.read_labelled(TEXT / name)
        for model in ("logistic", "bayes", "lstm"):
            began, guesses = time.perf_counter(), text.TextClassifier(model).cross_validate(data.messages, data.labels)
            print(
                f"{name}, {model}: {np.mean(guesses == data.labels):.2%} in {duration(time.perf_counter() - began)}",
                flush=True,
            )


def lstm():
    """Penn Treebank, with the default settings"""
    found = text.train_writer(text.Corpus(TEXT / "ptb.train.txt.gz"))
    print(
        f"test perplexity {found.model.perplexity(corpus('ptb.test.txt.gz')):.1f} after "
        f"{len(found.history.scores)} epochs, {duration(found.history.seconds)}"
    )


def translation():
    """English to Chinese, with the default settings"""
    for network in ("attention", "plain", "transformer"):
        found = text.train_translator(text.read_pairs(TEXT / "cmn-eng.tsv.gz"), network)
        print(
            network,
            {name: round(score, 1) for name, score in found.scores.items()},
            len(found.history.scores),
            "epochs",
            duration(found.history.seconds),
            flush=True,
        )


if __name__ == "__main__":
    main([ngrams, scoring, streaming, vectors, classifying, lstm, translation])
