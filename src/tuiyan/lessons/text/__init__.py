"""The lessons of the chapter on language."""

from tuiyan.lessons.text.chinese import PINYIN, SEGMENT, pinyin, segment
from tuiyan.lessons.text.classifying import CLASSIFY, PREDICT, classify, predict
from tuiyan.lessons.text.language_models import BEAM, BITS, GENERATE, NGRAM, beam, bits, generate, ngram
from tuiyan.lessons.text.meanings import PPMI, SIMILAR, TFIDF, WORD2VEC, ppmi, similar, tfidf, word2vec
from tuiyan.lessons.text.networks import TRANSLATE, WRITE, translate, write

LESSONS = [
    NGRAM,
    GENERATE,
    BEAM,
    BITS,
    SEGMENT,
    PINYIN,
    TFIDF,
    PPMI,
    WORD2VEC,
    SIMILAR,
    CLASSIFY,
    PREDICT,
    WRITE,
    TRANSLATE,
]
__all__ = [
    "LESSONS",
    "beam",
    "bits",
    "classify",
    "generate",
    "ngram",
    "pinyin",
    "ppmi",
    "predict",
    "segment",
    "similar",
    "tfidf",
    "translate",
    "word2vec",
    "write",
]
