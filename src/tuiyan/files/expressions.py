"""A typed formula, as the steps of a stack machine. Python's parser reads it; nothing in it is ever run."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from tuiyan.core.errors import InputError
from tuiyan.core.language import listing, say

LONGEST = 400
OPERATORS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.USub: "negate"}
Step = tuple[str, Any]  # "number" and its value, "name" and the name, or an operation and how many it takes.


def read_expression(expression: str, functions: Mapping[str, int]) -> list[Step]:
    """In postfix order. `functions` are those allowed, with the arguments that each takes. "y =" may come first."""
    text = re.sub(r"⁻?[⁰¹²³⁴-⁹]+", r"^(\g<0>)", expression[: 4 * LONGEST])
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("×·÷−", "**/-")).replace("^", "**")
    text = re.sub(r"π|\bP[Ii]\b", " pi ", re.sub(r"^\s*\w+\s*(\([\w, ]*\))?\s*=(?!=)", "", text)).strip()
    text = re.sub(r"(?<![\w.])((?>\d+\.?\d*(?:[eE][-+]?\d+)?)|pi(?= )) *(?=[A-Za-z(])", r"\1*", text)
    text = re.sub(r"(\)|\b[a-z](?= *\()) *(?=[\w(])", r"\1*", text)
    if len(text) > LONGEST:
        raise InputError(say("The formula is too long, or too deeply nested."), "expression")

    def steps(node: Any) -> Iterator[Step]:
        match node:
            case ast.Constant(value=int() | float() as number):
                yield "number", float(number)
            case ast.Name(id=name) if name not in functions:
                yield "name", name
            case ast.UnaryOp(ast.UAdd(), operand):
                yield from steps(operand)
            case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
                yield from (*steps(operand), (OPERATORS[type(sign)], 1))
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                yield from (*steps(left), *steps(right), (OPERATORS[type(sign)], 2))
            case ast.Call(ast.Name(id=name), given, []) if functions.get(name.lower()) == len(given):
                yield from (*(step for each in given for step in steps(each)), (name.lower(), len(given)))
            case _:
                raise SyntaxError

    try:
        with warnings.catch_warnings(action="ignore"):
            return list(steps(ast.parse(text, mode="eval").body))
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
        message = say("Write numbers, variables, + - * / ^, brackets and {functions}.", functions=listing(functions))
        raise InputError(message, "expression") from None
