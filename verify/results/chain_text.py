"""A proof by chaining, as its steps in order and then the proof of each step that needs one."""

from collections.abc import Callable, Iterator

from verify.checker.calculus.formulas import unused_name
from verify.checker.chaining.steps import Step
from verify.checker.evidence import Evidence
from verify.checker.proofs import Proof
from verify.language.parser import parse
from verify.language.statement import Statement
from verify.language.syntax import DISTRIBUTION, named_object
from verify.language.vocabulary import quantities
from verify.results.document import Block, Line, heading, joined, listed, paragraph


def chain_blocks(
    proof: Proof, own: Evidence, account: Callable[[Evidence], Iterator[Block]]
) -> Iterator[Block]:
    steps: list[Step] = list(proof.details)
    if len(steps) == 1 and (rule := steps[0].evidence) and _is_the_same(rule, own):
        yield from account(rule)
        return
    yield heading("Proof")
    yield listed([f"Step {n}. ", *_line(step, own)] for n, step in enumerate(steps, start=1))
    yield paragraph(
        "With each quantity as an unknown number in its range, the hypotheses and these steps "
        "imply the claim, which z3 confirms."
    )
    for n, step in enumerate(steps, start=1):
        if step.evidence:
            yield heading(f"Step {n}")
            yield from account(step.evidence)


def _is_the_same(rule: Evidence, own: Evidence) -> bool:
    first, second = rule.statement, own.statement
    return (first.goals, first.hypotheses) == (second.goals, second.hypotheses)


def _as_a_mean(step: Step, rule: Statement, point: str, prior: str) -> Line:
    """In the claim's names, with a new one for the point mass."""
    mass = named_object(
        unused_name("X", {x for g in step.conclusions for x in g.objects}).text, DISTRIBUTION
    )
    goals = ([goal.substitute({**step.values, point: mass})] for goal in rule.goals)
    drawn: Line = [", for a point mass ", mass, " drawn from ", step.values[prior]]
    return [". This is the mean", *drawn, ", of ", *joined(goals, " and ")]


def _line(step: Step, own: Evidence) -> Line:
    found = joined(([relation] for relation in step.conclusions), " and ")
    needed = [[p] for p in step.premises if quantities(p) and p not in own.statement.hypotheses]
    found += [" if ", *joined(needed, " and ")] if needed else []
    if step.mean:
        found += _as_a_mean(step, *step.mean)
    if step.evidence is None:
        return [*found, f", by the lemma {step.lemma}."]
    rule = step.evidence.statement
    if step.mean and not rule.given:
        return [*found, ", which is proved below."]
    if rule.given == own.statement.given and rule.goals == tuple(step.conclusions):
        return [*found, ", which is proved below."]
    given = [[relation] for text in rule.given for relation in parse(text)]
    theorem = [*joined(([goal] for goal in rule.goals), " and ")]
    theorem += [" given ", *joined(given, "; ")] if given else []
    return [*found, ", by ", *theorem, ", which is proved below."]
