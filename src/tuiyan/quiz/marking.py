"""Marking answers as people type them."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import LANGUAGES, Text, say, sentences, translate
from tuiyan.quiz.exercise import Part

SLACK, SHARE = 0.0015, 0.02  # For rounding along the way: so much, but no more than this share of a small number.
UNSIGNED = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?"
NUMBER = re.compile(rf"([-+]?{UNSIGNED})(?: */ *(-?{UNSIGNED}))? *(%)?")
SPELLINGS = "y yes true t 是 对 對 是的 能 可以 √ ✓", "n no false f 否 不 不是 错 錯 不能 不可以 × ✗"
PASSED_OVER = r"\b(?:and|about|bits?|crossings?|times)\b|大?[约約]|[和次个個]|比特|位元"
TIMES, LONGEST, WRONG = "[×x*·⋅]", 2000, say("It is not right.")


class Mark(NamedTuple):
    """Which parts are `right`; the index of the `first_wrong` one, if any; and a `remark` on what is wrong with it."""

    right: list[bool]
    first_wrong: int | None
    remark: Any

    @property
    def score(self) -> int:
        """The number of right parts."""
        return sum(self.right)


def plain(typed: Any) -> str:
    text = unicodedata.normalize("NFKC", re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", str(typed)[:LONGEST]))
    text = re.sub(r"-+>|=>|[→⇒➔⟶]", " ", text.casefold().translate(str.maketrans("−–—⁄。、", "---/.,")))
    return re.sub(r" *[x×*] *10\^ *\(?(-?\d+)\)?", r"e\1", text).strip(" '\t\n").removesuffix(".")


def _readings(text: str, detail: Any) -> Iterator[str]:
    """A comma may part two numbers, group thousands or be a decimal point. Labels such as "w1 =" are passed over."""
    text = re.sub(r"[^\s,;=≈:()\[\]]*[^\W\d][^\s,;=≈:]*(?:\([^()]*\))? *[=≈:]", " ", text)
    if detail == "factors":
        yield re.sub(TIMES, " ", re.split("[=≈]", text)[0])
    text = re.sub(PASSED_OVER, " ", re.sub(r"[^,;]*[=≈]", " ", text))  # Of "1/3 = 0.33", the last.
    if detail == "side":
        yield re.sub(rf"^ *(\d+) *(?:{TIMES}|by) *\1 *$", r"\1", text)
    yield from (text, re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text), re.sub(r"(?<=\d),(?=\d)", ".", text))


def _numbers(text: str) -> list[tuple[float, int]]:
    """Each with its places of decimals, or 0 if it was not rounded. Empty if the text has anything else."""
    found = NUMBER.findall(text)
    if re.search(r"[^\s,;()\[\]{}|]", NUMBER.sub("", text)) or not all(float(below or 1) for _, below, _ in found):
        return []
    return [
        (
            float(top) / float(below or 1) / (100 if percent else 1),
            0 if below or "e" in top else min(len(top.partition(".")[2]), 20) + 2 * bool(percent),
        )
        for top, below, percent in found
    ]


def slack_for(right: float) -> float:
    return 1e-5 if abs(right - round(right)) < 1e-6 else min(SLACK * max(abs(right), 1), SHARE * abs(right))


def is_close(given: float, places: int, right: float) -> bool:
    """Or rightly rounded, to two places and two figures at the least."""
    is_rounded = places >= 2 and abs(given) * 10**places > 9.5 and abs(given - right) <= 0.5001 * 10**-places
    return abs(given - right) <= slack_for(right) or is_rounded


def _names(text: str, known: Sequence[str]) -> list[str]:
    """Single letters may be run together, and a state such as (3,1,0) may be written as 310."""
    if known[0].startswith("("):
        digits = "".join(re.findall("[0-9]", text))
        return [f"({','.join(digits[n : n + 3])})" for n in range(0, len(digits), 3)]
    text = re.sub(r"\w+ *[=:]|</?s>", " ", text)  # Labels, as in "A: u", and the ends of a sentence.
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]) *\([^()]*\)|\band\b|和", " ", text))
    return list("".join(words)) if all(len(each) == 1 and each.isalpha() for each in known) else words


def _chosen(text: str, options: Sequence[Any]) -> int | None:
    spelled = [{plain(translate(each, language)) for language in LANGUAGES} for each in options]
    for own in spelled:
        own.update(*(words.split() for words in SPELLINGS if own & set(words.split())))

    def named(words: str) -> int | None:
        return next((n for n, own in enumerate(spelled) if re.sub(r", *it is( not)?$", "", words) in own), None)

    if named(text) is not None or not (found := re.fullmatch(r"(?:选|選)? *\(?([a-h])(?:[).,: ]+(.*))?", text)):
        return named(text)
    lettered = ord(found[1]) - ord("a")
    return lettered if not found[2] or named(found[2]) == lettered else None


def _first_wrong(agrees: list[bool]) -> Text | None:
    if all(agrees):
        return None
    return WRONG if len(agrees) == 1 else say("It goes wrong at item {number}.", number=agrees.index(False) + 1)


def _weights_fault(weights: list[float], outputs: list[int]) -> Text | None:
    for row, wanted in zip(itertools.product((0, 1), repeat=len(weights) - 1), outputs, strict=True):
        if (sum(x * w for x, w in zip((*row, 1), weights, strict=True)) > 1e-9) != wanted:
            return say("It gives the wrong output for {row}.", row=str(row))
    return None


def _numbers_fault(part: Part, answer: list[float], text: str) -> Text | None:
    readings = [each for each in map(_numbers, _readings(text, part.detail)) if len(each) == len(answer)]
    if not readings and re.match(r"\d{4}-\d\d-\d\d|\d+月\d+日|\d+-[a-z]{3}$", text):
        return say("A spreadsheet has made it a date. Type it again, as text.")
    if not readings:
        return say("It should be {count} {count:number|numbers}.", count=len(answer))
    faults = [
        _weights_fault([value for value, _ in found], part.detail)
        if part.form == "weights"
        else _first_wrong([is_close(*each, right) for each, right in zip(found, answer, strict=True)])
        for found in readings
    ]
    return faults[0] if all(faults) else None


def _set_fault(names: set[str], wanted: set[str]) -> Text | None:
    if names - wanted:
        return say("{name} does not belong.", name=quoted(min(names - wanted).upper()))
    return None if names == wanted else say("Something is missing.")


def _fault(part: Part, answer: Any, text: str) -> Text | None:
    """What is wrong, if this were the answer."""
    if part.form == "choice":
        return None if _chosen(text, part.detail) == answer else WRONG
    if part.form in ("numbers", "weights"):
        return _numbers_fault(part, answer, text)
    names, wanted = _names(text, answer), [each.casefold() for each in answer]
    if part.form == "set":
        return _set_fault(set(names), set(wanted))
    if part.form == "order":
        return _first_wrong([a == b for a, b in itertools.zip_longest(names, wanted)])
    names = names if names[:1] == wanted[:1] else wanted[:1] + names  # A walk's start may be left out.
    steps = [b in part.detail.get(a, ()) for a, b in itertools.pairwise(names)]
    return _first_wrong([True, *steps, *[False] * (len(names) < len(wanted))])


def judge(part: Part, typed: Any) -> Any:
    """A remark, or None for a right answer."""
    if not (text := plain("" if typed is None else typed)):
        return say("There is no answer.")
    if fault := _fault(part, part.answer, text):
        excuse = next((name for name, answer in part.others if answer and not _fault(part, answer, text)), None)
        return sentences(fault, excuse and say("It would be right if {convention}.", convention=excuse))
    return None


def mark(exercise: Any, answers: Sequence[Any]) -> Mark:
    """Mark `answers`, one for each part of the exercise, as a student typed them. Each right one scores 1."""
    if isinstance(answers, str) or len(answers) != len(exercise.parts):
        raise InputError(say("Give a list of {count} answers.", count=len(exercise.parts)), "answers")
    remarks = [judge(part, typed) for part, typed in zip(exercise.parts, answers, strict=True)]
    first = next((n for n, remark in enumerate(remarks) if remark), None)
    return Mark([not each for each in remarks], first, None if first is None else remarks[first])
