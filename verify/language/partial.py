"""The operations of a statement that may lack a value, as far as intervals can tell."""

from verify.arithmetic import is_infinite
from verify.language.ranges import Ranges
from verify.language.statement import Statement
from verify.language.syntax import ONE, OVER_PAIRS, ZERO, Node, apply
from verify.language.vocabulary import FUNCTIONS, OPERATORS, QUANTITIES


def doubtful_operations(statement: Statement) -> list[Node]:
    """Those of the claim or the objective that vary, the innermost first."""
    nodes = dict.fromkeys(node for goal in statement.goals for node in goal.walk())
    varying = [node for node in nodes if _is_operation(node) and varies(node)]
    varying.sort(key=lambda node: node.depth)
    ranges = Ranges(statement.hypotheses if varying else ())
    return [node for node in varying if _may_lack_a_value(node, ranges)]


def varies(formula: Node) -> bool:
    """A quantity of lists counts, as it is not evaluated when the statement is read."""
    words = (part.op for part in formula.walk())
    return bool(formula.names or formula.objects) or any(
        w == "row" or w in QUANTITIES for w in words
    )


def _is_operation(node: Node) -> bool:
    formula = node.args[0] if node.op in OVER_PAIRS else node
    return formula.op in OPERATORS or formula.op in FUNCTIONS


def _may_lack_a_value(node: Node, ranges: Ranges) -> bool:
    def is_positive(formula: Node) -> bool:
        return ranges.show(apply("<", ZERO, formula))

    if node.op in OVER_PAIRS:
        return any(_may_lack_a_value(part, ranges) for part in node.args[0].walk())
    if node.op in ("log", "sqrt"):
        return not ranges.show(apply("<=", ZERO, node.args[0]))
    if node.op == "probit":  # and at 0 and 1 it is infinite
        return not (is_positive(node.args[0]) and ranges.show(apply("<", node.args[0], ONE)))
    if node.op == "^":
        return not node.args[1].text.isdigit() and not is_positive(node.args[0])
    if node.op not in ("+", "-", "*", "/"):
        return False
    left, right = node.args
    first, second = infinities(left, ranges), infinities(right, ranges)
    if node.op == "/":
        is_nonzero = right != ZERO if right.op == "number" else is_positive(right)
        return bool(first and second) or not is_nonzero
    if node.op == "*":
        return bool((first and not is_positive(right)) or (second and not is_positive(left)))
    return bool(first & (second if node.op == "-" else {-sign for sign in second}))


def infinities(formula: Node, ranges: Ranges) -> set[int]:
    """The signs of the infinite values that a formula may have. A parameter has none."""
    if not any(node.op in ("log", "probit", "inf", *QUANTITIES) for node in formula.walk()):
        return set()
    if formula.op not in ("probit", "inf", *QUANTITIES):
        is_pole = formula.op == "log" and not ranges.show(apply("<", ZERO, formula.args[0]))
        if not any(infinities(arg, ranges) for arg in formula.args):
            return {-1} if is_pole else set()
    ends = ranges.of(formula)
    return {sign for sign, end in ((-1, ends.low), (1, ends.high)) if is_infinite(end)}
