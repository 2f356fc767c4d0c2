"""Marking answers as people type them."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import LANGUAGES, Text, say, sentences, translate
from tuiyan.quiz.exercise import Part

SLACK, SHARE = 0.0015, 0.02  # For rounding along the way: so much, but no more than this share of a small number.
UNSIGNED = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?"
NUMBER = re.compile(rf"([-+]?{UNSIGNED})(?: */ *(-?{UNSIGNED}))? *(%)?")
SPELLINGS = "y yes true t 是 对 對 是的 能 可以 √ ✓", "n no false f 否 不 不是 错 錯 不能 不可以 × ✗"
PASSED_OVER = r"\b(?:and|about|bits?|crossings?|times)\b|大?[约約]|[和次个個]|比特|位元"
LONGEST = 2000


class Mark(NamedTuple):
    right: list[bool]  # For each part.
    first_wrong: int | None
    remark: Any  # On the first wrong one.

    @property
    def score(self) -> int:
        return sum(self.right)


def plain(typed: Any) -> str:
    text = unicodedata.normalize("NFKC", re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", str(typed)[:LONGEST]))
    text = re.sub(r"-+>|=>|[→⇒➔⟶]", " ", text.casefold().translate(str.maketrans("−–—⁄。、", "---/.,")))
    return re.sub(r" *[x×*] *10\^ *\(?(-?\d+)\)?", r"e\1", text).strip(" '\t\n").removesuffix(".")


def _numbers(text: str, count: int) -> list[tuple[float, int]] | None:
    """Each with its places of decimals, or 0 if it was not rounded. Labels such as "w1 =" are passed over."""
    text = re.sub(r"[^\s,;=≈:()\[\]]*[^\W\d][^\s,;=≈:]*(?:\([^()]*\))? *[=≈:]", " ", text)
    text = re.sub(r"[^,;]*[=≈]", " ", text)  # Of "1/3 = 0.33", the last.
    text = re.sub(PASSED_OVER, " ", text)
    readings = [text, re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text), re.sub(r"(?<=\d),(?=\d)", ".", text)]
    for each in readings:
        found = NUMBER.findall(each)
        if (
            len(found) == count
            and not re.search(r"[^\s,;()\[\]{}|]", NUMBER.sub("", each))
            and all(float(below or 1) for _, below, _ in found)
        ):
            return [
                (
                    float(top) / float(below or 1) / (100 if percent else 1),
                    0 if below or "e" in top else min(len(top.partition(".")[2]), 20) + 2 * bool(percent),
                )
                for top, below, percent in found
            ]
    return None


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


def _fault(part: Part, answer: Any, text: str) -> Text | None:
    """What is wrong, if this were the answer."""
    wrong = say("It is not right.")
    if part.form == "choice":
        return None if _chosen(text, part.detail) == answer else wrong
    if part.form in ("numbers", "weights"):
        if (found := _numbers(text, len(answer))) is None:
            is_date = re.match(r"\d{4}-\d\d-\d\d|\d+月\d+日|\d+-[a-z]{3}$", text)
            return (
                say("A spreadsheet has made it a date. Type it again, as text.")
                if is_date
                else say("It should be {count} {count:number|numbers}.", count=len(answer))
            )
        if part.form == "weights":
            rows = itertools.product((0, 1), repeat=len(found) - 1)
            nets = [(row, sum(x * w for x, (w, _) in zip((*row, 1), found, strict=True))) for row in rows]
            missed = next(
                (row for (row, net), wanted in zip(nets, part.detail, strict=True) if (net > 1e-9) != wanted), None
            )
            return missed and say("It gives the wrong output for {row}.", row=str(missed))  # type: ignore[return-value]
        agrees = [is_close(*each, right) for each, right in zip(found, answer, strict=True)]
    else:
        names, wanted = _names(text, answer), [each.casefold() for each in answer]
        if part.form == "set":
            return (
                None
                if set(names) == set(wanted)
                else say("Something is missing.")
                if set(names) < set(wanted)
                else say("{name} does not belong.", name=quoted(min(set(names) - set(wanted)).upper()))
            )
        if part.form == "walk":
            names = names if names[:1] == wanted[:1] else wanted[:1] + names
            agrees = [
                True,
                *(b in part.detail.get(a, ()) for a, b in itertools.pairwise(names)),
                *[False] * (len(names) < len(wanted)),
            ]
        else:
            agrees = [a == b for a, b in itertools.zip_longest(names, wanted)]
    return (
        None
        if all(agrees)
        else wrong
        if len(agrees) == 1
        else say("It goes wrong at item {number}.", number=agrees.index(False) + 1)
    )


def judge(part: Part, typed: Any) -> Any:
    """A remark, or None for a right answer."""
    if not (text := plain("" if typed is None else typed)):
        return say("There is no answer.")
    if fault := _fault(part, part.answer, text):
        excuse = next((name for name, answer in part.others if answer and not _fault(part, answer, text)), None)
        return sentences(fault, excuse and say("It would be right if {convention}.", convention=excuse))
    return None


def mark(exercise: Any, answers: Sequence[Any]) -> Mark:
    """One answer for each part. Each right one scores 1."""
    if isinstance(answers, str) or len(answers) != len(exercise.parts):
        raise InputError(say("Give a list of {count} answers.", count=len(exercise.parts)), "answers")
    remarks = [judge(part, typed) for part, typed in zip(exercise.parts, answers, strict=True)]
    first = next((n for n, remark in enumerate(remarks) if remark), None)
    return Mark([not each for each in remarks], first, None if first is None else remarks[first])
