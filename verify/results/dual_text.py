"""The multipliers at one point, as a proof from named constraints."""

from verify.checker.points import Dual, Finding
from verify.reductions.program import Linear
from verify.results.numbers import brief, with_decimal
from verify.results.witness import assignments

_MOST_TERMS = 8


def linear_text(form: Linear) -> str:
    terms = [(c, variable) for variable, c in form.coefficients.items() if c != 0]
    words = []
    for coefficient, variable in terms[:_MOST_TERMS]:
        size = -coefficient if coefficient < 0 else coefficient
        words += [
            "-" if coefficient < 0 else "+",
            variable if size == 1 else f"{brief(size)} {variable}",
        ]
    text = " ".join(words).removeprefix("+ ") or "0"
    return text + " + ..." * (len(terms) > _MOST_TERMS)


def dual_text(finding: Finding) -> str:
    point = finding.evidence.point
    lines = [f"At {assignments(point)}:"] if point else []
    lines += [f"Lemma ({name}). {text}" for name, text in finding.question.lemmas.items()]
    for dual in finding.duals:
        lines += ["", *_sum_of_constraints(dual)]
    return "\n".join(
        [*lines, "", f"So {finding.question.smaller} <= {with_decimal(finding.upper)}."]
    )


def _sum_of_constraints(dual: Dual) -> list[str]:
    used = [c for c in dual.program.constraints if c.name in dual.multipliers]
    weights = [brief(dual.multipliers[c.name]) for c in used]
    relations = [
        f"{linear_text(excess)} {'==' if equality else '<='} {brief(-excess.constant)}"
        for _, excess, equality in used
    ]
    left, middle = (max(map(len, column), default=0) for column in (weights, relations))
    rows = [
        f"  {weight:>{left}} x  {relation:<{middle}}   [{constraint.name}]"
        for weight, relation, constraint in zip(weights, relations, used, strict=True)
    ]
    objective = dual.program.objective
    limit = brief(dual.bound - objective.constant)
    return [
        "Add up",
        *rows,
        f"and, as every variable is at least 0, {linear_text(objective)} <= {limit}.",
    ]
