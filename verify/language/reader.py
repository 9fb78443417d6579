"""Build a Statement from what the user typed, and refuse what cannot be meant."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.arithmetic.notation import RELATIONS
from verify.errors import InputError, Undecidable, Undefined
from verify.language.alphabets import Alphabets, infer_alphabets
from verify.language.classes import expanded
from verify.language.domains import Condition, by_name, domain, is_restriction
from verify.language.evaluate import Scope
from verify.language.kinds import conditions
from verify.language.objects import with_objects
from verify.language.parser import parse_expression, parse_relations
from verify.language.statement import Setting, Statement
from verify.language.syntax import (
    MECHANISM,
    SIZES,
    STANDARD_OBJECTS,
    ZERO,
    Node,
    apply,
    compares_objects,
    name,
    number,
)
from verify.language.tokens import spell
from verify.language.vocabulary import CLASSES, INTERNAL_WORDS, MAX_STEPS, QUANTITIES, quantities

MAX_HYPOTHESES = 100
MAX_PARAMETERS = 30
MAX_LETTERS = 10**12
_FRACTION = re.compile(r"-?[0-9]{1,2000}(/[1-9][0-9]{0,2000})?")


def read_claim(text: str, given: Sequence[str], settings: Mapping[str, Setting]) -> Statement:
    return _read(text, parse_relations(text, "claim"), given, settings, is_claim=True)


def read_objective(text: str, given: Sequence[str], settings: Mapping[str, Setting]) -> Statement:
    return _read(text, (parse_expression(text, "objective"),), given, settings, is_claim=False)


def read_constant(text: str, role: str) -> Number:
    """The exact value of a formula with no names in it."""
    formula = parse_expression(text, role)
    if not _is_constant(formula) or quantities(formula) or any(conditions(formula)):
        raise InputError(
            f"The {role} is '{text[:60]}', which is not a constant. Write a number, or a formula "
            "such as 1/3 or log(6)."
        )
    return _value(formula, Scope({}))


def _read(
    text: str,
    goals: Sequence[Node],
    given: Sequence[str],
    settings: Mapping[str, Setting],
    is_claim: bool,
) -> Statement:
    _limit(len(given) + len(settings), MAX_HYPOTHESES, "hypotheses and settings")
    stated = [
        Condition(relation, _contradiction(source))
        for source in given
        for relation in parse_relations(source, "hypothesis")
    ]
    stated = _equations(settings, [*goals, *(c.relation for c in stated)]) + stated
    written = with_objects([*goals, *(c.relation for c in stated)])
    goals, typed = written[: len(goals)], zip(written[len(goals) :], stated, strict=True)
    stated = [Condition(relation, c.complaint) for relation, c in typed]
    _check_bound_variable(written)

    definitions, natural, alphabets = _definitions_and_domains(stated, written, is_claim)

    def resolved(formula: Node) -> Node:
        return expanded(formula).substitute(definitions)

    def open_relations(group: Iterable[Condition]) -> dict[Node, None]:
        checked = (Condition(resolved(c.relation), c.complaint) for c in dict.fromkeys(group))
        return dict.fromkeys(
            c.relation for c in checked if not _is_settled(c, constants, definitions)
        )

    constants = Scope({})
    _check_constants([*definitions.values(), *map(resolved, written)], constants)
    domains, hypotheses = open_relations(natural), open_relations(stated)
    statement = Statement(
        text,
        tuple(given),
        dict(settings),
        goals=tuple(_between_numbers(resolved(goal)) for goal in goals),
        hypotheses=tuple(hypotheses | domains),
        domains=tuple(relation for relation in domains if relation not in hypotheses),
        definitions={n: value for n, value in definitions.items() if not value.kind},
        objects=_fixed_objects(hypotheses),
        alphabets=alphabets,
        is_claim=is_claim,
        restrictions={
            relation: c.argument.substitute(definitions)
            for c in _restrictions(natural, stated, definitions)
            if (relation := resolved(c.relation)) in domains and relation not in hypotheses
        },
    )
    _check_arguments(natural, constants)
    _check_counts(statement)
    return statement


def _definitions_and_domains(
    stated: list[Condition], written: Sequence[Node], is_claim: bool
) -> tuple[dict[str, Node], list[Condition], Alphabets]:
    # A name inside a quantity stays a parameter, and an objective keeps every bound's name.
    arguments = {n for f in written for call in _calls(f) for n in call.names}
    measured = {n for f in written for n in f.names} - arguments if is_claim else set()
    definitions = _definitions([c.relation for c in stated], measured, {})
    defined = [formula.substitute(definitions) for formula in written]
    defined = [formula for formula in defined if not _names_an_object(formula)]
    natural = [c for formula in defined for c in conditions(formula)]
    named = dict.fromkeys(n for f in written for n in f.names)
    alphabets = infer_alphabets(list(map(expanded, defined)), named)
    natural += alphabets.conditions()
    natural += [c for n in SIZES if n in named for c in domain(n, definitions.get(n, name(n)))]
    relations = [c.relation.substitute(definitions) for c in stated]
    natural += by_name([n for n in named if n not in definitions], relations)
    natural += [c for n in SIZES if _mentions(natural, n) for c in domain(n, name(n))]
    return _definitions([c.relation for c in natural], set(), definitions), natural, alphabets


def _restrictions(
    natural: list[Condition], stated: list[Condition], definitions: Mapping[str, Node]
) -> list[Condition]:
    """No mechanism has a negative level, so a class among the hypotheses says that of its own."""
    if not (roles := [c for c in natural if c.argument.names]):
        return []
    relations = [c.relation.substitute(definitions) for c in stated]
    levels = {arg for relation in relations if relation.op in CLASSES for arg in relation.args}
    cutting = [
        c
        for c in roles
        if is_restriction(c, relations) and not (c.argument in levels and ZERO in c.relation.args)
    ]
    given = {c.relation for c in natural if c not in cutting}
    return [c for c in cutting if c.relation not in given]


def _between_numbers(goal: Node) -> Node:
    """A claim that two distributions are equal says that they are no distance apart."""
    if not compares_objects(goal):
        return goal
    if any(side.kind == MECHANISM for side in goal.args):
        raise InputError(
            f"'{goal.text[:80]}' compares matrices, which only a hypothesis can do. "
            "Claim a relation between quantities, such as 'eta_TV(K) <= 1/2'."
        )
    return apply("==", apply("TV", *goal.args), ZERO)


def _names_an_object(formula: Node) -> bool:
    """Whether it is L == [...] with L replaced. The object is checked where it is used."""
    return compares_objects(formula) and formula.args[0] is formula.args[1]


def _contradiction(source: str) -> str:
    return (
        f"The hypothesis '{source}' is false for the values given, so nothing satisfies the "
        "hypotheses. Change the values, or drop one of the contradictory hypotheses."
    )


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(f"There are {count} {what}, and the limit is {most}. Use fewer.")


def _mentions(group: Iterable[Condition], size: str) -> bool:
    return any(size in c.relation.names for c in group)


def _equations(settings: Mapping[str, Setting], formulas: list[Node]) -> list[Condition]:
    """Each setting as the hypothesis name == value."""
    values = {spell(key): _setting(value, f"value of {key}") for key, value in settings.items()}
    known = [n for f in (*formulas, *values.values()) for n in f.names] + ["K", "P", "Q", *SIZES]
    for key in values.keys() - known:
        close = difflib.get_close_matches(key, known, n=1)
        raise InputError(
            f"'{key}' is set, but no such name appears in the statement. "
            + (f"Did you mean '{close[0]}'?" if close else "Remove the setting.")
        )
    return [
        Condition(apply("==", name(key), value), _contradiction(f"{key} == {value.text[:80]}"))
        for key, value in values.items()
    ]


def _setting(value: Setting, role: str, depth: int = 0) -> Node:
    if isinstance(value, str):
        if _FRACTION.fullmatch(value):  # a large matrix holds little else
            return number(fmpq(value))
        return parse_expression(value, role)
    if not isinstance(value, list | tuple) or not value or depth == 2:
        raise InputError(f"The {role} must be a number, a formula, a vector or a matrix.")
    return apply("list", *(_setting(item, role, depth + 1) for item in value))


def _check_bound_variable(formulas: Sequence[Node]) -> None:
    binds = any("function" in QUANTITIES[q.op].kinds for f in formulas for q in quantities(f))
    if binds and any("x" in formula.names for formula in formulas):
        raise InputError("'x' is the variable of f, and also a parameter. Rename the parameter.")


def _definitions(
    relations: Iterable[Node], measured: set[str], known: Mapping[str, Node]
) -> dict[str, Node]:
    """The names that an equation defines.

    A size is only defined by a constant, and only the `measured` names by a quantity.
    """
    found = dict(known)
    for relation in relations:
        if relation.op != "==":
            continue
        sides = relation.substitute(found).args
        for target, value in (sides, sides[::-1]):
            if target.op not in ("name", "object") or target.text in STANDARD_OBJECTS:
                continue
            if target.text in (*value.names, *value.objects):
                continue
            if quantities(value) and target.text not in measured:
                continue
            if target.text in SIZES and value.op != "number":
                continue
            found = {n: old.substitute({target.text: value}) for n, old in found.items()}
            found[target.text] = value
            break
    return found


def _calls(formula: Node) -> list[Node]:
    return [node for node in formula.walk() if node.op in QUANTITIES or node.op in CLASSES]


def _fixed_objects(hypotheses: Iterable[Node]) -> dict[str, Node]:
    return {
        target.text: value
        for relation in hypotheses
        if relation.op == "=="
        for target, value in (relation.args, relation.args[::-1])
        if target.op == "object" and value.op == "list"
    }


def _is_constant(node: Node) -> bool:
    return not node.names and not node.objects


def _is_settled(condition: Condition, scope: Scope, definitions: Mapping[str, Node]) -> bool:
    """Whether the relation is a true constant, or a definition. A false constant is refused."""
    relation = condition.relation
    if not _is_constant(relation):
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


def _check_constants(formulas: Iterable[Node], scope: Scope) -> None:
    for node in dict.fromkeys(node for formula in formulas for node in formula.walk()):
        is_number = not node.kind and node.op not in (*RELATIONS, *CLASSES)
        if node.args and is_number and _is_constant(node) and not quantities(node):
            _value(node, scope)


def _value(node: Node, scope: Scope) -> Number:
    try:
        return scope(node)
    except Undefined as error:
        raise InputError(f"'{node.text[:80]}' has no value. Change it.") from error
    except Undecidable as error:
        message = f"'{node.text[:80]}' is past the limits: {error}. Use smaller numbers."
        raise InputError(message) from error


def _check_arguments(natural: Iterable[Condition], scope: Scope) -> None:
    for c in natural:
        if c.role and _is_constant(c.argument) and is_infinite(_value(c.argument, scope)):
            raise InputError(f"'{c.argument}' is infinite, and {c.role} must be finite. Change it.")


def _check_counts(statement: Statement) -> None:
    _limit(len(statement.parameters), MAX_PARAMETERS, "free parameters")
    for key, value in statement.definitions.items():
        if _is_constant(value) and is_infinite(_value(value, Scope({}))):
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
    if any(q.op in INTERNAL_WORDS for goal in statement.goals for q in quantities(goal)):
        raise InputError("A cascade can be a hypothesis, but not the claim. Drop 'steps'.")
