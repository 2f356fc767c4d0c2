"""N-gram models: `ngram`, `generate`, `beam` and `bits`."""

import math
from typing import Annotated, Any, Unpack

from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, listing, say
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import SEED, check_output, refuse_settings
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.text.options import (
    COLUMN,
    CORPUS,
    LENGTH,
    START,
    TEMPERATURE,
    TEST,
    Reading,
    read_corpus,
    same_way,
)
from tuiyan.text import examples
from tuiyan.text.comparison import bits_a_character
from tuiyan.text.explain.generation import NEXT, add_beam, add_draws
from tuiyan.text.explain.ngrams import SMOOTHINGS, chance, explain_bits, sizes
from tuiyan.text.ngrams import NGram, Smoothing
from tuiyan.text.tokens import END, Corpus, Tokenizer
from tuiyan.working import Table, Working
from tuiyan.working.figures import clipped, short


class Modelling(Reading, total=False):
    order: Annotated[int, About(say("Order n"), say("The length of the n-grams. The default is 3."), per_side=True)]
    smoothing: Annotated[Smoothing, About(say("Smoothing"), titles=SMOOTHINGS, per_side=True)]
    k: Annotated[
        float, About(say("Added count k"), say("What is added to each count. The default is 1."), advanced=True)
    ]
    weights: Annotated[
        str,
        About(
            say("Weights"), say("For interpolation, the longest n-grams first, such as 0.6, 0.3, 0.1."), advanced=True
        ),
    ]
    discount: Annotated[
        float, About(say("Discount of the counts"), say("For Kneser-Ney. By default it is estimated."), advanced=True)
    ]
    min_count: Annotated[int, About(say("Least count"), say("Rarer words count as unknown."), advanced=True)]
    closed: Annotated[bool, About(say("Closed vocabulary"), say("Leave <unk> out of V."), advanced=True)]


def modelled(corpus: PathOrSource, options: Any, **reading: Any) -> NGram:
    """The corpus may be a model already."""
    source = Source.open(corpus, may_be_folder=True)
    if source.suffix == ".arpa" or b"\\data\\" in source.data[:1000].split():
        refuse_settings(set(options) - set(Reading.__annotations__))
        model = NGram.load(source)
        model.tokenizer = Tokenizer(
            options.get("by", model.tokenizer.by), options.get("keep_case", model.tokenizer.keep_case)
        )
        return model
    sentences = read_corpus(source, options, **reading)
    for name, smoothing in (("k", "add-k"), ("weights", "interpolation"), ("discount", "kneser-ney")):
        if name in options and options.setdefault("smoothing", smoothing) != smoothing:
            raise InputError(say("{name} is only for the smoothing {smoothing}.", name=name, smoothing=smoothing), name)
    if "weights" in options:
        options["weights"] = as_array(options["weights"], "weights", 1).tolist()
        options.setdefault("order", len(options["weights"]))
    return NGram(**options).fit(sentences)


def ngram(
    corpus: Annotated[PathOrSource | None, CORPUS] = None,
    *,
    sentence: Annotated[str | None, About(say("Sentence"), say("To work out the probability of."))] = None,
    test: Annotated[PathOrSource | None, TEST] = None,
    save: Annotated[str | None, About(say("Save the model to this ARPA file"), command_only=True)] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[Modelling],
) -> Report:
    check_output(save, (".arpa",), corpus, test)
    column, model = options.get("column"), modelled(corpus or examples.corpus(language), options)
    sentence = sentence or (None if corpus else examples.SENTENCE[language])
    tokens = model.split(sentence) if sentence else model.generate(length=8, temperature=0)
    working, result = model.explain(tokens), dict[str, Any](ngrams=[len(level.words) for level in model.levels])
    working.answer = [sizes(model), *working.answer * bool(sentence)]
    if sentence:
        result |= {
            "tokens": tokens,
            "log10_probability": model.log_probabilities([tokens])[0],
            "perplexity": model.perplexity([tokens]),
        }
    if test:
        result["test_perplexity"] = model.perplexity(same_way(test, model, column))
        working.answer.append(
            say("The perplexity on the test text is {perplexity}.", perplexity=round(result["test_perplexity"], 2))
        )
        working.answer += [say("It has something to which the model gives probability 0.")] * (
            result["test_perplexity"] == math.inf
        )
    if save:
        model.save(save)
    return Report(result, working)


def generate(
    corpus: Annotated[PathOrSource | None, CORPUS] = None,
    *,
    start: Annotated[str, START] = "",
    temperature: Annotated[float, TEMPERATURE] = 1,
    length: Annotated[int, LENGTH] = 50,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[Modelling],
) -> Report:
    model, working = modelled(corpus or examples.corpus(language), options), Working(say("Writing with n-grams"))
    tokens = model.split(start)
    draws, likeliest = model.draws(tokens, length, temperature, seed), model.next_words(tokens)
    working.add_step(sizes(model))
    add_draws(working, model, tokens, draws)
    text = model.tokenizer.join([*tokens, *(draw.token for draw in draws if draw.token != "</s>")])
    working.answer += [
        Table(NEXT, [say("Token"), "P"], [(token, chance(share)) for token, share in likeliest]),
        listing([text]),
    ]
    return Report({"text": text, "next": dict(likeliest)}, working)


def beam(
    corpus: Annotated[PathOrSource | None, CORPUS] = None,
    *,
    start: Annotated[str, START] = "",
    width: Annotated[int, About(say("Width of the beam"), say("1 is greedy search."), per_side=True)] = 2,
    length: Annotated[int, LENGTH] = 12,
    penalty: Annotated[
        float,
        About(
            say("Allowance for length"), say("0 compares finished paths by ln P, and 1 by ln P a token."), advanced=True
        ),
    ] = 0,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[Modelling],
) -> Report:
    model, working = modelled(corpus or examples.corpus(language), options), Working(say("Beam search"))
    beams = model.search(tokens := model.split(start), width, length, penalty=penalty)
    add_beam(working, beams, model.vocabulary, clipped(start) or "<s>")
    found: list[dict[str, Any]] = [
        {
            "text": model.tokenizer.join([*tokens, *model.vocabulary.decode(n for n in each.ids if n > END)]),
            "log_probability": each.log,
            "finished": each.ids[-1] == END,
        }
        for each in beams.ranked
    ]
    working.answer.append(
        Table(
            None,
            [say("Sentence"), "ln P"],
            [(each["text"] + " …" * (not each["finished"]), short(each["log_probability"])) for each in found],
        )
    )
    return Report({"paths": found}, working)


def bits(
    corpus: Annotated[PathOrSource | None, CORPUS] = None,
    *,
    test: Annotated[
        PathOrSource | None, About(TEST.label, say("By default, the last tenth of the corpus."), may_be_folder=True)
    ] = None,
    column: Annotated[str | None, COLUMN] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    read = Corpus(corpus or examples.prose(language), column=column, chinese="word")
    lines = list(read)
    cut = len(lines) if test else max(len(lines) * 9 // 10, 1)
    costs = bits_a_character(lines[:cut], same_way(test, read, column) if test else lines[cut:])
    return Report(
        {"models": [cost._asdict() | {"bits_a_character": cost.bits_a_character} for cost in costs]},
        explain_bits(costs),
    )


NGRAM = Lesson(
    ngram,
    title=say("N-grams"),
    summary=say("Count n-grams, smooth them, and work out a sentence's probability."),
    idea=say(
        "Guess each word from the few before it, by counting. Most sentences have something never "
        "seen, so some probability must be held back for it."
    ),
    to_try=say(
        "Turn the smoothing off, and try “i like the bones”. Which factor is 0? "
        "Then add a line to the corpus that mends it."
    ),
    example=lambda language: {
        "corpus": examples.corpus(language),
        "sentence": examples.SENTENCE[language],
        "order": "2",
        "smoothing": "add-k",
    },
    rival={"smoothing": "kneser-ney"},
)
GENERATE = Lesson(
    generate,
    title=say("Writing with n-grams"),
    summary=say("List the likely next words, and write by drawing from them."),
    idea=say("A model that can predict can also write: draw a word, add it to the context, and draw again."),
    to_try=say("Drop in a novel, and raise n from 1 to 5. When does it stop inventing and start copying?"),
    example=lambda language: {
        "corpus": examples.corpus(language),
        "start": examples.START[language],
        "smoothing": "none",
    },
    rival={"temperature": "0"},
)
BEAM = Lesson(
    beam,
    title=say("Beam search"),
    summary=say("Find the likeliest way to finish a sentence."),
    idea=say(
        "The likeliest next word need not begin the likeliest sentence. Keeping a few paths alive "
        "costs little, and often finds a better one."
    ),
    to_try=say("Compare widths 1 and 3. Why do short sentences win? Set the allowance for length to 1."),
    example=lambda language: {"corpus": examples.corpus(language), "order": "2"},
    rival={"width": "1"},
)
BITS = Lesson(
    bits,
    title=say("Characters or words?"),
    summary=say("Compare models of characters and of words, in bits a character."),
    idea=say(
        "A model of characters has the lower perplexity only because its steps are smaller. To be "
        "fair, count the bits that each needs for the same text."
    ),
    to_try=say("Try a Chinese novel and an English one. Which language has more bits in a character?"),
)
