"""Characters against words. Perplexities of different tokens cannot be compared, but the bits for one text can."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.text.ngrams import NGram
from tuiyan.text.tokens import CHINESE, SPACE, Sentences

UNSEEN_CHARACTER = math.log2(0x110000)  # Bits to say which of all Unicode's it was.


class Cost(NamedTuple):
    by: str
    order: int
    perplexity: float
    tokens: int
    bits: float  # For the tokens.
    spelling: float  # And for spelling out those that were unknown.
    characters: int

    @property
    def bits_a_character(self) -> float:
        return (self.bits + self.spelling) / self.characters


def bits_a_character(
    taught: Sentences,
    tested: Sentences,
    character_orders: Sequence[int] = (1, 2, 3, 4, 5, 6),
    word_orders: Sequence[int] = (1, 2, 3),
) -> list[Cost]:
    """What the `tested` sentences cost under n-gram models of characters and of words, from the `taught` ones. Both are
    lists of words. Each result has `by`, `order`, `perplexity` and `bits_a_character`. To be fair, a model of words
    pays to spell each unknown word.
    """
    words = [list(taught), list(tested)]
    if not words[1]:
        raise InputError(say("There is no text to test on."), "test")
    by_word = [NGram(order, min_count=2).fit(words[0]) for order in word_orders]
    gap = "" if 2 * sum(bool(CHINESE.search("".join(each))) for each in words[0]) > len(words[0]) else SPACE
    letters = [[list(gap.join(each)) for each in side] for side in words]
    speller = NGram(4).fit(map(list, dict.fromkeys(word for each in words[0] for word in each)))
    count, found = sum(len(each) + 1 for each in letters[1]), []
    for order in character_orders:
        model = NGram(order).fit(letters[0])
        found.append(_cost("character", model, letters[1], UNSEEN_CHARACTER * len(_unknown(model, letters[1])), count))
    for model in by_word:
        spelled = [list(word) for word in _unknown(model, words[1])]
        spelling = -speller.log_probabilities(spelled).sum() / math.log10(2) + UNSEEN_CHARACTER * len(
            _unknown(speller, spelled)
        )
        found.append(_cost("word", model, words[1], spelling, count))
    return found


def _unknown(model: NGram, sentences: Sentences) -> list[str]:
    return [token for each in sentences for token in each if token not in model.vocabulary.numbers]


def _cost(by: str, model: NGram, tested: Sequence[Sequence[str]], spelling: float, characters: int) -> Cost:
    tokens, perplexity = sum(len(each) + 1 for each in tested), model.perplexity(tested)
    return Cost(by, model.order, perplexity, tokens, tokens * math.log2(perplexity), float(spelling), characters)
