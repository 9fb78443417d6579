"""A witness as a NumPy script that checks the hypotheses and evaluates the claim.

The script is written from the syntax tree. Of what a user typed, only plain parameter names reach
it as code, and formulas only as string literals.
"""

import builtins
import keyword
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from flint import fmpq

from verify.arithmetic import Real, above, below, is_infinite, to_text
from verify.checker.witness import admit, broken_goal
from verify.errors import InputError, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.parser import parse_expression
from verify.language.statement import Statement
from verify.language.syntax import OVER_PAIRS, Node, apply
from verify.model.generator import generated_term
from verify.model.instance import Cascade, Instance, is_matrix
from verify.model.repeated import times_of
from verify.results.snippet_products import merged_arguments
from verify.results.snippet_words import DECIMALS, DEFINITIONS, FLOATS

_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_READY = ("exp", "log", "sqrt", "abs", "min", "max")
_OWN_NAMES = ("np", "D", "getcontext", "inf", "tolerance", "counts", "stages", "left", "right")
_TAKEN = {*dir(builtins), *keyword.kwlist, *DEFINITIONS, *_READY, *_OWN_NAMES}
_STRENGTH = {"+": 1, "-": 1, "*": 2, "/": 2, "@": 2, "neg": 3, "^": 4}
_FLOAT_DIGITS = 6  # a witness that needs more is written in Decimals
_WITHIN_ROUNDING = {
    "<": "{} <= {} + tolerance",
    ">": "{} >= {} - tolerance",
    "=": "np.all(abs({} - ({})) <= tolerance)",
}
_OPPOSITES = {"<=": "left > right", ">=": "left < right", "==": "abs(left - right) > tolerance"}
_OPPOSITES |= {"<": "left >= right - tolerance", ">": "left <= right + tolerance"}


def numpy_snippet(statement: Statement, instance: Instance) -> str:
    scope = admit(statement, instance)
    broken = broken_goal(statement, scope) if statement.is_claim else None
    digits = _digits_needed(scope, broken)
    writer = _Writer(scope, in_decimals=digits > _FLOAT_DIGITS)
    checks = [f"assert {writer.holds(relation)}" for relation in statement.hypotheses]
    ending = [
        line for goal in ([broken] if broken else statement.goals) for line in writer.shows(goal)
    ]
    ending += [f"assert {_OPPOSITES[broken.op]}  # the claim fails"] if broken else []
    body = "\n\n".join("\n".join(part) for part in (list(writer.witness()), checks, ending) if part)
    trusted = 30 + 4 * digits
    heading = DECIMALS.format(digits=2 * trusted, trusted=trusted) if writer.in_decimals else FLOATS
    return "\n\n".join(filter(None, [heading, _definitions(body), body])) + "\n"


def _digits_needed(scope: Scope, broken: Node | None) -> int:
    """The largest order of magnitude, up or down, in the witness and in its margin."""
    instance = scope.instance
    rows = [row for matrix in instance.mechanisms.values() for row in matrix]
    sizes = [x for vector in (*rows, *instance.distributions.values()) for x in vector]
    sizes += scope.values.values()
    sides = [scope(side) for side in broken.args] if broken else []
    if sides and not any(map(is_infinite, sides)):
        margin = above(sides[0] - sides[1])
        sizes += [margin, margin / (1 + abs(above(sides[0])))]
    bits = [abs(x.p.bit_length() - x.q.bit_length()) for x in map(below, sizes) if x != 0]
    return max(bits, default=0) // 3


def _definitions(body: str) -> str:
    """The functions that the body calls, with those that they call."""
    used: list[str] = []
    for word, source in reversed(DEFINITIONS.items()):
        if re.search(rf"\b{word}\(", "\n".join([body, *used])):
            used.insert(0, source)
    return "\n".join(used)


class _Writer:
    def __init__(self, scope: Scope, in_decimals: bool) -> None:
        self.scope, self.instance, self.in_decimals = scope, scope.instance, in_decimals
        self.names: Mapping[str, str] = {
            name: name if _PLAIN_NAME.fullmatch(name) and name not in _TAKEN else f"_p{index}"
            for index, name in enumerate([*scope.values, *scope.instance.objects])
        }

    def witness(self) -> Iterator[str]:
        instance = self.instance
        yield from (
            f"{self.names[name]} = {self.value(x)}" for name, x in self.scope.values.items()
        )
        if instance.counts:
            yield f"counts = np.array({list(instance.counts)})  # equal inputs are merged"
        for name, found in instance.objects.items():
            if isinstance(found, Cascade):
                yield f"stages = [{', '.join(map(self.array, found.stages))}]"
                if (times := times_of(found.stages[-1])) > 1:
                    yield f"stages += stages[-1:] * {times - 1}"
                yield "K = stages[0]\nfor _stage in stages[1:]:\n    K = K @ _stage"
            else:
                entries = found if is_matrix(found) else instance.masses(name)
                yield f"{self.names[name]} = {self.array(entries)}"

    def holds(self, relation: Node) -> str:
        return _WITHIN_ROUNDING[relation.op[0]].format(*map(self.code, relation.args))

    def shows(self, goal: Node) -> Iterator[str]:
        if goal.op not in _OPPOSITES:
            yield f"print({goal.text!a}, '=', float({self.code(goal)}))"
            return
        yield f"left = {self.code(goal.args[0])}\nright = {self.code(goal.args[1])}"
        yield "print('left', float(left), 'right', float(right))"
        if not any(is_infinite(self.scope(side)) for side in goal.args):
            yield "print('left - right', float(left - right))"

    def array(self, values: Any) -> str:
        return f"np.array({self.value(values)}{'' if self.in_decimals else ', dtype=float'})"

    def value(self, x: Any) -> str:
        if isinstance(x, tuple | list):
            return f"[{', '.join(map(self.value, x))}]"
        if isinstance(x, Real):
            return self.code(parse_expression(to_text(x), "number"))
        if is_infinite(x):
            return to_text(x)
        top = f"D({x.p})" if self.in_decimals else str(x.p)
        return top if x.q == 1 else f"{top}/{x.q}"

    def code(self, node: Node) -> str:
        op, args = node.op, node.args
        if op in ("number", "inf"):
            return "inf" if op == "inf" else self.value(node.value)
        if op in ("name", "object"):
            return self.names.get(node.text, "x")
        if op in ("row", "stage"):
            return f"_{node.text[-1]}"
        if op == "mixture":
            terms = (apply("*", *term) for term in zip(args[::2], args[1::2], strict=True))
            return f"({' + '.join(map(self.code, terms))})"
        if op == "list":
            return f"np.array([{', '.join(map(self.code, args))}])"
        if op not in _STRENGTH:
            return self._call(node)
        strength = _STRENGTH[op]
        if op == "neg":
            return "-" + self._operand(args[0], strength + 1)
        left, right = (
            self._operand(args[0], strength + (op == "^")),
            self._operand(args[1], strength + 1),
        )
        return f"{left} {op.replace('^', '**')} {right}"

    def _operand(self, node: Node, least_strength: int) -> str:
        strength = _STRENGTH.get(node.op, 5)
        if node.op == "number" and (node.value.q != 1 or node.value < 0):
            strength = _STRENGTH["/"]
        return self.code(node) if strength >= least_strength else f"({self.code(node)})"

    def _call(self, node: Node) -> str:
        word, args = node.op.replace(" ", "_"), merged_arguments(node, self.scope, self.code)
        if word not in DEFINITIONS and word not in _READY:
            raise InputError(f"{node.op} has no NumPy form. Use the witness's JSON or LaTeX.")
        if word == "Df":
            args[:1] = [f"lambda x: {args[0]}", *self._limits(node.args[0])]
        if word == "over_stages":
            args[0] = f"lambda _K: {args[0]}"
            args[-1] = "stages" if isinstance(self.scope(node.args[-1]), Cascade) else "[K]"
        if word in OVER_PAIRS:
            args[0] = f"lambda _A, _B: {args[0]}"
        if word.endswith("of_copies"):
            args[1] = f"int({args[1]})"
        if (
            word in ("minp", "entropy", "PML")
            and self.instance.counts
            and node.args[-1].op == "object"
        ):
            args.append("counts")
        elif word == "variance" and self.instance.counts:
            args.append("counts=counts")
        return f"{word}({', '.join(args)})"

    def _limits(self, f: Node) -> Iterator[str]:
        """f(0), and the limit of f(x)/x. The witness needs none that cannot be found."""
        for masses in ((0, 1), (1, 0)):
            limit = "None"
            with suppress(Undecidable, Undefined):
                generator = self.scope.argument("function", f)
                limit = self.value(generated_term(generator, *map(fmpq, masses)))
            yield limit
