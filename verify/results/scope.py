"""Say in words what a verdict covers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from verify.checker.continuity import covers_continuous_distributions
from verify.checker.evidence import Evidence
from verify.language.partial import doubtful_operations
from verify.language.ranges import Ranges
from verify.language.statement import Statement
from verify.language.syntax import ONE, SIZES, ZERO, Node, apply, in_order, name
from verify.language.vocabulary import quantities
from verify.lazy import late

is_total = late("verify.checker.totality", "is_total")
_covers_adaptive_choices = late("verify.results.composition_text", "covers_adaptive_choices")
_LONGEST, _MOST = 40, 6  # characters in a condition that is spelled out, and conditions


def objects_covered(statement: Statement) -> str:
    free, axes = statement.mentions - statement.objects.keys(), statement.alphabets.axes
    mechanisms = [name for name in axes if axes[name][1:] and name in statement.mentions]
    distributions = [name for name in axes if name in free and name not in mechanisms]
    parts = [_mechanisms(statement)] if free.intersection(mechanisms) else []
    parts += ["the given mechanism"] * any(name in statement.objects for name in mechanisms)
    if not statement.alphabets.is_standard and free:
        parts = [f"every {', '.join(name for name in axes if name in free)}"]
    elif distributions:
        parts.append("every input pair" if distributions[1:] else "every input distribution")
    if not free:
        return ", ".join(parts) or "the formula itself"
    return ", ".join([*parts, _alphabets(statement)])


def _mechanisms(statement: Statement) -> str:
    steps = statement.steps
    return f"every cascade of {steps[0]} mechanisms" if steps else "every mechanism"


def _alphabets(statement: Statement) -> str:
    limits = [h for h in _on_parameters(statement) if _limits_a_size(h, statement)]
    limited = [size for size in SIZES if any(size in h.names for h in limits)]
    known = {size: f"every allowed number of {size}" for size in limited}
    known |= {s: f"{statement.definitions[s]} {s}" for s in SIZES if s in statement.definitions}
    if not known:
        return "every alphabet size"
    sizes = SIZES if any(axes[1:] for axes in statement.alphabets.axes.values()) else known
    return " and ".join(known.get(size, f"any number of {size}") for size in sizes)


def _limits_a_size(relation: Node, statement: Statement) -> bool:
    is_natural = relation in statement.domains
    return not is_natural or (set(relation.names) <= set(SIZES) and relation.args[0].text != "2")


def _on_parameters(statement: Statement) -> list[Node]:
    return [h for h in statement.hypotheses if not h.objects and not quantities(h)]


def conditions_covered(statement: Statement) -> list[str]:
    """The parameters with the conditions on them, and whether there are hypotheses beyond those."""
    names = [n for n in statement.parameters if n not in SIZES]
    relations = [_plainly(h) for h in _on_parameters(statement)]
    bounds = [relation for relation in relations if _bounded_name(relation)]
    ranges = Ranges(bounds)
    implied = [_plainly(d) for d in statement.domains if ranges.show(d)]
    others = [r for r in relations if r not in (*bounds, *implied) and not _is_identity(r)]
    shown = [relation.text for relation in others if len(relation.text) <= _LONGEST][:_MOST]
    is_all = len(shown) == len(others) and len(relations) == len(statement.hypotheses)
    shown = [text for n in statement.parameters for text in _range(n, bounds)] + shown
    text = f"all allowed {', '.join(names)}" if names else ""
    if shown:
        text = f"{text} ({', '.join(shown)})" if names else ", ".join(shown)
    return [*filter(None, [text]), *["under the hypotheses"] * (not is_all)]


def _is_identity(relation: Node) -> bool:
    """Such as p + (1 - p) == 1, which a row's sum gives. Only sums are looked into."""

    def terms(node: Node, sign: int) -> Iterator[tuple[str, Any]]:
        if node.op in ("+", "-", "=="):
            yield from terms(node.args[0], sign)
            yield from terms(node.args[1], sign if node.op == "+" else -sign)
        else:
            yield ("1", sign * node.value) if node.op == "number" else (node.text, sign)

    totals: dict[str, Any] = defaultdict(int)
    for text, coefficient in terms(relation, 1):
        totals[text] += coefficient
    return relation.op == "==" and not any(totals.values())


def _plainly(relation: Node) -> Node:
    """With the smaller side first, and with 0 <= 1 - p as p <= 1."""
    if relation.op == "==":
        return relation
    ((smaller, larger),) = in_order(relation)
    if smaller == ZERO and larger.op == "-" and larger.args[0] == ONE:
        smaller, larger = larger.args[1], ONE
    return apply(relation.op.replace(">", "<"), smaller, larger)


def _bounded_name(relation: Node) -> bool:
    left, right = relation.args
    pairs = ((left, right), (right, left))
    return relation.op != "==" and any(x.op == "name" and not y.names for x, y in pairs)


def _range(parameter: str, bounds: list[Node]) -> Iterator[str]:
    """A parameter between its tightest constant bounds, as in 0 <= delta <= 1."""
    low, high = (_tightest([b for b in bounds if b.args[i] == name(parameter)]) for i in (1, 0))
    if low and parameter in SIZES and low.text == f"2 <= {parameter}":
        low = None
    if low and high:
        yield f"{low} {high.op} {high.args[1]}"
    elif low:
        yield f"{parameter} {low.op.replace('<', '>')} {low.args[0]}"
    elif high:
        yield high.text


def _tightest(bounds: list[Node]) -> Node | None:
    """Of bounds on one side of one name, one that implies the others. A strict one wins a tie."""

    def implies_all(bound: Node) -> bool:
        return all(Ranges([bound]).show(apply("<=", *other.args)) for other in bounds)

    ordered = sorted(bounds, key=lambda bound: bound.op)
    return next(filter(implies_all, ordered), ordered[0] if ordered else None)


def all_covered(statement: Statement) -> str:
    return "; ".join([objects_covered(statement), *conditions_covered(statement)])


def continuity(evidence: Evidence) -> list[str]:
    has_mechanism = any(axes[1:] for axes in evidence.statement.alphabets.axes.values())
    which = "outputs" if has_mechanism else "distributions"
    return [f"continuous {which} too"] * covers_continuous_distributions(evidence)


def adaptivity(evidence: Evidence) -> list[str]:
    is_covered = "joint(" in evidence.statement.text and _covers_adaptive_choices(evidence)
    return ["also if each mechanism is chosen after the outputs of the earlier ones"] * is_covered


def worst_case_scope(evidence: Evidence) -> str:
    statement = evidence.statement
    has_gaps = any(
        set(n.names) <= set(statement.parameters) for n in doubtful_operations(statement)
    )
    gaps = ["wherever the objective is defined"] * has_gaps
    return "; ".join([all_covered(statement), *gaps, *continuity(evidence), *adaptivity(evidence)])


def claim_scope(evidence: Evidence) -> str:
    statement, tried = evidence.statement, len(evidence.findings)
    if evidence.verdict == "refuted":
        return "the witness meets every hypothesis and breaks the claim, by the definitions"
    if evidence.verdict == "undecided":
        agreeing = sum(finding.agrees for finding in evidence.findings)
        return f"a bound over all mechanisms agrees at {agreeing} of {tried} points tried"
    if evidence.verdict == "proved":
        gaps = [] if is_total(evidence.questions[0]) else ["wherever the claim is defined"]
        return "; ".join(
            [all_covered(statement), *gaps, *continuity(evidence), *adaptivity(evidence)]
        )
    covered = objects_covered(statement) + " under the hypotheses" * bool(statement.given)
    if not any(question.coordinates for question in evidence.questions):
        return f"{covered}; the two sides agree to 40 digits, which is not a proof"
    return f"{covered}, at each of {tried} points; no proof between the points"
