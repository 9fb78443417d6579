"""Check what a statement fixes: its constants, its constant relations and its counts."""

from collections.abc import Iterable, Mapping

from verify.arithmetic import Number, is_infinite
from verify.arithmetic.notation import RELATIONS
from verify.errors import InputError, Undecidable, Undefined
from verify.language.domains import Condition
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.syntax import SIZES, Node
from verify.language.vocabulary import CLASSES, MAX_STEPS, quantities

MAX_PARAMETERS = 30
MAX_LETTERS = 10**12


def is_constant(node: Node) -> bool:
    return not node.names and not node.objects


def is_settled(condition: Condition, scope: Scope, definitions: Mapping[str, Node]) -> bool:
    """Whether the relation is a true constant, or a definition. A false constant is refused."""
    relation = condition.relation
    if not is_constant(relation):
        left, right = relation.args
        return (
            relation.op == "=="
            and left == right
            and (not left.args or left in definitions.values())
        )
    try:
        if not scope.satisfies(relation):
            raise InputError(condition.complaint)
    except Undecidable:
        return False
    return True


def check_constants(formulas: Iterable[Node], scope: Scope) -> None:
    for node in [part for formula in formulas for part in formula.walk() if part.args]:
        is_number = not node.kind and node.op not in RELATIONS and node.op not in CLASSES
        if is_number and is_constant(node) and not quantities(node):
            constant_value(node, scope)


def constant_value(node: Node, scope: Scope) -> Number:
    try:
        return scope(node)
    except Undefined as error:
        raise InputError(f"'{node.text[:80]}' has no value. Change it.") from error
    except Undecidable as error:
        message = f"'{node.text[:80]}' is past the limits: {error}. Use smaller numbers."
        raise InputError(message) from error


def check_arguments(natural: Iterable[Condition], scope: Scope) -> None:
    for c in natural:
        if c.role and is_constant(c.argument) and is_infinite(constant_value(c.argument, scope)):
            raise InputError(f"'{c.argument}' is infinite, and {c.role} must be finite. Change it.")


def check_counts(statement: Statement, scope: Scope) -> None:
    check_limit(len(statement.parameters), MAX_PARAMETERS, "free parameters")
    for key, value in statement.definitions.items():
        if is_constant(value) and is_infinite(constant_value(value, scope)):
            raise InputError(f"{key} = {value.text} is infinite. Give it a finite value.")
    counts = [(n, statement.definitions.get(n), MAX_LETTERS) for n in SIZES]
    counts += [("steps", n, MAX_STEPS) for n in statement.steps if n.op != "name"]
    counts += [("times", n, MAX_LETTERS) for n in statement.copies if n.op != "name"]
    for label, count, most in counts:
        if count and not (count.op == "number" and count.value.q == 1 and count.value <= most):
            raise InputError(
                f"{label} = {count.text} must be a whole number up to {most}, or a single name. "
                "Change its value."
            )
    if len(fixed := {n.text for n in statement.steps if n.op == "number"}) > 1:
        raise InputError(f"K cannot have {' and '.join(sorted(fixed))} steps. Give one number.")
    if any(q.op == "over_stages" for goal in statement.goals for q in quantities(goal)):
        raise InputError("A cascade can be a hypothesis, but not the claim. Drop 'steps'.")


def check_limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(f"There are {count} {what}, and the limit is {most}. Use fewer.")
