"""Check that each part of a formula is the kind of thing that its place needs.

The check also collects the natural domains: the relations that those places impose.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

from flint import fmpq

from verify.arithmetic import INF, is_infinite, total
from verify.arithmetic.notation import RELATIONS
from verify.errors import InputError, Undecidable, Undefined
from verify.language.domains import DOMAINS, Condition, domain
from verify.language.syntax import OBJECTS, ONE, ZERO, Node, apply, name, number
from verify.language.vocabulary import CLASSES, QUANTITIES, computed, quantities
from verify.model.generator import is_affine

MAX_GENERATOR_SIZE = 100
_PROBES = sorted({fmpq(n, 4) ** sign for n in (4, 5, 6, 8, 12, 20, 40, 400) for sign in (1, -1)})
_MECHANISMS = ("mechanism", "counted mechanism", "stages")
_TABLES = ("matrix", "graph")
_ALPHABETS = {"P": "inputs", "Q": "inputs", "KP": "outputs", "KQ": "outputs", "K": "inputs"}


def conditions(formula: Node) -> Iterator[Condition]:
    """The natural domains of a relation, a class or an expression."""
    if formula.op in CLASSES:
        yield from _arguments(formula, CLASSES[formula.op].kinds)
    elif formula.op == "==" and any(is_object(side) for side in formula.args):
        first, second = sorted(formula.args, key=lambda side: side.op != "name")
        kind = "mechanism" if first.text == "K" else "distribution"
        yield from _arguments(apply("==", first, second), (kind, kind))
    else:
        for side in formula.args if formula.op in RELATIONS else (formula,):
            yield from _scalar(side, formula)


def is_object(node: Node) -> bool:
    return node.op == "list" or node.text in OBJECTS


def _scalar(node: Node, whole: Node) -> Iterator[Condition]:
    if is_object(node) or node.op in CLASSES:
        raise InputError(
            f"'{_short(node)}' stands where a number is needed, in '{_short(whole)}'. Use a "
            "quantity such as TV(P, Q) or eta_TV(K), and give each class as its own hypothesis."
        )
    if node.op in QUANTITIES:
        yield from _arguments(node, QUANTITIES[node.op].kinds)
    else:
        for arg in node.args:
            yield from _scalar(arg, node)


def _arguments(call: Node, kinds: tuple[str, ...]) -> Iterator[Condition]:
    arguments = list(zip(kinds, call.args, strict=False))
    for kind, arg in arguments:
        if inner := quantities(arg):
            raise InputError(
                f"'{inner[0].text}' is used inside '{_short(call)}', whose arguments may only "
                "hold parameters. Bound it by a parameter in a hypothesis, and use that."
            )
        if kind in DOMAINS or kind == "function":
            yield from _scalar(arg, call)
            yield from domain(kind, arg) if kind in DOMAINS else ()
            if kind == "function":
                _check_generator(arg, call)
        elif arg.op == "list":
            yield from _literal(kind, arg, call)
        else:
            _check_object_name(kind, arg, call)
    yield from _same_alphabet(call, [(k, a) for k, a in arguments if is_object(a)])


def _check_generator(f: Node, call: Node) -> None:
    """Refuse an f that is plainly not convex. One that passes may still get no upper bound."""
    fix = "Give a convex formula in x > 0, as in Df(x*log(x), KP, KQ)."
    if "x" not in f.names or f.size > MAX_GENERATOR_SIZE:
        rule = f"must mention x, and have at most {MAX_GENERATOR_SIZE} symbols"
        raise InputError(f"f = {_short(f)} in '{_short(call)}' {rule}. {fix}")
    if f.names == ("x",) and (fault := _fault(f, call.op == "eta_f")):
        raise InputError(f"f = {_short(f)} in '{_short(call)}' {fault}. {fix}")


@lru_cache(maxsize=256)
def _fault(f: Node, is_divided_by: bool) -> str | None:
    graph = []
    for x in _PROBES:
        try:
            graph.append((x, computed(f, x)))
        except (Undefined, ZeroDivisionError):
            graph.append((x, INF))
        except Undecidable:
            continue
        if is_infinite(graph[-1][1]):
            return f"has no finite value at x = {x}"
    for (left, low), (x, value), (right, high) in zip(graph, graph[1:], graph[2:], strict=False):
        with suppress(Undecidable):
            if (value - low) * (right - x) > (high - value) * (x - left):
                return f"is not convex: at x = {x} it is above its chord from {left} to {right}"
    if is_divided_by and is_affine(partial(computed, f)):
        return "is affine, so its divergence is constant and has no contraction coefficient"
    return None


def _check_object_name(kind: str, arg: Node, call: Node) -> None:
    allowed = ("K",) if kind in _MECHANISMS else () if kind in _TABLES else OBJECTS[1:]
    if arg.text not in allowed:
        what = "mechanism" if kind in _MECHANISMS else "matrix" if not allowed else "distribution"
        choices = "".join(f"{choice}, " for choice in allowed)
        raise InputError(
            f"'{_short(arg)}' in '{_short(call)}' must be a {what}. "
            f"Write {choices}a list in square brackets, or a name that is set to one."
        )


def _literal(kind: str, literal: Node, call: Node) -> Iterator[Condition]:
    is_table = kind in (*_MECHANISMS, *_TABLES)
    rows = literal.args if is_table else (literal,)
    for index, row in enumerate(rows, start=1):
        label = f"Row {index} of the matrix" if is_table else f"The distribution {_short(row)}"
        if row.op != "list" or len(row.args) != len(rows[0].args):
            raise InputError(
                f"{label} {_short(literal)} is {_short(row)}, but every row must be a list of the "
                "same length. Write one row for each input, as in [[3/4, 1/4], [1/4, 3/4]]."
            )
        for entry in row.args:
            if entry.op != "number":
                yield from _scalar(entry, call)
        if kind not in _TABLES:
            yield from _probabilities(label, row)


def _probabilities(label: str, row: Node) -> Iterator[Condition]:
    for entry in row.args:
        if entry.op != "number" or entry.value < 0:
            complaint = (
                f"{label} has the negative entry {entry.text}. Probabilities are at least 0."
            )
            yield Condition(apply("<=", ZERO, entry), complaint)
    mass = number(total(entry.value for entry in row.args if entry.op == "number"))
    for entry in row.args:
        if entry.op != "number":
            mass = entry if mass == ZERO else apply("+", mass, entry)
    complaint = (
        f"{label} sums to {_short(mass)}, so it is not stochastic: each distribution and each row "
        "must sum to exactly 1. Rows are inputs; write thirds and the like as fractions."
    )
    yield Condition(apply("==", mass, ONE), complaint)


def _same_alphabet(call: Node, objects: list[tuple[str, Node]]) -> Iterator[Condition]:
    """The objects of one call share their first axis, and its matrices their second too."""
    first = [_length(arg) for _, arg in objects]
    first += [_length(arg.args[0]) for kind, arg in objects if kind == "graph"]
    first += [name("inputs")] if objects and call.op in (*CLASSES, "PML") else []
    second = [
        name("outputs") if arg.op == "name" else _length(arg.args[0])
        for kind, arg in objects
        if kind in (*_MECHANISMS, "matrix")
    ]
    for sizes in (first, second):
        if {"inputs", "outputs"} <= {size.text for size in sizes}:
            raise InputError(
                f"'{_short(call)}' mixes the input alphabet with the output alphabet. "
                "Compare P with Q, or KP with KQ."
            )
        for size in sizes:
            if size.op == "number":
                yield from domain("inputs", size, "the number of letters")
            if size != sizes[0]:
                complaint = f"The sizes in '{_short(call)}' disagree. Make the alphabets match."
                yield Condition(apply("==", sizes[0], size), complaint)


def _length(arg: Node) -> Node:
    return number(len(arg.args)) if arg.op == "list" else name(_ALPHABETS[arg.text])


def _short(node: Node) -> str:
    return node.text if len(node.text) <= 80 else node.text[:77] + "..."
