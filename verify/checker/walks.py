"""Bound a hockey-stick or max divergence under privacy between neighbours, for any distance.

`reductions.neighbours` gives each event a sequence m = v_0 <= ... <= v_d = M. The proof brings an
invariant: a formula in `stage` and `least` that bounds v_stage when v_0 is `least`. z3 shows that
it holds after one step, and that a further step keeps it. So it bounds M by m for every event, and
for one of them the target is at most M - gamma m, or log((M - delta)/m).
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from verify.arithmetic import INF, Number, exp, log
from verify.checker import regions
from verify.checker.exact_text import expect
from verify.checker.induction import fresh_name, invariant_region, read_invariant
from verify.checker.proofs import SECONDS, Proof, Unproved
from verify.checker.regions import Bases, FindBasis, Region, Tightness
from verify.checker.symbolic import smt
from verify.checker.symbolic.cases import Branch, each_case
from verify.checker.symbolic.term import as_logic
from verify.language.syntax import ZERO, Node, number
from verify.privacy.guarantee import BetweenNeighbours
from verify.reductions import neighbours
from verify.reductions.facts import is_on_mechanism
from verify.reductions.hockey_stick import HOCKEY_STICK, objective_of
from verify.reductions.question import Question, Target
from verify.reductions.ratio import RATIO


@dataclass(frozen=True)
class NoisyWalk:
    target: Target
    guarantee: BetweenNeighbours
    diameter: Node
    steps: Node  # at least the diameter, as a walk may stay where it ends


def walk_of(question: Question) -> NoisyWalk | None:
    """The first target that one output event attains, under privacy between neighbours."""
    for target in question.targets:
        is_ratio = target.reduction is RATIO and target.formula.op == "Dmax"
        if (is_ratio or target.reduction is HOCKEY_STICK) and is_on_mechanism(target.maximised):
            for guarantee in target.facts.of(BetweenNeighbours):
                if steps := neighbours.diameter(guarantee, target.facts):
                    return NoisyWalk(target, guarantee, steps, steps)
    return None


@dataclass(frozen=True)
class _Induction:
    question: Question
    walk: NoisyWalk
    invariant: Node
    bases: Bases

    def base(self, region: Region) -> None:
        least = self._probability(region, "least")
        broken = self._next(region, least) > self._invariant(region, fmpq(1), least)
        regions.refuse(region, as_logic(broken), "z3 could not show the base of the induction")

    def step(self, region: Region) -> None:
        stage = region.branch.symbol(fresh_name("stage", self.question), whole=True)
        least, last = self._probability(region, "least"), self._probability(region, "last")
        for truth in (stage >= 1, stage + 1 <= self._value(region, self.walk.steps), least <= last):
            region.branch.assume(truth)
        region.branch.assume(last <= self._invariant(region, stage, least))
        broken = self._next(region, last) > self._invariant(region, stage + 1, least)
        regions.refuse(region, as_logic(broken), "z3 could not show the step of the induction")

    def conclusion(self, region: Region) -> None:
        least, most = self._probability(region, "least"), self._probability(region, "most")
        steps, target = self._value(region, self.walk.steps), self.walk.target
        is_short = as_logic(steps < self._value(region, self.walk.diameter))
        regions.refuse(region, is_short, "the walk may be longer than the proof says")
        region.branch.assume(most <= self._invariant(region, steps, least))
        region.branch.assume(1 - least <= self._invariant(region, steps, 1 - most))
        known = {target.formula.text: self._on_event(region, least, most)}
        region = regions.bounded(self.question, region.branch, region.scope, self.bases, known)
        regions.conclude(region, Tightness(False))

    def _on_event(self, region: Region, least: Number, most: Number) -> Number:
        """At least the target, if this is its worst event."""
        if (target := self.walk.target.maximised).op != "Dmax":
            return most - self._value(region, objective_of(target).gamma) * least
        excess = most - self._value(region, (*target.args, ZERO)[2])
        if excess <= 0 or least == 0:
            return -INF if excess <= 0 else INF
        if (larger := self.question.larger) and not larger.objects:  # z3 compares powers better
            with region.branch.reading_the_statement():
                claimed = region.scope(larger)
            if excess <= least * exp(claimed):
                return claimed
        return log(excess / least)

    def _value(self, region: Region, formula: Node) -> Number:
        return self.walk.target.view.value(region.scope)(formula)

    def _probability(self, region: Region, name: str) -> Number:
        value = region.branch.symbol(fresh_name(name, self.question))
        region.branch.assume(value >= 0)
        region.branch.assume(value <= 1)
        return value

    def _next(self, region: Region, before: Number) -> Number:
        after, guarantee = self._probability(region, "next"), self.walk.guarantee
        a, delta = self._value(region, guarantee.a), self._value(region, guarantee.delta)
        for constraint in neighbours.step_constraints(a, delta, before, after, ""):
            region.branch.assume(constraint.excess <= 0)
        return after

    def _invariant(self, region: Region, stage: Number, least: Number) -> Number:
        own = dict(zip(invariant_names(self.question), (stage, least), strict=True))
        return self.question.statement.scope({**region.scope.values, **own})(self.invariant)


def invariant_names(question: Question) -> list[str]:
    return [fresh_name("stage", question), fresh_name("least", question)]


def check(
    question: Question,
    document: Mapping[str, Any],
    seconds: float = SECONDS,
    find_basis: FindBasis | None = None,
) -> Proof:
    if (walk := walk_of(question)) is None:
        raise Unproved("a walk needs a hockey-stick or max divergence, and the hypothesis dp")
    length = {key: expect(document[key], int, "a length") for key in {"length"} & document.keys()}
    walk = replace(walk, steps=number(length["length"])) if length else walk
    invariant = read_invariant(question, document, invariant_names(question))
    proof = _Induction(question, walk, invariant, Bases(regions.read_bases(document), find_basis))

    def prove(branch: Branch) -> None:
        part = branch.choose(lambda: (proof.base, proof.step, proof.conclusion))
        part(invariant_region(question, invariant, branch))

    list(each_case(prove, seconds))
    bases = regions.write_bases(proof.bases.known)
    written = {"method": "walks", "invariant": invariant.text, **length, "bases": bases}
    return Proof(written, question.lemmas, (smt.TRUST,), details=_account(proof))


def _account(proof: _Induction) -> list[str]:
    (stage, least), walk = invariant_names(proof.question), proof.walk
    a, delta, target = walk.guarantee.a, walk.guarantee.delta, walk.target.maximised
    if target.op == "Dmax":
        on_event = f"log((M - {(*target.args, ZERO)[2]})/m)"
    else:
        on_event = f"M - ({objective_of(target).gamma})*m"
    return [
        f"Fix an event B, and walk d = {walk.steps} steps from the input that gives it the "
        f"probability {least} = m to the one that gives it M. With a = {a}, a step from v to w has "
        f"w <= a*v + {delta} and 1 - v <= a*(1 - w) + {delta}.",
        f"Invariant: with {stage} as the number of steps so far, the probability is at most "
        f"{proof.invariant}.",
        f"Base: one step from {least} stays within the invariant at {stage} = 1.",
        f"Step: one step from within the invariant at {stage} stays within it at {stage} + 1.",
        f"Conclusion: at {stage} = d the invariant bounds M by m, and 1 - m by 1 - M. For the "
        f"worst event {walk.target.formula} is at most {on_event}, which gives the claim.",
    ]
