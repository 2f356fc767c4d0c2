"""Verse from a language model of characters: the model chooses the words, and the form is imposed."""

import numpy as np

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.text.generation import Draw, LanguageModel
from tuiyan.text.tokens import CHINESE, unknown_word

STOPS = "，。"


def verse_draws(
    model: LanguageModel, first_line: str, lines: int, temperature: float, seed: int
) -> tuple[list[str], list[Draw]]:
    start, numbers = list(first_line.strip().rstrip("，。,.")), model.vocabulary.numbers
    if not CHINESE.fullmatch("".join(start)) or len(start) > 20 or model.tokenizer.by == "word":
        raise InputError(say("Verse needs a model of characters, and one first line of Chinese characters."), "start")
    if missing := next((each for each in [*start, *STOPS] if each not in numbers), None):
        raise unknown_word(missing, [], "start")
    is_character = np.array([len(word) == 1 and bool(CHINESE.match(word)) for word in model.vocabulary.words], float)

    def allowed(ids: list[int]) -> np.ndarray:
        line, place = divmod(len(ids) - 1, len(start) + 1)
        if place == len(start):
            return np.eye(1, len(is_character), numbers[STOPS[line % 2]])[0]
        weights = is_character.copy()
        weights[ids[:-1]] *= 0.1  # A poem seldom has a character twice, unless side by side.
        return weights

    return start, model.draws(
        start, whole_number("lines", lines, 2, 40) * (len(start) + 1) - len(start), temperature, seed, allowed
    )


def verse(model: LanguageModel, first_line: str, lines: int = 4, *, temperature: float = 0.7, seed: int = 0) -> str:
    """A Chinese poem that goes on from its first line, by a model of characters. Every line is as long as the first.
    Rhyme and tone are left to the model.
    """
    start, draws = verse_draws(model, first_line, lines, temperature, seed)
    return "".join([*start, *(draw.token for draw in draws)])
