"""The multipliers of the pair problem as an argument: one inequality on letters, and its sum."""

from collections.abc import Iterator

from verify.arithmetic import Number, exp, is_infinite
from verify.checker.points import Dual
from verify.language.syntax import ONE, Node, apply, name
from verify.reductions.pair_problem.program import (
    FIRST,
    LETTER,
    RATIO,
    SECOND,
    Limit,
    Problem,
    Ratio,
)
from verify.reductions.pair_problem.terms import Hinge, Power, Term, Weighted, hockey_stick
from verify.results.document import TIMES, Block, Line, joined, listed, paragraph
from verify.results.dual_text import short, signed_sum

_P, _Q = name("p"), name("q")
_CHECKED = (
    " Ball arithmetic shows it on finitely many ranges of p/q: by a tangent where the second "
    "derivative is negative, and by a chord where it is positive."
)


def _sum(terms: list[tuple[Number, Node]]) -> Node:
    sizes = ((bool(w < 0), short(-w if w < 0 else w), x) for w, x in terms if w != 0)
    return signed_sum([(minus, x if w == ONE else apply("*", w, x)) for minus, w, x in sizes])


def _written(weight: Number, term: Term) -> tuple[Number, Node]:
    if isinstance(term, Hinge):
        return weight, apply("max", _sum([(term.a, _P), (term.b, _Q)]), short(0))
    x, y = (_sum([(w, _P), (1 - w, _Q)]) for w in (term.first, term.second))
    if not isinstance(term, Power):
        return weight, apply("*", y, Node("decimal", (), f"f(({x})/({y}))"))
    if term.order == 1:
        return weight, apply("*", x, apply("log", apply("/", x, y)))
    power = apply("*", y, apply("^", apply("/", x, y), short(term.order)))
    return weight if term.order > 1 else -weight, power


def written_terms(terms: Weighted) -> Node:
    return _sum([_written(*both) for both in terms])


def pair_blocks(problem: Problem, dual: Dual) -> Iterator[Block]:
    found, objective, (first, second) = dual.multipliers, problem.objective, problem.pair
    if is_infinite(dual.bound):
        return
    if isinstance(objective, Ratio):
        objective = [(1, hockey_stick(found.get(RATIO, 0), *objective[:2]))]
    limits, term = problem.weighted_limits(found), written_terms(objective)
    masses = [(found.get(FIRST, 0), _P), (found.get(SECOND, 0), _Q)]
    opening: Line = ["Let p and q be a letter's masses under ", first, " and ", second, "."]
    rows = [limit_line(*limit) for limit in limits]
    rows += (["the sum of ", x, " is 1", TIMES, short(y)] for y, x in masses)
    yield from (paragraph(*opening, *_support(problem), " Over the letters,"), listed(rows))
    above = _sum([*(_written(y * w, t) for y, (terms, _) in limits for w, t in terms), *masses])
    letters = [[short(exp(t))] for k, t in found.items() if k.startswith(LETTER) and abs(t) < 700]
    where = [" The two sides touch where p/q is ", *joined(letters, " or "), "."] if letters else []
    yield paragraph("Every letter has ", apply("<=", term, above), ".", *where, _CHECKED)
    bound = short(problem.sum_of_bounds(found))
    yield paragraph("So the sum of ", term, " is at most ", bound, ".")


def limit_line(multiplier: Number, limit: Limit) -> Line:
    term, bound = written_terms(limit.terms), short(limit.bound)
    return ["the sum of ", term, " is at most ", bound, TIMES, short(multiplier)]


def _support(problem: Problem) -> Line:
    sides = zip(problem.support, ((_P, _Q), (_Q, _P)), strict=True)
    bounds = [[apply(">=", x, _sum([(least, y)]))] for least, (x, y) in sides if least > 0]
    return [" The hypotheses give ", *joined(bounds, " and "), "."] if bounds else []
