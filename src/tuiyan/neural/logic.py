"""Boolean functions as threshold networks: one neuron if that can be done, and two layers if not."""

import itertools
import operator
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.neural.perceptrons import conflict, train_perceptron

if TYPE_CHECKING:
    from tuiyan.working import Working

MOST_VARIABLES, MOST_WORDS, DEEPEST = 10, 2000, 100
Rule = Callable[[Any, Any], Any]
# Each with how tightly it binds.
OPERATORS: dict[str, tuple[int, Rule]] = {
    spelling: (binding, rule)
    for spellings, binding, rule in (
        ("iff xnor <-> <=> ↔ ⇔ ≡ ⊙ = == 同或", 1, operator.eq),
        ("implies -> => → ⇒ 蕴含 蘊含", 2, operator.le),
        ("or | || ∨ + 或", 3, operator.or_),
        ("nor ↓ 或非", 3, lambda a, b: ~(a | b)),
        ("xor ^ ⊕ != 异或 異或", 4, operator.xor),
        ("and & && ∧ * · 与 與 且", 5, operator.and_),
        ("nand ↑ 与非 與非", 5, lambda a, b: ~(a & b)),
    )
    for spelling in spellings.split()
}
NOT, CONSTANTS = ("not", "!", "~", "¬", "非"), {"0": False, "false": False, "1": True, "true": True}
WORD = re.compile(
    "|".join(["[A-Za-z_][A-Za-z0-9_]*", *map(re.escape, sorted(OPERATORS, key=len, reverse=True)), r"\S"])
)


@dataclass(frozen=True)
class Circuit:
    """Each layer is weights, with a row for each neuron, and biases. A neuron gives 1 if its net input is above 0."""

    variables: list[str]
    inputs: np.ndarray
    outputs: np.ndarray
    is_separable: bool
    layers: list[tuple[np.ndarray, np.ndarray]]
    working: "Working | None" = field(default=None, repr=False, compare=False)

    def predict(self, inputs: Any) -> np.ndarray:
        values = np.asarray(inputs)
        for weights, biases in self.layers:
            values = (values @ weights.T + biases > 0).astype(int)
        return values[..., 0]


def boolean(function: str | Any, names: list[str] | None = None, *, record: bool = False) -> Circuit:
    """Threshold neurons for a formula ("A xor B"), a gate's name, the outputs in binary order ("0110"), or a truth
    table's rows.

    The result has `predict`, and `layers` of weights and biases: one if the function `is_separable`, and otherwise
    two.
    """
    variables, inputs, outputs = _from_text(function) if isinstance(function, str) else _from_rows(function, names)
    signs = 2 * outputs - 1
    found = train_perceptron(inputs, outputs, at_zero="negative", epochs=50)
    proof = None if found.status == "separated" else conflict(inputs, signs)
    if proof is None and found.status != "separated":  # It is sure to end.
        found = train_perceptron(
            inputs, outputs, weights=found.weights, bias=found.bias, at_zero="negative", epochs=10**6
        )
    layers = [(found.weights[None], np.array([found.bias - 0.5]))] if proof is None else _two_layers(inputs, outputs)
    circuit = Circuit(variables, inputs, outputs, proof is None, layers)
    if not record:
        return circuit
    from tuiyan.neural.explain.logic import explain

    return replace(circuit, working=explain(circuit, proof))


def _two_layers(inputs: np.ndarray, outputs: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """An OR of ANDs. Each AND starts from a true row that none has covered, and drops the inputs it can do without."""
    terms, signed, is_left = [], 2 * inputs - 1, outputs == 1
    while is_left.any():
        term = signed[is_left.argmax()].copy()
        for column in range(len(term)):
            wider = np.where(np.arange(len(term)) == column, 0, term)
            term = wider if outputs[signed @ wider == abs(wider).sum()].all() else term
        terms.append(term)
        is_left &= signed @ term != abs(term).sum()
    hidden = np.array(terms, float)
    return [(hidden, 0.5 - (hidden > 0).sum(axis=1)), (np.ones((1, len(terms))), np.array([-0.5]))]


def _all_rows(count: int) -> np.ndarray:
    if not 1 <= count <= MOST_VARIABLES:
        raise InputError(say("There must be from 1 to {most} variables.", most=MOST_VARIABLES), "function")
    return np.array(list(itertools.product((0, 1), repeat=count)))


def _from_rows(rows: Any, names: list[str] | None) -> tuple[list[str], np.ndarray, np.ndarray]:
    try:
        table = np.array(rows, float)
    except (ValueError, TypeError):
        table = np.zeros(0)
    if table.ndim != 2 or not table.size or not np.isin(table, (0, 1)).all():
        raise InputError(say("A truth table holds only 0 and 1, with the output in its last column."), "function")
    table, count = np.unique(table.astype(int), axis=0), _all_rows(table.shape[1] - 1).shape[1]
    if (is_twice := (table[1:, :-1] == table[:-1, :-1]).all(axis=1)).any():
        twice = " ".join(map(str, table[is_twice.argmax(), :-1]))
        raise InputError(say("The inputs {inputs} are given both outputs.", inputs=twice), "function")
    return names or list("ABCDEFGHIJ"[:count]), table[:, :-1], table[:, -1]


def _from_text(text: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    text = unicodedata.normalize("NFKC", text).strip()
    if re.fullmatch(r"[01][01\s,]+", text):
        bits = [int(bit) for bit in text if bit in "01"]
        if len(bits) & (len(bits) - 1):
            raise InputError(
                say("A column of outputs has 2, 4, 8, … of them, not {count}.", count=len(bits)), "function"
            )
        return _from_rows(np.column_stack([_all_rows(len(bits).bit_length() - 1), bits]), None)
    words = WORD.findall(f"A {text} B" if text.lower() in OPERATORS else f"{text} A" if text.lower() in NOT else text)
    if len(words) > MOST_WORDS:
        raise InputError(say("The formula is too long, or too deeply nested."), "function")
    is_name = re.compile("[A-Za-z_]").match
    words = _with_products(words)
    variables = sorted(
        {word for word in words if is_name(word) and word.lower() not in (*OPERATORS, *NOT, *CONSTANTS)},
        key=lambda name: (len(name), name),
    )
    inputs = _all_rows(len(variables))
    values = dict(zip(variables, inputs.T == 1, strict=True))
    return variables, inputs, _Reader(words, values).whole() * np.ones(len(inputs), int)


def _with_products(words: list[str]) -> list[str]:
    """Where OR is written +, or NOT as a prime, AB means A and B."""
    if not {"+", "'", "′"} & set(words):
        return words
    spelled: list[str] = []
    for word in words:
        is_keyword = word.lower() in (*OPERATORS, *NOT, *CONSTANTS)
        is_product = not is_keyword and re.fullmatch(r"([A-Z]\d*)+|([a-z]\d*){1,3}", word)
        for part in re.findall(r"[A-Za-z]\d*", word) if is_product else [word]:
            has_ended = bool(spelled) and spelled[-1].lower() not in (*OPERATORS, *NOT, "(")
            spelled += ["and", part] if has_ended and (is_product or part == "(") else [part]
    return spelled


class _Reader:
    """Works a formula out for all the rows at once."""

    def __init__(self, words: list[str], values: dict[str, np.ndarray]) -> None:
        self.words, self.values = ["", *reversed(words)], values

    def whole(self) -> Any:
        value = self._formula(0, 0)
        self._expect("")
        return value

    def _formula(self, least: int, depth: int) -> Any:
        value = self._operand(depth + 1)
        while (found := OPERATORS.get(self.words[-1].lower())) and found[0] >= least:
            self.words.pop()
            value = found[1](value, self._formula(found[0] + (found[1] is not operator.le), depth + 1))
        return value

    def _operand(self, depth: int) -> Any:
        if depth > DEEPEST:
            raise InputError(say("The formula is too long, or too deeply nested."), "function")
        word = self.words.pop()
        if word.lower() in NOT:
            return ~self._operand(depth + 1)
        if word == "(":
            value = self._formula(0, depth)
            self._expect(")")
        elif word in self.values or word.lower() in CONSTANTS:
            value = self.values[word] if word in self.values else np.bool_(CONSTANTS[word.lower()])
        else:
            raise _unexpected(word)
        while self.words[-1] in ("'", "′"):
            self.words.pop()
            value = ~value
        return value

    def _expect(self, word: str) -> None:
        if (found := self.words.pop()) != word:
            raise _unexpected(found)


def _unexpected(word: str) -> InputError:
    message = say("{word} was not expected in the formula.", word=quoted(word))
    return InputError(message if word else say("The formula ends too soon."), "function")
