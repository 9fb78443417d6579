"""Claim-language text for anything shaped like a formula: an `op` and its `args`."""

import operator
from collections.abc import Sequence
from typing import Any

from flint import fmpq

FIELD_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
RELATIONS = ("<=", ">=", "==", "<", ">")
_STRENGTH = {**dict.fromkeys(RELATIONS, 0), "+": 1, "-": 1, "*": 2, "/": 2, "neg": 3, "^": 4}
_ATOM = 5


def to_text(value: Any) -> str:
    """Text that the claim language reads back as the same value."""
    return str(value if isinstance(value, (fmpq, int)) else value.text)


def render(op: str, args: Sequence[Any]) -> str:
    """One operation as text, with no more brackets than it needs."""
    if op == "neg":
        return "-" + _bracketed(args[0], _STRENGTH["^"])
    if op == "^":
        return f"{_bracketed(args[0], _ATOM)}^{_bracketed(args[1], _ATOM)}"
    if op in _STRENGTH:
        strength = _STRENGTH[op]
        symbol = op if strength == _STRENGTH["*"] else f" {op} "
        return _bracketed(args[0], strength) + symbol + _bracketed(args[1], strength + 1)
    inside = ", ".join(map(to_text, args))
    return f"[{inside}]" if op == "list" else f"{op}({inside})"


def _bracketed(value: Any, least_strength: int) -> str:
    text, op = (value.text, value.op) if hasattr(value, "op") else (to_text(value), "number")
    if op == "number":
        op = "/" if "/" in text else "neg" if text.startswith("-") else op
    return text if _STRENGTH.get(op, _ATOM) >= least_strength else f"({text})"
