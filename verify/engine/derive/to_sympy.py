"""A formula as a SymPy expression. It is built from the tree, so no text is ever evaluated."""

from functools import partial
from typing import Any

import sympy

from verify.language.syntax import Node
from verify.language.vocabulary import OPERATORS

_OPERATIONS = {
    **OPERATORS,
    **{word: getattr(sympy, word) for word in ("exp", "log", "sqrt", "tanh", "cosh", "sinh")},
    "^": sympy.Pow,
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "floor": sympy.floor,
    "min": partial(sympy.Min, evaluate=False),
    "max": partial(sympy.Max, evaluate=False),
}


def to_sympy(node: Node) -> Any:
    """Each name becomes a plain `Symbol`, so that `subs` takes it by its name.

    SymPy is not asked to compare the arguments of a max or a min, none of which is spare.
    """
    if node.op == "number":
        return sympy.Rational(int(node.value.p), int(node.value.q))
    if not node.args:
        return sympy.oo if node.op == "inf" else sympy.Symbol(node.text)
    return _OPERATIONS[node.op](*map(to_sympy, node.args))
