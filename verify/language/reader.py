"""Build a Statement from what the user typed, and refuse what cannot be meant."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from verify.arithmetic import Number
from verify.errors import InputError
from verify.language.alphabets import Alphabets, infer_alphabets
from verify.language.classes import expanded
from verify.language.constants import (
    check_arguments,
    check_constants,
    check_counts,
    check_limit,
    constant_value,
    is_constant,
    is_settled,
)
from verify.language.definitions import contradiction, defined_names, setting_equations
from verify.language.domains import Condition, by_name, domain, restricting
from verify.language.evaluate import Scope
from verify.language.kinds import conditions
from verify.language.objects import with_objects
from verify.language.parser import parse_expression, parse_relations
from verify.language.statement import Setting, Statement
from verify.language.syntax import (
    MECHANISM,
    OVER_PAIRS,
    SIZES,
    ZERO,
    K,
    Node,
    apply,
    compares_objects,
    name,
)
from verify.language.vocabulary import CLASSES, QUANTITIES, quantities

MAX_HYPOTHESES = 100


class Outline(NamedTuple):
    """A statement with its classes and definitions written out, and its constants unchecked."""

    text: str
    given: tuple[str, ...]
    goals: Sequence[Node]
    stated: Sequence[Condition]
    natural: Sequence[Condition]
    restrictions: Mapping[Node, Node]
    definitions: Mapping[str, Node]
    alphabets: Alphabets
    is_claim: bool


def read_claim(text: str, given: Sequence[str], settings: Mapping[str, Setting]) -> Statement:
    return settled(outline_of(text, given, settings, is_claim=True), settings)


def read_objective(text: str, given: Sequence[str], settings: Mapping[str, Setting]) -> Statement:
    return settled(outline_of(text, given, settings, is_claim=False), settings)


def read_constant(text: str, role: str) -> Number:
    """The exact value of a formula with no names in it."""
    formula = parse_expression(text, role)
    if not is_constant(formula) or quantities(formula) or any(conditions(formula)):
        raise InputError(
            f"The {role} is '{text[:60]}', which is not a constant. Write a number, or a formula "
            "such as 1/3 or log(6)."
        )
    return constant_value(formula, Scope({}))


def outline_of(
    text: str, given: Sequence[str], settings: Mapping[str, Setting | Node], is_claim: bool
) -> Outline:
    goals: Sequence[Node] = (
        parse_relations(text, "claim") if is_claim else [parse_expression(text, "objective")]
    )
    check_limit(len(given) + len(settings), MAX_HYPOTHESES, "hypotheses and settings")
    stated = [
        Condition(relation, contradiction(source))
        for source in given
        for relation in parse_relations(source, "hypothesis")
    ]
    stated = setting_equations(settings, [*goals, *(c.relation for c in stated)]) + stated
    written = with_objects([*goals, *(c.relation for c in stated)])
    goals, typed = written[: len(goals)], zip(written[len(goals) :], stated, strict=True)
    stated = [Condition(relation, c.complaint) for relation, c in typed]
    _check_bound_variable(written)

    defined = _stated_definitions(stated, written, is_claim)
    stated = [c for c in stated if not _only_names_a_number(c.relation, defined)]
    named = dict.fromkeys(n for f in written for n in f.names)
    natural, alphabets = _domains(goals, [c.relation for c in stated], defined, named)
    definitions = defined_names([c.relation for c in natural], set(), defined)

    def resolved(formula: Node) -> Node:
        relation = expanded(formula)
        return relation if is_constant(relation) else relation.substitute(definitions)

    restrictions = {
        resolved(c.relation): c.argument.substitute(definitions)
        for c in restricting(natural, stated, definitions)
    }
    goals = list(map(resolved, goals))
    stated, natural = (
        [Condition(resolved(c.relation), *c[1:]) for c in dict.fromkeys(group)]
        for group in (stated, natural)
    )
    return Outline(
        text, tuple(given), goals, stated, natural, restrictions, definitions, alphabets, is_claim
    )


def settled(outline: Outline, settings: Mapping[str, Setting]) -> Statement:
    """Check the constants, and drop the relations that they settle."""
    text, given, goals, stated, natural, restrictions, definitions, alphabets, is_claim = outline
    constants = Scope({})
    check_constants([*definitions.values(), *goals, *(c.relation for c in stated)], constants)
    implied, hypotheses = (
        {c.relation: None for c in group if not is_settled(c, constants, definitions)}
        for group in (natural, stated)
    )
    domains = tuple(relation for relation in implied if relation not in hypotheses)
    statement = Statement(
        text,
        given,
        dict(settings),
        goals=tuple(map(_between_numbers, goals)),
        hypotheses=(*hypotheses, *domains),
        domains=domains,
        definitions={n: value for n, value in definitions.items() if not value.kind},
        objects=_fixed_objects(hypotheses),
        alphabets=alphabets,
        is_claim=is_claim,
        restrictions={r: argument for r, argument in restrictions.items() if r in domains},
    )
    check_arguments(natural, constants)
    check_counts(statement, constants)
    return statement


def _stated_definitions(
    stated: list[Condition], written: Sequence[Node], is_claim: bool
) -> dict[str, Node]:
    # A name inside a quantity stays a parameter, and an objective keeps every bound's name.
    arguments = {n for f in written for call in _calls(f) for n in call.names}
    measured = {n for f in written for n in f.names} - arguments if is_claim else set()
    return defined_names([c.relation for c in stated], measured, {}, _sized(written))


def _only_names_a_number(relation: Node, definitions: Mapping[str, Node]) -> bool:
    """Whether it is t == 1/2 and has become the definition of t, so that nothing is left of it."""
    left, right = relation.args[0], relation.args[-1]
    is_number = right.op in ("number", "blank")
    return relation.op == "==" and is_number and definitions.get(left.text) is right


def _domains(
    goals: Sequence[Node],
    stated: Sequence[Node],
    definitions: Mapping[str, Node],
    named: Collection[str],
) -> tuple[list[Condition], Alphabets]:
    defined = [formula.substitute(definitions) for formula in (*goals, *stated)]
    relations = defined[len(goals) :]
    defined = [formula for formula in defined if not _is_its_own_definition(formula)]
    natural = [c for formula in defined for c in conditions(formula)]
    usual = list(by_name([n for n in named if n not in definitions], relations))
    implied = [n for c in usual for n in c.relation.names]
    alphabets = infer_alphabets(list(map(expanded, defined)), dict.fromkeys([*named, *implied]))
    natural += alphabets.conditions()
    natural += [c for n in SIZES if n in named for c in domain(n, definitions.get(n, name(n)))]
    natural += usual
    natural += [c for n in SIZES if _mentions(natural, n) for c in domain(n, name(n))]
    return natural, alphabets


def _sized(formulas: Sequence[Node]) -> Node:
    """The mechanism that `inputs` and `outputs` are about, which a definition must not remove."""
    if not any(size in formula.names for formula in formulas for size in SIZES):
        return K
    nodes = (node for formula in formulas for node in expanded(formula).walk())
    mechanisms = [node for node in nodes if node.op == "object" and node.kind == MECHANISM]
    return mechanisms[0] if mechanisms and K not in mechanisms else K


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


def _is_its_own_definition(formula: Node) -> bool:
    """Whether it is L == [...] with the name replaced. An object is checked in use."""
    return compares_objects(formula) and formula.args[0] is formula.args[1]


def _mentions(group: Iterable[Condition], size: str) -> bool:
    return any(size in c.relation.names for c in group)


def _check_bound_variable(formulas: Sequence[Node]) -> None:
    found = [q for formula in formulas for q in quantities(formula)]
    found += [inner for q in found if q.op in OVER_PAIRS for inner in quantities(q.args[0])]
    binds = any("function" in QUANTITIES[q.op].kinds for q in found)
    if binds and any("x" in formula.names for formula in formulas):
        raise InputError("'x' is the variable of f, and also a parameter. Rename the parameter.")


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
