"""Newton's method on the conditions for an optimum, with the inner letters free to move.

The columns meet every row, each gains 0, and the gain of a free letter has the slope 0 as well.
"""

from flint import arb, arb_mat

from verify.solvers.pair_problem.exchange import LetterBasis
from verify.solvers.pair_problem.letters import Letter, LetterColumn

_STEP = arb(2) ** -90  # in log(p/q), for the derivatives of the slopes
_CONVERGED = arb(2) ** -160  # the error after such a step is about 2^-250
_MAX_STEPS = 14
_LONGEST = arb(0.5)


def polished(vertex: LetterBasis, ends: arb_mat) -> LetterBasis | None:
    """None if it does not converge, or leaves an arc or the positive weights."""
    pairs = list(zip(vertex.columns, vertex.weights, strict=True))
    free = [(x, w) for x, w in pairs if isinstance(x, Letter) and _can_move(x, w)]
    fixed = [(x, w) for x, w in pairs if all(x is not other for other, _ in free)]
    letters, prices = [x for x, _ in free], vertex.prices
    masses = [((w * x.p).mid(), (w * x.q).mid()) for x, w in free]
    columns, last = [x for x, _ in fixed], arb.pos_inf()
    for count in range(_MAX_STEPS if free else 0):
        try:
            moves, weights, prices = _step(letters, masses, columns, prices, ends)
        except ZeroDivisionError:
            return None
        size = max(abs(move) for both in moves for move in both)
        if not size.is_finite() or (count > 2 and size > last):
            return None
        scale, last = (_LONGEST / size).min(arb(1)) if size > 0 else 1, size
        masses = [
            ((p * (1 + scale * a)).mid(), (q * (1 + scale * b)).mid())
            for (p, q), (a, b) in zip(masses, moves, strict=True)
        ]
        if size < _CONVERGED:
            return _vertex(letters, masses, LetterBasis(columns, weights, prices))
    return None


def _can_move(letter: Letter, weight: arb) -> bool:
    return bool(letter.arc.smooth) and not letter.is_end and weight > 0


def _step(
    letters: list[Letter],
    masses: list[tuple[arb, arb]],
    columns: list[LetterColumn],
    prices: arb_mat,
    ends: arb_mat,
) -> tuple[list[tuple[arb, arb]], list[arb], arb_mat]:
    """The relative moves of the masses, and the new weights and prices."""
    size, unknowns = ends.nrows(), 2 * len(letters) + len(columns)
    primal, dual, gains, left = [], [], [], ends.entries()
    for i, (letter, (p, q)) in enumerate(zip(letters, masses, strict=True)):
        slopes = letter.arc.slopes(p, q)
        bends = prices * (letter.arc.slopes((p + p * _STEP).mid(), q) - slopes) / _STEP
        for mass, bend, (gain, *entries) in zip(
            (p, q), bends.entries(), slopes.transpose().tolist(), strict=True
        ):
            primal.append([mass * entry for entry in entries])
            left = [end - entry for end, entry in zip(left, primal[-1], strict=True)]
            dual.append([*[0] * 2 * i, -bend, bend, *[0] * (unknowns - 2 * i - 2), *entries])
            gains.append(gain)
    for gain, *entries in (column.entries.entries() for column in columns):
        primal.append(entries)
        dual.append([*[0] * unknowns, *entries])
        gains.append(gain)
    system = arb_mat([*([*row, *[0] * size] for row in zip(*primal, strict=True)), *dual]).mid()
    found = system.solve(
        arb_mat([[x] for x in (*left, *gains)]).mid(), algorithm="approx"
    ).entries()
    moves = [(found[2 * i], found[2 * i + 1]) for i in range(len(letters))]
    return (
        moves,
        found[2 * len(letters) : unknowns],
        arb_mat([[1, *(-y for y in found[unknowns:])]]),
    )


def _vertex(
    letters: list[Letter], masses: list[tuple[arb, arb]], rest: LetterBasis
) -> LetterBasis | None:
    columns, weights = list(rest.columns), list(rest.weights)
    for old, (p, q) in zip(letters, masses, strict=True):
        if not old.arc.letters[0].t < (t := (p / q).log().mid()) < old.arc.letters[-1].t:
            return None
        columns.append(letter := old.arc.letter(t))
        weights.append((p / letter.p).mid())
    return LetterBasis(columns, weights, rest.prices) if min(weights) > -_CONVERGED else None
