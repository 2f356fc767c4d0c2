"""Recurrent networks on text: `write` and `translate`."""

import dataclasses
import functools
import re
from typing import Annotated, Any, Literal, Unpack

from tuiyan import text
from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, listing, say
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.texts import read_lines
from tuiyan.lessons.common import refuse_settings
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.neural.options import SAVE, Training, trained
from tuiyan.lessons.neural.sequences import CELL, LAYERS
from tuiyan.lessons.text.options import (
    LENGTH,
    START,
    TEMPERATURE,
    TEST,
    Reading,
    read_corpus,
    same_way,
)
from tuiyan.neural.recurrence import Cell
from tuiyan.text import examples
from tuiyan.text.explain.generation import add_draws
from tuiyan.text.poems import verse_draws
from tuiyan.working import Table, Working

NETWORKS = {"plain": say("Encoder and decoder"), "attention": say("With attention"), "transformer": "Transformer"}
SENTENCE = "We drink tea in the park every day."


class Design(Training, total=False):
    cell: Annotated[Cell, dataclasses.replace(CELL, resets=())]
    hidden: Annotated[int, About(say("Units"), advanced=True, lab_most=1024)]
    layers: Annotated[int, LAYERS]
    dropout: Annotated[float, About(say("Dropout"), advanced=True)]
    clip: Annotated[float, About(say("Clip the gradient at"), advanced=True)]


class Writing(Design, Reading, total=False):
    most_words: Annotated[
        int, About(say("Size of the vocabulary"), say("Rarer words count as unknown."), advanced=True)
    ]


def _saved(source: Source, kind: str, settings: Any, save: str | None) -> Any:
    refuse_settings(set(settings) - {"seed", "column"}, save)
    return text.load(source, kind)


def write(
    corpus: Annotated[
        PathOrSource | None,
        About(
            say("Corpus"),
            say("Text to learn from, or a saved model. By default, sixteen Tang poems."),
            positional=True,
            may_be_folder=True,
            resets=("start", "verse"),
        ),
    ] = None,
    *,
    start: Annotated[str, START] = "",
    verse: Annotated[int | None, About(say("Lines of verse"), say("Each is made as long as the beginning."))] = None,
    temperature: Annotated[float, TEMPERATURE] = 0.7,
    length: Annotated[int, LENGTH] = 100,
    test: Annotated[PathOrSource | None, TEST] = None,
    save: Annotated[str | None, SAVE] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Writing],
) -> Report:
    source, column, seed = (
        Source.open(corpus or Source.from_text(examples.POEMS), may_be_folder=True),
        settings.get("column"),
        settings.get("seed", 0),
    )
    if not corpus and not start:
        start, verse = examples.FIRST_LINE, verse or 4
    if source.is_model:
        model, report = _saved(source, "Writer", settings, save), Report({}, Working(say("A recurrent language model")))
    else:
        run = functools.partial(text.train_writer, read_corpus(source, settings))
        plan = settings if corpus else {"hidden": 96, "epochs": 20, **settings}
        model, report = trained(run, plan, save, corpus, test)
    if test:
        report.result["test_perplexity"] = model.perplexity(same_way(test, model, column))
        report.working.answer.append(
            say(
                "The perplexity on the test text is {perplexity}.",
                perplexity=round(report.result["test_perplexity"], 2),
            )
        )
    tokens = model.split(start)
    tokens, draws = (
        (tokens, model.draws(tokens, length, temperature, seed))
        if verse is None
        else verse_draws(model, start, verse, temperature, seed)
    )
    add_draws(report.working, model, tokens, draws)
    report.result["text"] = model.tokenizer.join([*tokens, *(draw.token for draw in draws if draw.token != "</s>")])
    report.working.answer.append(listing([report.result["text"]]))
    return report


def translate(
    pairs: Annotated[
        PathOrSource | None,
        About(
            say("Sentence pairs"),
            say("A table of sentences and their translations, or a saved model. By default, a small example."),
            positional=True,
            resets=("sentence", "columns"),
        ),
    ] = None,
    *,
    sentence: Annotated[str | None, About(say("Sentence"), say("To translate."))] = None,
    network: Annotated[
        Literal["plain", "attention", "transformer"] | None, About(say("Network"), titles=NETWORKS, per_side=True)
    ] = None,
    beam: Annotated[int, About(say("Width of the beam"), say("1 is greedy search."), per_side=True)] = 4,
    columns: Annotated[
        str,
        About(
            say("Columns"),
            say("Of the source and the translation, such as 2,1. By default, the first two."),
            advanced=True,
        ),
    ] = "",
    lines: Annotated[
        PathOrSource | None, About(say("File to translate"), say("A sentence to a line."), advanced=True)
    ] = None,
    save: Annotated[str | None, SAVE] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Design],
) -> Report:
    from tuiyan.text.explain.networks import add_translation

    source, texts = pairs and Source.open(pairs), list(read_lines(lines)) if lines else []
    sentence = sentence or next(iter(texts), None if pairs else SENTENCE)
    if source and source.is_model:
        model, report = (
            _saved(source, "Translator", {**settings, **({"network": network} if network else {})}, save),
            Report({}, Working(say("Translation"))),
        )
        if not sentence:
            raise InputError(say("Give a sentence to translate."), "sentence")
    else:
        taught = text.read_pairs(source, re.findall("[^,，]+", columns)) if source else examples.pairs()
        run = functools.partial(text.train_translator, taught, network or "attention", beam=beam)
        model, report = trained(run, settings, save, pairs, lines)
        sentence = sentence or min((each for each, _ in taught[len(taught) // 2 :][:20] if each), key=len)
    report.result["translation"] = add_translation(report.working, model, sentence, beam)
    if texts:
        report.result["lines"] = model.translate(texts, beam)
        report.working.answer.append(
            Table(None, [say("Sentence"), say("Translation")], zip(texts, report.result["lines"], strict=True))
        )
    return report


WRITE = Lesson(
    write,
    title=say("A recurrent language model"),
    summary=say("Train an RNN, a GRU or an LSTM on a corpus, and let it write, or finish a poem."),
    idea=say(
        "An n-gram forgets all but the last few words. A recurrent network carries a state along, "
        "and learns what to keep in it."
    ),
    to_try=say("Sixteen poems are soon learned by heart: see the perplexity turn upward. Give it ten thousand."),
    example=lambda language: {"start": examples.FIRST_LINE, "verse": "4"},
    rival={"temperature": "1.5"},
)
TRANSLATE = Lesson(
    translate,
    title=say("Translation"),
    summary=say("Train a translator on sentence pairs: plain, with attention, or a Transformer."),
    idea=say(
        "One network reads the sentence, and another writes it. Attention lets the writer look back "
        "at each word, instead of remembering them all."
    ),
    to_try=say("Open the attention. The time comes last in English: where does the Chinese look, and when?"),
    example=lambda language: {"sentence": SENTENCE},
    rival={"network": "transformer"},
)
