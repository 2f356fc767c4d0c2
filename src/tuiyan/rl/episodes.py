"""Episodes as people type them, and the Q values that they start from."""

import re
import unicodedata
from typing import NamedTuple

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.files.matrices import as_array

MOST_STEPS, CUT = 2000, ("cut", "...", "截断", "截斷")
WORD = r"\(\d+,\d+\)|[^\s,;=()<>⟨⟩、→]+"  # A cell such as (1,2) is one name.
SAMPLE = re.compile(r"[(<⟨]" + ",".join([rf"\s*({WORD})\s*"] * 4) + "[)>⟩]")  # (s, a, r, s′)
SPLIT_NUMBER = re.compile(r"(?<![^\s;])[-+−]?\d+,\d+(?![^\s;])")  # Its halves would pass for a reward and a state.


class Transition(NamedTuple):
    state: int
    action: int
    reward: float
    onward: int
    following: int  # The next action, or −1.
    terminated: bool


class Story(NamedTuple):
    states: list[str]
    actions: list[str]
    transitions: list[Transition]
    q: dict[tuple[int, int], float]


def read_story(story: str, q: str = "") -> Story:
    """`story` is "A go 1 B go 0 C", with ; between episodes; or samples such as "(A, go, 1, B)". `q` is such as
    "B go=10; A go=1".
    """
    states, actions, transitions = dict[str, int](), dict[str, int](), list[Transition]()
    story, given = _plain(story), _rows(_plain(q))
    are_samples = not _rows(SAMPLE.sub("", story))
    if not are_samples and (split := SPLIT_NUMBER.search(story)):
        message = say("{cell} is unclear. Write a number as 0.5 or 1500, and a cell as (1,2).", cell=quoted(split[0]))
        raise InputError(message, "story")
    for words in _chained(SAMPLE.findall(story)) if are_samples else _rows(story):
        is_cut = words[-1].lower() in CUT
        words = words[: len(words) - is_cut]
        if len(words) < 4 or len(words) % 3 == 0:
            raise InputError(say("An episode is state, action, reward, state, and so on, ending in a state."), "story")
        places = [states.setdefault(word, len(states)) for word in words[::3]]
        moves = [*(actions.setdefault(word, len(actions)) for word in words[1::3]), -1]
        for step, reward in enumerate(as_array(" ".join(words[2::3]), "story", 1).tolist()):
            ends = moves[step + 1] < 0 and not is_cut
            transitions.append(Transition(places[step], moves[step], reward, places[step + 1], moves[step + 1], ends))
    if any(len(words) != 3 for words in given) or not 0 < len(transitions) <= MOST_STEPS >= len(given):
        raise InputError(
            say("Give up to 2,000 steps, and each Q as state action=value."), "q" if transitions else "story"
        )
    typed = {name for words in given for name in words[:2]}
    first = {
        (_number(state, states, typed), _number(action, actions, typed)): float(as_array(value, "q", 1)[0])
        for state, action, value in given
    }
    if (
        are_samples
    ):  # A sample does not say that its episode ended. Only a state in which nothing is ever done is an end.
        alive = {each.state for each in transitions} | {state for state, _ in first}
        transitions = [each._replace(terminated=each.onward not in alive) for each in transitions]
    return Story(list(states), list(actions), transitions, first)


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("->", "→")
    return re.sub(r"\(\s*(\d+)\s*,\s*(\d+)\s*\)", r"(\1,\2)", text)


def _rows(text: str) -> list[list[str]]:
    return [words for part in re.split(r"[;\n]", text) if (words := re.findall(WORD, part))]


def _chained(samples: list[tuple[str, ...]]) -> list[list[str]]:
    """A sample that begins where the last one ended goes on from it."""
    episodes: list[list[str]] = []
    for state, *rest in samples:
        if not episodes or episodes[-1][-1] != state:
            episodes.append([state])
        episodes[-1] += rest
    return episodes


def _number(name: str, numbers: dict[str, int], typed: set[str]) -> int:
    """A name in another case is the episode's own, unless that spelling was `typed` beside it."""
    alike = [each for each in numbers if each.casefold() == name.casefold() and each not in typed]
    return numbers.setdefault(alike[0] if len(alike) == 1 and name not in numbers else name, len(numbers))
