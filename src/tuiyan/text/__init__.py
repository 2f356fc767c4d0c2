"""Language. The manual is `docs/text.md`. Names are imported when first used."""

from typing import TYPE_CHECKING

from tuiyan.core.lazy import lazily

if TYPE_CHECKING:
    from tuiyan.files.mail import Message as Message
    from tuiyan.text.classifier import TextClassifier as TextClassifier
    from tuiyan.text.comparison import bits_a_character as bits_a_character
    from tuiyan.text.counting import Weighted as Weighted
    from tuiyan.text.counting import cooccurrence as cooccurrence
    from tuiyan.text.counting import ppmi as ppmi
    from tuiyan.text.counting import reduced as reduced
    from tuiyan.text.counting import tf_idf as tf_idf
    from tuiyan.text.deep.translation import train_translator as train_translator
    from tuiyan.text.deep.writers import train_writer as train_writer
    from tuiyan.text.generation import LanguageModel as LanguageModel
    from tuiyan.text.labelled import read_labelled as read_labelled
    from tuiyan.text.labelled import read_pairs as read_pairs
    from tuiyan.text.ngrams import NGram as NGram
    from tuiyan.text.pinyin import from_pinyin as from_pinyin
    from tuiyan.text.poems import verse as verse
    from tuiyan.text.saved import load as load
    from tuiyan.text.segmentation import Dictionary as Dictionary
    from tuiyan.text.segmentation import segment as segment
    from tuiyan.text.tokens import Corpus as Corpus
    from tuiyan.text.tokens import Tokenizer as Tokenizer
    from tuiyan.text.tokens import tokenize as tokenize
    from tuiyan.text.vectors import Vectors as Vectors
    from tuiyan.text.word2vec import Word2Vec as Word2Vec

_HOMES = {
    "tuiyan.files.mail": "Message",
    ".classifier": "TextClassifier",
    ".comparison": "bits_a_character",
    ".counting": "Weighted cooccurrence ppmi reduced tf_idf",
    ".deep.translation": "train_translator",
    ".deep.writers": "train_writer",
    ".generation": "LanguageModel",
    ".labelled": "read_labelled read_pairs",
    ".ngrams": "NGram",
    ".pinyin": "from_pinyin",
    ".saved": "load",
    ".segmentation": "Dictionary segment",
    ".tokens": "Corpus Tokenizer tokenize",
    ".vectors": "Vectors",
    ".word2vec": "Word2Vec",
    ".poems": "verse",
}
__getattr__, __dir__ = lazily(__name__, _HOMES)
