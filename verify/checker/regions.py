"""Prove an inequality for all parameters, from a list of bases.

The reductions are run on symbols. Each basis gives a program's optimum as a rational function,
on a region of the coordinates. z3 shows that the regions cover everything that the hypotheses
allow, and that in each of them no value of the targets up to their bounds breaks the inequality.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from verify.arithmetic import Number, Span
from verify.checker.exact_text import expect
from verify.checker.proofs import Proof, Unproved
from verify.checker.symbolic import smt
from verify.checker.symbolic.cases import Branch, EmptyCase, each_case, value_at
from verify.checker.symbolic.logic import Logic, all_of, any_of, negation
from verify.checker.symbolic.term import Term, as_logic
from verify.checker.vertices import Vertex, vertex
from verify.errors import InputError, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.language.syntax import Node
from verify.language.vocabulary import DOMAINS, QUANTITIES
from verify.reductions.program import Basis, Program
from verify.reductions.question import Question

MAX_BASES = 300
SECONDS = 120.0
# A solver's hook: the optimal basis of a rational program.
FindBasis = Callable[[Program], Basis]


@dataclass
class Bases:
    """The bases of a proof. With a hook, more are found wherever these do not reach."""

    known: list[Basis]
    find: FindBasis | None = None

    def cover(self, branch: Branch, program: Program) -> list[Vertex]:
        """Vertices whose regions together contain the whole case."""
        available = [v for basis in self.known if (v := vertex(program, basis, branch.field))]
        chosen: list[Vertex] = []
        while (gap := branch.find(negation(any_of(v.region for v in chosen)))) is not None:
            unused = (v for v in available if not any(v is other for other in chosen))
            found = next((v for v in unused if _contains(v, gap)), None)
            if found is None and self.find is None:
                return _all_that_cover(branch, available)
            chosen.append(found or self._discover(branch, program, gap))
        return chosen

    def _discover(self, branch: Branch, program: Program, gap: smt.Model) -> Vertex:
        assert self.find
        basis = self.find(program.map(lambda entry: value_at(entry, gap)))
        found = vertex(program, basis, branch.field)
        if found is None or basis in self.known or len(self.known) == MAX_BASES:
            raise Undecidable("no further basis covers the parameters")
        self.known.append(basis)
        return found


def _contains(found: Vertex, model: smt.Model) -> bool:
    """A guide to which vertex to try next. Only z3 decides what is covered."""
    try:
        return all(value_at(x, model) >= 0 for x in found.nonnegative)
    except ZeroDivisionError:
        return False


def _all_that_cover(branch: Branch, available: list[Vertex]) -> list[Vertex]:
    if branch.find(negation(any_of(v.region for v in available))) is not None:
        raise Unproved("its regions do not cover all the parameters")
    return available


@dataclass
class Region:
    """One case of a proof: symbols for the coordinates, and a bound on each target."""

    question: Question
    branch: Branch
    scope: Scope
    bounds: dict[str, Number] = field(default_factory=dict)  # by target
    vertices: list[Vertex] = field(default_factory=list)  # one for each program


def symbolic_scope(question: Question, branch: Branch) -> Scope:
    """Symbols for the coordinates, with the filters assumed."""
    statement = question.statement
    values = {p: branch.symbol(p, whole=p in statement.integers) for p in statement.parameters}
    values |= {level.text: branch.unknown(level) for level in question.levels}
    with branch.reading_the_statement():
        scope = statement.scope(values)
        for node in powers(question):
            scope(node)
        for relation in question.filters:
            branch.assume(scope.truth(relation))
        for quantity in statement.quantities:
            kinds = zip(QUANTITIES[quantity.op].kinds, quantity.args, strict=False)
            for node in (arg for kind, arg in kinds if kind in DOMAINS):
                scope(node)
        for _, bound in (*question.facts.upper, *question.facts.lower):
            scope(bound)
    return scope


def powers(question: Question) -> list[Node]:
    """To be evaluated first, so that a condition on an exponent is put in terms of its power."""
    formulas = [*question.statement.formulas, *(fact.a for fact in question.facts.pml)]
    growing = (n for f in formulas for n in f.walk() if n.op in ("exp", "tanh", "cosh", "sinh"))
    parameters = set(question.statement.parameters)
    return [n for n in growing if n.names and set(n.names) <= parameters and not n.objects]


def bounded(question: Question, branch: Branch, scope: Scope, bases: Bases) -> Region:
    """Run every target's reduction, and follow one region of each of its programs."""
    region = Region(question, branch, scope)

    def maximise(program: Program) -> Number:
        program = program.map(branch.element)
        chosen = branch.choose(lambda: bases.cover(branch, program))
        branch.assume(chosen.region)
        region.vertices.append(chosen)
        return Term.of(branch, chosen.optimum)

    for target in question.targets:
        if target.reduction:
            bound = target.reduction.bound(target.maximised, question.facts, scope, maximise)
            if isinstance(bound, Span):
                raise Undecidable("a bound that is only known numerically")
            region.bounds[target.formula.text] = -bound if target.negated else bound
    return region


def with_targets(region: Region) -> Scope:
    """The scope in which each target is any value up to its bound."""
    question, branch, values = region.question, region.branch, dict(region.scope.values)
    for target in question.targets:
        value = values[target.formula.text] = branch.unknown(target.formula)
        if (bound := region.bounds.get(target.formula.text)) is not None:
            branch.assume(value >= bound if target.negated else value <= bound)
        for quantity, limit in question.facts.upper:
            branch.assume(quantity != target.formula or value <= region.scope(limit))
        for quantity, limit in question.facts.lower:
            branch.assume(quantity != target.formula or value >= region.scope(limit))
    with branch.reading_the_statement():
        return question.statement.scope(values)


def violation(question: Question, branch: Branch, scope: Scope) -> Logic:
    """The condition that the inequality fails."""
    assert question.larger
    with branch.reading_the_statement():
        smaller, larger = scope(question.smaller), scope(question.larger)
    return as_logic(smaller >= larger if question.strict else smaller > larger)


def points(question: Question, branch: Branch, model: smt.Model) -> list[Point]:
    readings = branch.readings(model)
    return [{c: reading[c] for c in question.coordinates if c in reading} for reading in readings]


def _slack(region: Region, scope: Scope) -> list[Point]:
    """Points of a region at which the inequality is not an equation for the worst case."""
    question, branch = region.question, region.branch
    assert question.larger
    conditions = [
        scope(t.formula) == region.bounds.get(t.formula.text, 0) for t in question.targets
    ]
    conditions += [*map(scope.truth, question.budgets)]
    conditions += [scope(question.smaller) != scope(question.larger)]
    model = branch.find(all_of(map(as_logic, conditions)))
    return [] if model is None else points(question, branch, model)


def check(
    question: Question,
    document: Mapping[str, Any],
    seconds: float = SECONDS,
    find_basis: FindBasis | None = None,
) -> Proof:
    bases = Bases(read_bases(document), find_basis)
    slack_at: list[Point] = []
    tight = question.is_exact

    def prove(branch: Branch) -> Region:
        nonlocal tight
        region = bounded(question, branch, symbolic_scope(question, branch), bases)
        scope = with_targets(region)
        if (model := branch.find(violation(question, branch, scope))) is not None:
            raise Unproved("the bound fails in one of its regions", points(question, branch, model))
        if tight:
            tight = False
            with suppress(Undecidable, Undefined, EmptyCase):
                slack_at.extend(_slack(region, scope))
                tight = not slack_at
        return region

    details = list(each_case(prove, seconds))
    written = {"method": "regions", "bases": write_bases(bases.known)}
    return Proof(written, question.lemmas, (smt.TRUST,), tight, slack_at, details)


def write_bases(bases: Sequence[Basis]) -> list[dict[str, list[str]]]:
    return [{"active": list(basis.active), "free": list(basis.free)} for basis in bases]


def read_bases(document: Mapping[str, Any]) -> list[Basis]:
    entries = expect(document.get("bases", []), list, "the bases")
    if len(entries) > MAX_BASES:
        raise InputError(f"The certificate has {len(entries)} bases; the limit is {MAX_BASES}.")

    def names(entry: Any, key: str) -> tuple[str, ...]:
        listed = expect(expect(entry, dict, "a basis").get(key), list, f"a basis's '{key}'")
        return tuple(dict.fromkeys(expect(name, str, "a name") for name in listed))

    return [Basis(names(entry, "active"), names(entry, "free")) for entry in entries]
