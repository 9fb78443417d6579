"""Round the letters of a solution to two distributions with rational masses."""

from collections.abc import Iterator, Mapping, Sequence

from flint import arb, fmpq, fmpq_mat

from verify.arithmetic import above
from verify.reductions.pair_problem.program import Limit, Problem
from verify.reductions.pair_problem.terms import Hinge
from verify.solvers.pair_problem.exchange import LetterBasis
from verify.solvers.pair_problem.letters import Letter

_NEGLIGIBLE = arb(2) ** -170  # the weight of a letter, against the largest
_LEAST = arb(2) ** -20_000  # mass that is written as a fraction
_CLOSE = fmpq(1, 2**150)


def exact_pair(
    problem: Problem, limits: Mapping[str, Limit], vertex: LetterBasis
) -> list[tuple[fmpq, fmpq]]:
    """The linear conditions that it nearly meets with equality, it meets exactly."""
    pairs = zip(vertex.columns, vertex.weights, strict=True)
    used = [(x, w) for x, w in pairs if isinstance(x, Letter) and w > 0]
    used.sort(key=lambda both: -both[0].t)
    size = sum(w * x.p for x, w in used)
    if not size > 0:
        return []
    is_kept = [w > _NEGLIGIBLE * size or abs(x.t) > 100 for x, w in used]
    letters = [
        (_rounded(w * x.p / size), _rounded(w * x.q / size))
        for (x, w), keep in zip(used, is_kept, strict=True)
        if keep
    ]
    letters = [letter for letter in letters if any(letter)]
    masses = _solved(
        [m for letter in letters for m in letter], list(_equations(problem, limits, letters))
    )
    found = list(zip(masses[::2], masses[1::2], strict=True))
    return found if found[1:] else [(fmpq(1, 2), fmpq(1, 2))] * 2


def _rounded(mass: arb) -> fmpq:
    exact = mass.mid().fmpq() if mass > _LEAST else fmpq(0)
    scale = fmpq(2) ** (216 + exact.q.bit_length() - exact.p.bit_length())
    return (exact * scale).round() / scale


def _equations(
    problem: Problem, limits: Mapping[str, Limit], letters: Sequence[tuple[fmpq, fmpq]]
) -> Iterator[list[fmpq]]:
    """The coefficients of p0, q0, p1, ..., and then the right side."""
    zero, one, count = fmpq(0), fmpq(1), len(letters)
    yield [*[one, zero] * count, one]
    yield [*[zero, one] * count, one]
    low, high = map(above, problem.support)
    for i, (p, q) in enumerate(letters):
        for a, b in ((one, -low), (-high, one)):
            if a * p + b * q <= _CLOSE * (abs(a * p) + abs(b * q)):
                yield [*[zero] * 2 * i, a, b, *[zero] * (2 * (count - i) - 1)]
    for terms, bound in limits.values():
        hinges = [(w, t) for w, t in terms if isinstance(t, Hinge)]
        numbers = [bound, *(x for w, t in hinges for x in (w, t.a, t.b))]
        if len(hinges) == len(terms) and all(isinstance(x, fmpq | int) for x in numbers):
            row = [x for p, q in letters for x in _slopes(hinges, p, q)]
            reached = sum(c * m for c, m in zip(row, (m for x in letters for m in x), strict=True))
            if abs(reached - bound) <= _CLOSE * abs(bound):
                yield [*row, fmpq(bound)]
                yield from _on_kinks(hinges, letters)


def _slopes(hinges: Sequence[tuple[fmpq, Hinge]], p: fmpq, q: fmpq) -> tuple[fmpq, fmpq]:
    active = [(w, hinge) for w, hinge in hinges if hinge(p, q) > 0]
    return fmpq(sum(w * h.a for w, h in active)), fmpq(sum(w * h.b for w, h in active))


def _on_kinks(
    hinges: Sequence[tuple[fmpq, Hinge]], letters: Sequence[tuple[fmpq, fmpq]]
) -> Iterator[list[fmpq]]:
    for i, (p, q) in enumerate(letters):
        for _, hinge in hinges:
            if abs(hinge.a * p + hinge.b * q) <= _CLOSE * abs(hinge.a * p):
                yield [
                    *[fmpq(0)] * 2 * i,
                    hinge.a,
                    hinge.b,
                    *[fmpq(0)] * (2 * (len(letters) - i) - 1),
                ]


def _solved(masses: list[fmpq], equations: Sequence[list[fmpq]]) -> list[fmpq]:
    """The largest masses are changed, so that the equations hold."""
    order = sorted(range(len(masses)), key=lambda j: -masses[j])
    reduced, rank = fmpq_mat([[*(row[j] for j in order), row[-1]] for row in equations]).rref()
    for *row, end in reduced.tolist()[:rank]:
        if any(row):
            pivot, *others = ((j, c) for j, c in zip(order, row, strict=True) if c)
            masses[pivot[0]] = end - sum(c * masses[j] for j, c in others)
    return masses
