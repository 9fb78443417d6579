"""Prove an inequality about a cascade of n mechanisms, by induction on the stages.

The proof brings an invariant: a formula that bounds the hockey-stick divergence after `stage`
stages. Three things are shown for all parameters, each as a proof by regions is.

* Base: the invariant holds after `start` stages, and the cascade has at least that many.
* Step: if the divergence x after a stage is within the invariant, then so is the worst case of
  one more mechanism whose inputs are x apart.
* Conclusion: the invariant after the last stage implies the inequality.

The hypotheses always speak of the whole cascade, so eps and delta may depend on n. The bound is
tight if the reduction is exact and all three hold with equality.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from verify.arithmetic import Number
from verify.checker import regions
from verify.checker.exact_text import expect
from verify.checker.proofs import SECONDS, Proof, Unproved
from verify.checker.regions import Bases, FindBasis, Region, Tightness
from verify.checker.symbolic import smt
from verify.checker.symbolic.cases import Branch, each_case
from verify.checker.symbolic.term import as_logic
from verify.language.parser import parse_expression
from verify.language.syntax import Node
from verify.language.vocabulary import FUNCTIONS, OPERATORS
from verify.reductions import cascade
from verify.reductions.question import Question, Target

MAX_START = 8


def cascade_target(question: Question) -> Target | None:
    """The one quantity that is bounded stage by stage, if the method applies."""
    found = [t for t in question.targets if t.reduction is cascade.CASCADE]
    return found[0] if len(found) == 1 and not found[0].negated else None


def fresh_name(name: str, question: Question) -> str:
    while name in question.coordinates:
        name += "_"
    return name


def stage_name(question: Question) -> str:
    """What an invariant calls the number of stages so far."""
    return fresh_name("stage", question)


def invariant_region(question: Question, invariant: Node, branch: Branch) -> Region:
    """The coordinates. What the invariant shares with the claim may be taken to be defined."""
    assert question.larger
    scope = regions.symbolic_scope(question, branch)
    shared = set(question.larger.walk()) & set(invariant.walk())
    with branch.reading_the_statement():
        for node in _formulas(invariant, question):
            if node in shared:
                scope(node)
    return Region(question, branch, scope)


@dataclass(frozen=True)
class _Induction:
    question: Question
    target: Target
    invariant: Node
    start: int
    bases: Bases
    tightness: Tightness

    def base(self, branch: Branch) -> None:
        region = self._region(branch)
        too_short = as_logic(self._steps(region) < self.start)
        regions.refuse(region, too_short, f"the cascade may have fewer than {self.start} stages")
        bound = None
        for _ in range(self.start):
            bound = self._one_stage(region, bound)
        claimed = self._invariant(region, fmpq(self.start))
        regions.refuse(
            region, as_logic(bound > claimed), "z3 could not show the base of the induction"
        )
        self.tightness.examine(region, lambda: [bound != claimed])

    def step(self, branch: Branch) -> Region:
        region = self._region(branch)
        stage = branch.symbol(stage_name(self.question), whole=True)
        before = branch.unknown(self.target.formula)
        branch.assume(stage >= self.start)
        branch.assume(stage + 1 <= self._steps(region))
        after = self._one_stage(region, before)
        assumed, claimed = self._invariant(region, stage), self._invariant(region, stage + 1)
        branch.assume(before <= assumed)
        regions.refuse(
            region, as_logic(after > claimed), "z3 could not show the step of the induction"
        )
        self.tightness.examine(region, lambda: [before == assumed, after != claimed])
        return region

    def conclusion(self, branch: Branch) -> None:
        region = self._region(branch)
        known = {self.target.formula.text: self._invariant(region, self._steps(region))}
        region = regions.bounded(self.question, branch, region.scope, self.bases, known)
        regions.conclude(region, self.tightness)

    def _region(self, branch: Branch) -> Region:
        return invariant_region(self.question, self.invariant, branch)

    def _steps(self, region: Region) -> Number:
        return region.scope(self.target.facts.stages[0].times)

    def _one_stage(self, region: Region, before: Number | None) -> Number:
        target = self.target
        program = cascade.stage(
            target.maximised, target.facts, target.view.value(region.scope), before
        )
        return regions.maximised(region, self.bases, program)

    def _invariant(self, region: Region, stage: Number) -> Number:
        values = {**region.scope.values, stage_name(self.question): stage}
        return self.question.statement.scope(values)(self.invariant)


def _formulas(node: Node, question: Question) -> Iterator[Node]:
    """The subformulas, down to the coordinates."""
    yield node
    for arg in () if node.text in question.coordinates else node.args:
        yield from _formulas(arg, question)


def read_invariant(question: Question, document: Mapping[str, Any], names: Iterable[str]) -> Node:
    text = expect(document.get("invariant"), str, "the invariant")
    invariant = parse_expression(text, "invariant")
    allowed = (*question.coordinates, *names)
    for node in _formulas(invariant, question):
        if node.op not in ("number", *OPERATORS, *FUNCTIONS) and node.text not in allowed:
            raise Unproved(f"its invariant has '{node.text[:60]}', which is not a coordinate")
    return invariant


def check(
    question: Question,
    document: Mapping[str, Any],
    seconds: float = SECONDS,
    find_basis: FindBasis | None = None,
) -> Proof:
    if (target := cascade_target(question)) is None:
        raise Unproved("an induction needs one hockey-stick divergence after a cascade")
    invariant = read_invariant(question, document, [stage_name(question)])
    if not 1 <= (start := expect(document.get("start"), int, "the first stage")) <= MAX_START:
        raise Unproved(f"an induction starts at a stage from 1 to {MAX_START}")
    bases, tightness = Bases(regions.read_bases(document), find_basis), Tightness(question.is_exact)
    proof = _Induction(question, target, invariant, start, bases, tightness)
    parts = (proof.base, proof.step, proof.conclusion)
    steps = filter(None, each_case(lambda branch: branch.choose(lambda: parts)(branch), seconds))
    details = [*steps, *_account(proof)]
    written = {"method": "induction", "invariant": invariant.text, "start": start}
    written["bases"] = regions.write_bases(bases.known)
    trusts = (smt.TRUST,)
    return Proof(written, question.lemmas, trusts, bool(tightness), tightness.slack_at, details)


def _account(proof: _Induction) -> list[str]:
    stage, steps = stage_name(proof.question), proof.target.facts.stages[0].times
    return [
        f"Invariant: with {stage} as the number of stages so far, {proof.target.formula} is at "
        f"most {proof.invariant}.",
        f"Base: at {stage} = {proof.start}, the worst case over the mechanisms is within it.",
        f"Step: if the divergence is within it at {stage}, the worst case of one more mechanism is "
        f"within it at {stage} + 1.",
        f"Conclusion: at {stage} = {steps}, the invariant implies the claim.",
    ]
