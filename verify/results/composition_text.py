"""What a composition has from its parts, and whether its bound covers adaptive choices."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from verify.checker.evidence import Evidence
from verify.language.products import measure_between_rows, pair_of
from verify.language.syntax import ONE, Node, apply, in_order
from verify.language.vocabulary import quantities
from verify.reductions.composition import COMPOSITION, Part, choices
from verify.reductions.question import Question
from verify.results.algebra import logarithm
from verify.results.document import Block, Line, heading, listed, paragraph

if TYPE_CHECKING:
    from verify.checker.chaining.steps import Step

# A bound on one of these for every choice of a later mechanism conditions on the earlier outputs.
_ADAPTIVE = ("TV", "KL", "chi2", "H2", "Renyi", "Dmax", "zCDP", "GDP")
_SUM = (
    "Each letter of the product has the products of the masses, p and q. Its E_gamma is the sum of "
    "max(p - gamma*q, 0), and any other divergence is likewise taken from its definition. Let "
    "1 - u be the product of the values of 1 - delta, and R that of the values of e^eps. The "
    "letters with q = 0 have the mass u, and the others have p/q <= R. So E_gamma = u for "
    "gamma >= R, and E_gamma <= 1 - (1 - u)*gamma/R below that."
)


def composition_blocks(question: Question) -> Iterator[Block]:
    stated = {side for hypothesis in question.statement.hypotheses for side in hypothesis.args}
    for quantity, bound in question.facts.upper if question.facts.has_inherited else ():
        if quantity not in stated and quantity != bound:
            yield paragraph("By additivity, ", apply("<=", quantity, bound), ".")
    for target in (t for t in question.targets if t.reduction is COMPOSITION):
        yield heading("Dominating pairs")
        for number, choice in enumerate(choices(target.formula, target.facts)):
            opening = "It" if number else target.formula
            yield paragraph(
                opening, " is at most its value on the product of the quaternary pairs of"
            )
            yield listed(map(_line, choice))
        yield paragraph(_SUM)


def _line(part: Part) -> Line:
    a, delta, *_ = part.guarantee
    times: Line = [] if part.times == ONE else [", used ", part.times, " times"]
    return [part.mechanism, ", which is (", logarithm(a), ", ", delta, ")-LDP", *times]


def covers_adaptive_choices(evidence: Evidence) -> bool:
    """Whether each mechanism of a joint release may be chosen, in its class, after those before.

    The proof must take the release apart only by lemmas that hold for adaptive choices, and each
    mechanism in one place. The rest of it then holds for the choice that is worst in that place.
    """
    statement = evidence.statement
    measured = {q for goal in statement.goals for q in quantities(goal)}
    limited = [h for h in statement.hypotheses if h.objects]
    release, *others = {_measured_between_rows(quantity) for quantity in measured} or {None}
    return (
        bool(release and _is_release(release) and not others and not statement.size("outputs"))
        and all(map(_is_class, limited))
        and all(_is_adaptive(evidence, goal) for goal in range(len(evidence.questions)))
    )


def _measured_between_rows(quantity: Node) -> Node | None:
    if quantity.op == "eta_neighbours":
        return quantity.args[1]
    return quantity.args[-1] if measure_between_rows(quantity) else None


def _is_release(mechanism: Node) -> bool:
    parts = (part for part in mechanism.args if part.kind)
    return mechanism.op.startswith("joint") and all(
        x.op == "object" or _is_release(x) for x in parts
    )


def _is_class(hypothesis: Node) -> bool:
    pairs = in_order(hypothesis)
    return bool(pairs) and all(
        (mechanism := _measured_between_rows(low)) and mechanism.op == "object" and not high.objects
        for low, high in pairs
    )


def _is_adaptive(evidence: Evidence, goal: int) -> bool:
    proof, question = evidence.proofs.get(goal), evidence.questions[goal]
    if proof and proof.document["method"] in ("orders", "ceiling"):
        return _is_adaptive(proof.details[0], 0)
    if proof and proof.document["method"] == "chaining":
        return _takes_apart_adaptively(proof.details)
    lemmas = (proof or question).lemmas
    measures = (measure_between_rows(quantity) for quantity, _ in question.facts.upper)
    if "additivity" in lemmas and not all(measure and pair_of(measure) for measure in measures):
        return False
    return bool({"additivity", "dominating-pairs"} & lemmas.keys())


def _takes_apart_adaptively(steps: Sequence["Step"]) -> bool:
    """The laws of the range and of JS need the choices to be fixed."""
    parts: list[Node] = []
    for step in (step for step in steps if step.lemma == "products"):
        found = quantities(step.conclusions[0].args[1])
        if not all((measure := measure_between_rows(q)) and measure.op in _ADAPTIVE for q in found):
            return False
        parts += (quantity.args[-1] for quantity in found)
    others = (step for step in steps if step.lemma not in ("products", "slopes"))
    return len(set(parts)) == len(parts) and not any(map(_looks_inside, others))


def _looks_inside(step: "Step") -> bool:
    """A statement with a certificate is about any mechanism, unless it names a release itself."""
    formulas = step.evidence.statement.formulas if step.evidence else step.conclusions
    return any("joint(" in formula.text for formula in formulas)
