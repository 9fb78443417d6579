"""Whether a claim has a value everywhere, its boundaries included."""

from contextlib import suppress

from verify.arithmetic import is_infinite
from verify.errors import Undecidable
from verify.language.ranges import Ranges
from verify.language.statement import Statement
from verify.language.syntax import ONE, ZERO, Node, apply
from verify.language.vocabulary import QUANTITIES
from verify.reductions.question import Question

_SECONDS = 2.0


def is_total(question: Question) -> bool:
    """False where that is not known."""
    statement, ranges = question.statement, Ranges(question.statement.hypotheses)
    nodes = dict.fromkeys(node for goal in statement.goals for node in goal.walk())
    parts = [n for n in nodes if _is_open(n, statement) and _may_lack_a_value(n, ranges)]
    return not parts or _have_values(question, parts)


def _is_open(node: Node, statement: Statement) -> bool:
    """Whether it varies, and is no part of an f."""
    return bool(node.names or node.objects) and set(node.names) <= set(statement.parameters)


def _may_lack_a_value(node: Node, ranges: Ranges) -> bool:
    def is_positive(formula: Node) -> bool:
        return ranges.show(apply("<", ZERO, formula))

    if node.op in ("log", "sqrt"):
        return not ranges.show(apply("<=", ZERO, node.args[0]))
    if node.op == "probit":  # and at 0 and 1 it is infinite
        return not (is_positive(node.args[0]) and ranges.show(apply("<", node.args[0], ONE)))
    if node.op == "^":
        return not node.args[1].text.isdigit() and not is_positive(node.args[0])
    if node.op not in ("+", "-", "*", "/"):
        return False
    left, right = node.args
    first, second = _infinities(left, ranges), _infinities(right, ranges)
    if node.op == "/":
        return bool(first and second) or (right.op != "number" and not is_positive(right))
    if node.op == "*":
        return bool((first and not is_positive(right)) or (second and not is_positive(left)))
    return bool(first & (second if node.op == "-" else {-sign for sign in second}))


def _infinities(formula: Node, ranges: Ranges) -> set[int]:
    """The signs of the infinite values that a formula may have. A parameter has none."""
    if not any(node.op in ("log", "inf", *QUANTITIES) for node in formula.walk()):
        return set()
    if formula.op not in ("inf", *QUANTITIES):
        is_pole = formula.op == "log" and not ranges.show(apply("<", ZERO, formula.args[0]))
        if not any(_infinities(arg, ranges) for arg in formula.args):
            return {-1} if is_pole else set()
    ends = ranges.of(formula)
    return {sign for sign, end in ((-1, ends.low), (1, ends.high)) if is_infinite(end)}


def _have_values(question: Question, parts: list[Node]) -> bool:
    """Whether z3 shows that these have a value wherever the hypotheses hold."""
    from verify.checker.regions import symbolic_scope
    from verify.checker.symbolic.cases import Branch, each_case

    def evaluate(branch: Branch) -> None:
        statement, known = question.statement, symbolic_scope(question, branch).values
        unknown = {q for part in parts for q in statement.unknowns(part) if q.text not in known}
        scope = statement.scope(
            {**known, **{q.text: branch.unknown(q) for q in sorted(unknown, key=str)}}
        )
        for part in parts:
            scope(part)

    with suppress(Undecidable, ArithmeticError):
        list(each_case(evaluate, _SECONDS))
        return True
    return False
