"""Prove an inequality for all parameters, from a list of bases.

The reductions are run on symbols. Each basis gives a program's optimum as a rational function,
on a region of the coordinates. z3 shows that the regions cover everything that the hypotheses
allow, and that in each of them no value of the targets up to their bounds breaks the inequality.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from verify.arithmetic import Interval, Number
from verify.checker.exact_text import expect
from verify.checker.proofs import SECONDS, Proof, Unproved
from verify.checker.symbolic import smt
from verify.checker.symbolic.cases import Branch, EmptyCase, each_case, value_at
from verify.checker.symbolic.logic import Logic, all_of, any_of, negation
from verify.checker.symbolic.term import Term, as_logic
from verify.checker.vertices import Vertex, vertex
from verify.errors import InputError, Undecidable, Undefined
from verify.language.domains import DOMAINS
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.language.syntax import Node, apply
from verify.language.vocabulary import QUANTITIES
from verify.lazy import late
from verify.reductions.program import Basis, Program
from verify.reductions.question import Question, target_of

MAX_BASES = 300
_points = late("verify.checker.symbolic.readings", "points")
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
        raise Undecidable("its regions do not cover all the parameters")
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
    values: dict[str, Number] = {
        p: branch.symbol(p, whole=p in statement.integers) for p in statement.parameters
    }
    values |= {level.text: branch.unknown(level) for level in question.levels}
    with branch.reading_the_statement():
        scope = statement.scope(values)
        for node in powers(question):
            scope(node)
        for relation in sorted(question.filters, key=lambda relation: relation.size):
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
    formulas = question.formulas
    growing = (n for f in formulas for n in f.walk() if n.op in ("exp", "tanh", "cosh", "sinh"))
    parameters = set(question.statement.parameters)
    return [n for n in growing if n.names and set(n.names) <= parameters and not n.objects]


def maximised(region: Region, bases: Bases, program: Program) -> Number:
    """A program's optimum in one of the regions that cover the case."""
    branch = region.branch
    program = program.map(branch.element)
    chosen = branch.choose(lambda: bases.cover(branch, program))
    branch.assume(chosen.region)
    region.vertices.append(chosen)
    return Term.of(branch, chosen.optimum)


def bounded(
    question: Question,
    branch: Branch,
    scope: Scope,
    bases: Bases,
    known: Mapping[str, Number] | None = None,
) -> Region:
    """Run the reduction of each target with no known bound, and follow one of its regions."""
    region = Region(question, branch, scope, dict(known or {}))
    maximise = partial(maximised, region, bases)
    for target in question.targets:
        if target.reduction and target.formula.text not in region.bounds:
            bound = target.bound(scope, maximise)
            if isinstance(bound, Interval):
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


def unbounded_scope(question: Question, branch: Branch) -> Scope:
    """Symbols for the coordinates and the targets, with no reduction run."""
    return with_targets(Region(question, branch, symbolic_scope(question, branch)))


def violation(question: Question, branch: Branch, scope: Scope) -> Logic:
    """The condition that the inequality fails."""
    assert question.larger
    with branch.reading_the_statement():
        smaller, larger = scope(question.smaller), scope(question.larger)
    return as_logic(smaller >= larger if question.strict else smaller > larger)


def refuse(region: Region, failure: Logic, reason: str) -> None:
    """Raise Unproved unless z3 shows that the failure cannot happen in this case."""
    if (model := region.branch.search(failure)) is not None:
        raise Unproved(reason, _points(region.question.coordinates, region.branch.field, model))


@dataclass
class Tightness:
    """Whether the bound was attained in every case so far, and where it seemed not to be."""

    holds: bool
    slack_at: list[Point] = field(default_factory=list)
    is_judged: bool = False  # some case had a point strictly within the budgets

    def __bool__(self) -> bool:
        return self.holds and self.is_judged

    def examine(self, region: Region, slack: Callable[[], Iterable[Any]]) -> None:
        """`slack` gives conditions that all hold wherever the bound is not attained."""
        if self.holds:
            question, branch, self.holds = region.question, region.branch, False
            with suppress(Undecidable, Undefined, EmptyCase):
                gap = [as_logic(condition) for condition in slack()]
                within = [as_logic(region.scope.truth(budget)) for budget in question.budgets]
                model = branch.find(all_of([*gap, *within]))
                inside = (region.scope.truth(apply("<", *x.args)) for x in question.budgets)
                self.is_judged = (
                    self.is_judged or not within or branch.find(*map(as_logic, inside)) is not None
                )
                self.slack_at += (
                    [] if model is None else _points(question.coordinates, branch.field, model)
                )
                self.holds = model is None


def is_exact(question: Question) -> bool:
    """Whether the smaller side reaches its bound. The worst maximum is the largest worst case."""
    formulas = {target.formula for target in question.targets}
    if question.smaller.op == "max" and set(question.smaller.args) == formulas:
        return all(replace(question, targets=(target,)).is_exact for target in question.targets)
    return question.is_exact


def conclude(region: Region, tightness: Tightness) -> None:
    """Show the inequality for all values of the targets up to their bounds."""
    scope = with_targets(region)
    failure = violation(region.question, region.branch, scope)
    refuse(region, failure, "z3 could not derive the claim from the bounds on its quantities")
    tightness.examine(region, lambda: slack(region, scope))


def slack(region: Region, scope: Scope) -> Iterator[Any]:
    question = region.question
    assert question.larger
    for target in question.targets:
        yield scope(target.formula) == region.bounds.get(target.formula.text, 0)
    yield scope(question.smaller) != scope(question.larger)


def _tightness_where_reachable(question: Question, bases: Bases, seconds: float) -> Tightness:
    """Tightness with the values left out that a level cannot take, given the other facts."""
    tightness = Tightness(is_exact(question))

    def examine(branch: Branch) -> None:
        region = bounded(question, branch, symbolic_scope(question, branch), bases)
        maximise = partial(maximised, region, bases)
        for level in question.levels:
            if (target := target_of(level, question.statement, question.facts)).reduction:
                most = target.bound(region.scope, maximise)
                branch.assume(region.scope(level) <= most)
        scope = with_targets(region)
        violation(question, branch, scope)  # which keeps to where the claim is defined
        tightness.examine(region, lambda: slack(region, scope))

    with suppress(Undecidable, Undefined, Unproved):
        all(tightness.holds for _ in each_case(examine, seconds))
        return tightness
    return Tightness(False)


def check(
    question: Question,
    document: Mapping[str, Any],
    seconds: float = SECONDS,
    find_basis: FindBasis | None = None,
) -> Proof:
    question, chosen = with_relaxation(question, document)
    bases, tightness = Bases(read_bases(document), find_basis), Tightness(is_exact(question))

    def prove(branch: Branch) -> Region:
        region = bounded(question, branch, symbolic_scope(question, branch), bases)
        conclude(region, tightness)
        return region

    details = list(each_case(prove, seconds))
    if tightness.slack_at and _levels_are_constrained(question):
        tightness = _tightness_where_reachable(question, bases, seconds)
    written = {"method": "regions", **chosen, "bases": write_bases(bases.known)}
    trusts = (smt.TRUST,)
    return Proof(written, question.lemmas, trusts, bool(tightness), tightness.slack_at, details)


def with_relaxation(
    question: Question, document: Mapping[str, Any]
) -> tuple[Question, dict[str, str]]:
    if "relaxation" not in document:
        return question, {}
    from verify.reductions.relaxations import RELAXATIONS, relaxed

    name = expect(document["relaxation"], str, "the relaxation")
    if name not in RELAXATIONS or (weaker := relaxed(question, RELAXATIONS[name])) is None:
        raise Unproved(f"no relaxation named '{name[:40]}' applies to the claim")
    return weaker, {"relaxation": name}


def _levels_are_constrained(question: Question) -> bool:
    """Whether a level is F, or another fact speaks of the same objects as it."""
    objects = [quantity.objects for quantity, _ in question.facts.upper]
    return any(level.op == "F" or objects.count(level.objects) > 1 for level in question.levels)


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
