"""The kinds of exercise, by name."""

import dataclasses
import functools
import random
from typing import Any, NamedTuple

from tuiyan.core.errors import InputError, one_of, quoted, suggestion, whole_number
from tuiyan.core.language import say, sentences
from tuiyan.quiz.exercise import Exercise, Maker
from tuiyan.quiz.kinds import concepts, deciding, learning, networks, playing, searching, warming


class Kind(NamedTuple):
    chapter: str
    title: Any
    make: Maker


KINDS = {
    "derivative": Kind("basics", say("Derivatives"), warming.derivative),
    "probability": Kind("basics", say("Bayes' rule"), warming.probability),
    "matrix": Kind("basics", say("Matrices"), warming.matrix),
    "search-order": Kind("search", say("The order of a search"), searching.order),
    "astar": Kind("search", say("A* search"), searching.astar),
    "heuristic": Kind("search", say("Is it a good heuristic?"), searching.heuristic),
    "river": Kind("search", say("Crossing the river"), searching.river),
    "annealing": Kind("search", say("Simulated annealing"), searching.annealing),
    "alphabeta": Kind("games", say("Alpha-beta cuts"), playing.alphabeta),
    "mcts": Kind("games", say("A round of MCTS"), functools.partial(playing.selection, False)),
    "capture": Kind("go", say("Capturing stones"), playing.capture),
    "least-squares": Kind("learn", say("Least squares"), learning.least_squares),
    "descent": Kind("learn", say("A step of gradient descent"), learning.descent),
    "gain": Kind("learn", say("Information gain"), learning.gain),
    "naive-bayes": Kind("learn", say("Naive Bayes"), learning.naive_bayes),
    "k-means": Kind("learn", say("A round of k-means"), learning.k_means),
    "perceptron": Kind("neural", say("A perceptron for a Boolean function"), networks.perceptron),
    "backprop": Kind("neural", say("Backpropagation"), networks.backprop),
    "cnn": Kind("neural", say("Counting a network"), networks.cnn),
    "rnn": Kind("neural", say("Recurrent networks"), networks.rnn),
    "convolution": Kind("vision", say("Convolution"), networks.convolution),
    "ngram": Kind("text", say("N-grams"), deciding.ngram),
    "beam": Kind("text", say("Beam search"), deciding.beam),
    "puct": Kind("zero", say("A round of AlphaZero's search"), functools.partial(playing.selection, True)),
    "bellman": Kind("rl", say("A Bellman sweep"), deciding.bellman),
    "q-learning": Kind("rl", say("Q-learning updates"), deciding.q_learning),
}
KINDS |= {
    f"{name}-concepts": Kind(name, say("Concepts"), functools.partial(concepts.asked, name)) for name in concepts.BANK
}


def chosen(names: list[str]) -> list[str]:
    """A chapter's name stands for all its kinds."""
    found = []
    for name in (each.strip().lower() for each in names):
        if not (own := [kind for kind, about in KINDS.items() if name in (kind, about.chapter, "all")]):
            raise InputError(
                sentences(
                    say("There is no kind of exercise {name}. See tuiyan quiz list.", name=quoted(name)),
                    suggestion(name, KINDS),
                ),
                "kinds",
            )
        found += own
    return found


def exercise(kind: str, level: int = 2, seed: Any = 0) -> Exercise:
    """An exercise of one of the `KINDS`, at a `level` from 1, the easiest, to 3. A seed always gives the same one."""
    about, drawn = KINDS[one_of("kind", kind, list(KINDS))], random.Random(f"{kind} {level} {seed}")
    while not (found := about.make(drawn, whole_number("level", level, 1, 3))):
        pass
    return dataclasses.replace(found, title=about.title)
