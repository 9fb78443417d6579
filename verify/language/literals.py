"""Check the lists of a formula, and collect what it takes for them to be stochastic."""

from collections.abc import Callable, Iterator, Sequence

from verify.arithmetic import total
from verify.errors import InputError
from verify.language.domains import Condition
from verify.language.syntax import DISTRIBUTION, MECHANISM, ONE, ZERO, Node, apply, number, short

# The check of an entry, within a call.
_Scalar = Callable[[Node, Node], Iterator[Condition]]


def table(kind: str, node: Node, call: Node, scalar: _Scalar) -> Iterator[Condition]:
    if node.op != "list":
        raise InputError(
            f"'{short(node)}' in '{short(call)}' must be a matrix. "
            "Write a list in square brackets, or a name that is set to one."
        )
    yield from literal_object(kind, node, call, scalar)


def literal_object(kind: str, literal: Node, call: Node, scalar: _Scalar) -> Iterator[Condition]:
    is_table = kind != DISTRIBUTION
    rows = literal.args if is_table else (literal,)
    for index, row in enumerate(rows, start=1):
        label = f"Row {index} of the matrix" if is_table else f"The distribution {short(row)}"
        if row.op != "list" or len(row.args) != len(rows[0].args):
            raise InputError(
                f"{label} {short(literal)} is {short(row)}, but every row must be a list of the "
                "same length. Write one row for each input, as in [[3/4, 1/4], [1/4, 3/4]]."
            )
        for entry in row.args:
            if entry.op != "number":
                yield from scalar(entry, call)
        if kind in (DISTRIBUTION, MECHANISM):
            yield from probabilities(label, row.args)


def probabilities(label: str, masses: Sequence[Node]) -> Iterator[Condition]:
    for entry in masses:
        if entry.op != "number" or entry.value < 0:
            complaint = (
                f"{label} has the negative entry {entry.text}. Probabilities are at least 0."
            )
            yield Condition(apply("<=", ZERO, entry), complaint)
    mass = number(total(entry.value for entry in masses if entry.op == "number"))
    for entry in masses:
        if entry.op != "number":
            mass = entry if mass == ZERO else apply("+", mass, entry)
    complaint = (
        f"{label} sums to {short(mass)}, so it is not stochastic: each distribution and each row "
        "must sum to exactly 1. Rows are inputs; write thirds and the like as fractions."
    )
    yield Condition(apply("==", mass, ONE), complaint)
