"""Vector semantics: `tfidf`, `ppmi`, `word2vec` and `similar`."""

import itertools
from collections.abc import Iterator
from typing import Annotated, Any, Unpack

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import Language, say
from tuiyan.files.source import PathOrSource
from tuiyan.files.texts import read_documents
from tuiyan.lessons.common import SEED, THREADS, check_output
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.text.options import CORPUS, Reading, listed, read_corpus
from tuiyan.text import counting, examples
from tuiyan.text.counting import Frequency, Rarity
from tuiyan.text.explain.vectors import add_answers, explain_ppmi, explain_tf_idf, verdict_on
from tuiyan.text.vectors import Vectors
from tuiyan.text.word2vec import Method, Word2Vec
from tuiyan.working import Working

WORDS = About(
    say("Words to ask about"), say("One gets its neighbours, two their cosine, and three an analogy: man king woman.")
)
LIST = About(say("List to score on"), say("Pairs of words with ratings, or analogies of four words."), advanced=True)
SAVE = About(
    say("Save the vectors to this file"), say("In word2vec's format: .vec for text, or .bin."), command_only=True
)
COUNT = About(say("How many to list"), advanced=True, lab_most=1000)
WINDOW = About(say("Window"), say("Words on each side."), per_side=True)
DIMENSIONS = About(say("Dimensions"), lab_most=300)
LEAST = About(say("Least count"), say("Rarer words are left out. By default 5, or 1 in a small corpus."), advanced=True)
SUFFIXES, SMALL, TOKENS_TO_SEE = (".vec", ".bin"), 20_000, 3_000_000


def _words_only(corpus: Any) -> Iterator[list[str]]:
    return ([token for token in each if token.isalnum() or any(map(str.isalnum, token))] for each in corpus)


def _size(corpus: Any, most: int) -> int:
    """In tokens. Counting stops once it is past `most`."""
    total = 0
    for total in itertools.accumulate(map(len, corpus)):
        if total > most:
            break
    return total


def _asked(words: str) -> list[str]:
    if len(asked := listed(words)) > 3:
        raise InputError(say("Give one, two or three words."), "words")
    return asked


def _answered(
    working: Working, vectors: Vectors, asked: list[str], count: int, test: PathOrSource | None, save: str | None
) -> Report:
    if save:  # First, so that a misspelt word does not cost the training.
        vectors.save(save)
    working.answer.append(
        say("{count:,} words have vectors of {size} numbers.", count=len(vectors), size=vectors.matrix.shape[1])
    )
    result = {"words": len(vectors), "dimensions": vectors.matrix.shape[1]} | add_answers(
        working, vectors, asked, count
    )
    if test:
        result["test"] = (scored := vectors.score(test))._asdict()
        working.answer.append(verdict_on(scored))
    return Report(result, working)


def tfidf(
    corpus: Annotated[
        PathOrSource | None,
        About(
            say("Documents"),
            say("The files of a folder, the lines of a file, or a table's cells."),
            positional=True,
            may_be_folder=True,
            resets=("query",),
        ),
    ] = None,
    *,
    query: Annotated[str, About(say("Query"), say("The documents are ranked by their cosine with it."))] = "",
    tf: Annotated[
        Frequency,
        About(
            say("Term frequency"),
            titles={"count": say("Count"), "share": say("Share of the document"), "log": say("Logarithm")},
        ),
    ] = "count",
    idf: Annotated[
        Rarity,
        About(
            say("Inverse document frequency"),
            titles={"smooth": say("As in scikit-learn"), "none": say("None")},
            per_side=True,
        ),
    ] = "log10",
    count: Annotated[int, COUNT] = 10,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[Reading],
) -> Report:
    read = read_corpus(corpus or examples.corpus(language), options, chinese="word")
    files = list(read_documents(read.path, read.column))
    texts = ["\n".join(lines) for _, lines in files] if len(files) != 1 else files[0][1]
    names = [name for name, _ in files] if len(files) != 1 else [" ".join(text[:100].split()) for text in texts]
    found, asked = counting.tf_idf(_words_only(map(read.tokenizer.split, texts)), tf, idf), read.tokenizer.split(query)
    cosines = found.cosines(asked)
    ranked = (-cosines).argsort(kind="stable")[: whole_number("count", count, 1)].tolist()
    rows = [
        {"number": row + 1, "document": names[row], "key_words": found.key_words(row)}
        | ({"cosine": cosines[row]} if asked else {})
        for row in ranked
    ]
    return Report({"documents": rows}, explain_tf_idf(found, names, asked, count))


def ppmi(
    corpus: Annotated[PathOrSource | None, CORPUS] = None,
    *,
    words: Annotated[str | None, WORDS] = None,
    window: Annotated[int, WINDOW] = 4,
    dimensions: Annotated[int | None, DIMENSIONS] = None,
    power: Annotated[
        float,
        About(say("Power of the contexts' counts"), say("0.75 makes rare contexts count for less."), advanced=True),
    ] = 1,
    min_count: Annotated[int | None, LEAST] = None,
    count: Annotated[int, COUNT] = 10,
    test: Annotated[PathOrSource | None, LIST] = None,
    save: Annotated[str | None, SAVE] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[Reading],
) -> Report:
    check_output(save, SUFFIXES, corpus, test)
    read, asked = (
        read_corpus(corpus or examples.village(language), options, chinese="word"),
        _asked(words or ("" if corpus else examples.ANALOGY[language].split()[1])),
    )
    known, counts = counting.cooccurrence(
        _words_only(read), window, (5 if _size(read, SMALL) > SMALL else 1) if min_count is None else min_count
    )
    information = counting.ppmi(counts, power)
    working = explain_ppmi(known, counts, information, power, asked[0] if asked else None)
    vectors = counting.reduced(known, information, min(100, len(known) // 4 + 2) if dimensions is None else dimensions)
    working.add_step(
        say("The singular value decomposition shortens each row, keeping the directions that matter most.")
    )
    return _answered(working, vectors, asked, count, test, save)


class Learning(Reading, total=False):
    method: Annotated[
        Method, About(say("Method"), titles={"skip-gram": say("Skip-gram"), "cbow": "CBOW"}, per_side=True)
    ]
    dimensions: Annotated[int, DIMENSIONS]
    window: Annotated[int, WINDOW]
    epochs: Annotated[int, About(say("Epochs"), lab_most=1000)]
    negatives: Annotated[int, About(say("Noise words for each real one"), advanced=True)]
    min_count: Annotated[int, LEAST]
    sample: Annotated[float, About(say("Thin out words commoner than"), advanced=True)]
    learning_rate: Annotated[float, About(say("Learning rate"), advanced=True)]
    seed: Annotated[int, SEED]
    threads: Annotated[int, THREADS]


def _learned(corpus: PathOrSource | None, options: Any, language: Language) -> Word2Vec:
    read = read_corpus(corpus or examples.village(language), options, chinese="word")
    # Five epochs of a single novel leave all the vectors pointing one way.
    size = _size(read, TOKENS_TO_SEE // Word2Vec.epochs)
    usual: dict[str, Any] = {"epochs": min(max(TOKENS_TO_SEE // max(size, 1), Word2Vec.epochs), 50)}
    if size <= SMALL:
        usual = {"min_count": 1, "dimensions": 16, "epochs": 30, "sample": 0}
    return Word2Vec(**usual | options).fit(_words_only(read))


def word2vec(
    corpus: Annotated[PathOrSource | None, CORPUS] = None,
    *,
    words: Annotated[str | None, WORDS] = None,
    count: Annotated[int, COUNT] = 10,
    test: Annotated[PathOrSource | None, LIST] = None,
    save: Annotated[str | None, SAVE] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[Learning],
) -> Report:
    check_output(save, SUFFIXES, corpus, test)
    asked, model = _asked(words or ("" if corpus else examples.ANALOGY[language])), _learned(corpus, options, language)
    return _answered(model.explain(), model.vectors, asked, count, test, save)


def similar(
    vectors: Annotated[
        PathOrSource | None,
        About(
            say("Vectors"),
            say("A file in word2vec's or GloVe's format. By default, a small example."),
            positional=True,
            resets=("words",),
        ),
    ] = None,
    *,
    words: Annotated[str | None, WORDS] = None,
    count: Annotated[int, COUNT] = 10,
    test: Annotated[PathOrSource | None, LIST] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    found = Vectors.load(vectors) if vectors else _learned(None, {}, language).vectors
    return _answered(
        Working(say("Neighbours and analogies")),
        found,
        _asked(words or ("" if vectors else examples.ANALOGY[language])),
        count,
        test,
        None,
    )


TFIDF = Lesson(
    tfidf,
    title=say("TF-IDF"),
    summary=say("Turn documents into vectors, find their key words, and search them."),
    idea=say("A word says much about a document if it is common there and rare elsewhere."),
    to_try=say("Turn idf off. Which word then counts for too much? Add a word to every line: what is its weight?"),
    example=lambda language: {
        "corpus": examples.corpus(language),
        "query": examples.QUERY[language],
        "by": "word" if language == "en" else "character",
    },
    rival={"idf": "none"},
)
PPMI = Lesson(
    ppmi,
    title=say("Words by their neighbours"),
    summary=say("Make word vectors by counting, with PPMI and the singular value decomposition."),
    idea=say("Words with like meanings turn up among the same words. So a word's row of counts can stand for it."),
    to_try=say("Narrow the window to 1. Are the neighbours still the same?"),
    rival={"window": "1"},
)
WORD2VEC = Lesson(
    word2vec,
    title=say("word2vec"),
    summary=say("Learn word vectors by skip-gram or CBOW, with negative sampling."),
    idea=say(
        "Train each word's vector to tell its real neighbours from random words. Words that keep "
        "the same company end up close together."
    ),
    to_try=say("Step through the epochs and watch the groups form. Then give it a novel."),
    rival={"method": "cbow"},
)
SIMILAR = Lesson(
    similar,
    title=say("Neighbours and analogies"),
    summary=say("Ask a file of word vectors for neighbours and analogies, and score it."),
    idea=say(
        "A difference in meaning is a direction. The same step that leads from man to king leads from woman to queen."
    ),
    to_try=say("Find three words whose answer is the word for a princess."),
)
