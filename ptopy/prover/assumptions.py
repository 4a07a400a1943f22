"""Reads `--assume '%n <= 4096 and %n % 16 == 0'`."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise

from ptopy.diagnostics import either, error
from ptopy.prover.scalars import RELATIONS, floored
from ptopy.prover.terms import FALSE, TRUE, Term, Variable, choose, remainder, term

_NAME = re.compile(r"%[A-Za-z_][\w.$]*")
_OPERATORS: dict[type, Callable[[Term, Term], Term]] = {
    ast.Add: Term.__add__,
    ast.Sub: Term.__sub__,
    ast.Mult: Term.__mul__,
    ast.FloorDiv: floored,
    ast.Mod: lambda a, b: remainder(a, b) if b.low > 0 else a - floored(a, b) * b,
    ast.And: lambda a, b: choose(a, b, FALSE),
    ast.Or: lambda a, b: choose(a, TRUE, b),
    **{
        cls: RELATIONS[name]
        for cls, name in zip((ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE), RELATIONS, strict=True)
    },
}


class UnknownInput(Exception):
    pass


def assumption(text: str, inputs: Mapping[str, Variable]) -> Term:
    """Python's comparisons, `and`, `or` and integer arithmetic, on integer parameters and block indices."""
    names = _NAME.findall(text)
    bad = error(f"cannot read the assumption {text!r}").note(
        "expected comparisons of integers, such as '%n <= 4096'"
    )

    def number(node: ast.expr) -> Term:
        match node:
            case ast.Constant(int(value)):
                return term(value)
            case ast.Name(name):
                name = (
                    names[int(name[1:])]
                    if re.fullmatch(r"_\d+", name) and int(name[1:]) < len(names)
                    else name
                )
                if (found := inputs.get(name) or inputs.get(f"%{name}") or inputs.get(name[1:])) is None:
                    raise UnknownInput(
                        f"{name} is no integer input"
                        + f"; expected {either(list(inputs) or [''])}" * bool(inputs)
                    )
                return found.term
            case ast.UnaryOp(ast.USub(), operand):
                return number(operand) * -1
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](number(left), number(right))
            case ast.Call(ast.Name("min" | "max" as pick), [left, right], []):
                one, other = number(left), number(right)
                return choose(_OPERATORS[ast.Lt if pick == "min" else ast.Gt](one, other), one, other)
        raise bad

    def truth(node: ast.expr) -> Term:
        match node:
            case ast.BoolOp(operator, values):
                return reduce(_OPERATORS[type(operator)], map(truth, values))
            case ast.Compare(left, operators, rest) if all(type(each) in _OPERATORS for each in operators):
                pairs = zip(operators, pairwise(map(number, [left, *rest])), strict=True)
                return reduce(_OPERATORS[ast.And], (_OPERATORS[type(each)](*pair) for each, pair in pairs))
        raise bad

    try:
        return truth(
            ast.parse(_NAME.sub(lambda match: f"_{names.index(match[0])}", text).strip(), mode="eval").body
        )
    except (SyntaxError, ValueError, RecursionError):
        raise bad from None
