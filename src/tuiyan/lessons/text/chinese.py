"""Two uses of a language model: `segment` and `pinyin`."""

from collections.abc import Iterator
from typing import Annotated, Any

from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, listing, say
from tuiyan.core.progress import report
from tuiyan.core.storage import write_for_user
from tuiyan.files.source import PathOrSource
from tuiyan.files.texts import read_lines
from tuiyan.lessons.common import check_output
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.text.language_models import modelled
from tuiyan.lessons.text.options import COLUMN
from tuiyan.text import examples, segmentation
from tuiyan.text.explain.lattices import TITLES, explain_segmentation
from tuiyan.text.pinyin import from_pinyin, usual_model
from tuiyan.text.segmentation import Dictionary, Method, agreement, common_words

SENTENCE, SYLLABLES = "他们研究生命的起源", "ren gong zhi neng de li shi"


def segment(
    sentence: Annotated[str | None, About(say("Sentence"), positional=True)] = None,
    *,
    method: Annotated[Method, About(say("Method"), titles=TITLES, per_side=True)] = "best-path",
    dictionary: Annotated[
        PathOrSource | None,
        About(
            say("Dictionary"),
            say("A word and its count to a line, or text that is cut already. By default, 70,000 common words."),
        ),
    ] = None,
    corpus: Annotated[
        PathOrSource | None,
        About(
            say("Text to cut"),
            say("A file, a folder or a table, in place of the sentence."),
            may_be_folder=True,
            advanced=True,
        ),
    ] = None,
    column: Annotated[str | None, COLUMN] = None,
    test: Annotated[
        PathOrSource | None,
        About(say("Right answers"), say("CoNLL-U, or text with spaces between the words."), advanced=True),
    ] = None,
    save: Annotated[str | None, About(say("Save the words to this file"), command_only=True)] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    check_output(save, (".txt",), dictionary, corpus, test)
    words, right = (
        Dictionary.load(dictionary) if dictionary else common_words(),
        [line.split() for line in read_lines(test)] if test else [],
    )
    lines = list(read_lines(corpus, column)) if corpus else [sentence or ("".join(right[0]) if right else SENTENCE)]
    if not lines:
        raise InputError(say("The file is empty."), "corpus")

    def cut(texts: list[str]) -> Iterator[list[str]]:
        for number, text in enumerate(texts):
            report(say("Cutting"), number / len(texts))
            yield segmentation.segment(text, words, method).words

    found = list(cut(lines))
    working = explain_segmentation(lines[0], words, method, found[0])
    result: dict[str, Any] = {"lines": found} if corpus else {"words": found[0]}
    working.answer += [listing(each, " / ") for each in found[1:10]] + [
        say("There are {count:,} lines in all. --save writes them to a file.", count=len(found))
    ] * (len(found) > 10 and not save)
    if test:
        result |= (scores := agreement(cut(list(map("".join, right))), right))
        working.answer.append(
            say("Against the right answers: precision {precision:.2%}, recall {recall:.2%}, F1 {f1:.2%}.", **scores)
        )
    if save:
        write_for_user(save, "".join(" ".join(each) + "\n" for each in found).encode(errors="replace"))
    return Report(result, working)


def pinyin(
    syllables: Annotated[
        str, About(say("Pinyin"), say("With or without spaces and tones."), positional=True)
    ] = SYLLABLES,
    *,
    corpus: Annotated[
        PathOrSource | None,
        About(
            say("Corpus"), say("Chinese text, or an ARPA file. By default, a list of common words."), may_be_folder=True
        ),
    ] = None,
    order: Annotated[
        int | None, About(say("Order n"), say("The length of the n-grams. The default is 3."), per_side=True)
    ] = None,
    column: Annotated[str | None, COLUMN] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    options = {} if order is None else {"order": order}
    found = from_pinyin(
        syllables,
        modelled(corpus, options, by="character", column=column)
        if corpus
        else usual_model(**options, is_traditional=language == "zh-Hant"),
        record=True,
    )
    assert found.working
    return Report(found, found.working)


SEGMENT = Lesson(
    segment,
    title=say("Chinese word segmentation"),
    summary=say("Cut a sentence into words, by maximum matching or by the likeliest path."),
    idea=say(
        "The dictionary allows many ways to cut a sentence. Taking the longest word is greedy; the "
        "likeliest path weighs them all."
    ),
    to_try=say("Where does forward matching go wrong here? Then try 结婚的和尚未结婚的."),
    example=lambda language: {"sentence": examples.in_script(SENTENCE, language)},
    rival={"method": "forward"},
)
PINYIN = Lesson(
    pinyin,
    title=say("Pinyin to characters"),
    summary=say("Build an input method from a corpus, with Viterbi's algorithm."),
    idea=say(
        "Each syllable has many characters, so the sentences are countless. But only the best way "
        "to each character need be kept."
    ),
    to_try=say("Set n to 1, so that there is no context. Then give it a novel, and type a line in its style."),
    example=lambda language: {"syllables": SYLLABLES},
    rival={"order": "1"},
)
