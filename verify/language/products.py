"""Evaluate a quantity of a product or of a joint release from its factors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations_with_replacement, groupby, islice, permutations, product
from typing import TYPE_CHECKING, Any

from flint import fmpq

from verify.arithmetic import Number, Real, maximum, total
from verify.errors import TooLarge
from verify.language.syntax import ONE, ROWS, Node, apply
from verify.language.vocabulary import QUANTITIES
from verify.model import large_pairs
from verify.model.channels import columns, push
from verify.model.factors import Factors, count_letters, merged, separated
from verify.model.known_inputs import edges
from verify.model.operations import copies

if TYPE_CHECKING:
    from verify.language.evaluate import Scope

_FEW_LETTERS = 64  # up to which a divergence is taken from its definition
_MAX_PAIRS = 1_000  # of rows
_ADDITIVE = ("KL", "Renyi", "Dmax")
_JOINS = {"+": total, "max": lambda values: maximum(*values)}
# These do not change when proportional columns are merged.
_OF_COLUMNS = (
    "MI", "leakage", "doeblin", "PML", "prior_PML", "against_prior", "F",
    "eta_KL", "eta_chi2", "eta_H2", "eta_f",
)  # fmt: skip


def pair_of(divergence: Node) -> tuple[Node, ...]:
    """Its two distributions, if no post-processing raises it, and otherwise nothing."""
    word = QUANTITIES.get(divergence.op)
    is_summed = word and word.term and "function" not in word.kinds
    is_monotone = is_summed or divergence.op in ("Renyi", "Dmax", "zCDP", "GDP")
    return tuple(arg for arg in divergence.args if arg.kind) if is_monotone else ()


def measure_between_rows(quantity: Node) -> Node | None:
    """What it compares of two rows, if that is a divergence, or a sum or a maximum of such."""

    def is_monotone(measure: Node) -> bool:
        is_joined = measure.op in _JOINS and all(map(is_monotone, measure.args))
        return is_joined or set(pair_of(measure)) == set(ROWS)

    if quantity.op in ("eta", "eta_TV"):
        return apply("E", *(quantity.args[:-1] or [ONE]), *ROWS)
    is_such = quantity.op == "between_rows" and is_monotone(quantity.args[0])
    return quantity.args[0] if is_such else None


def joined(measure: Node, of_divergence: Callable[[Node], Number]) -> Number:
    if measure.op in _JOINS:
        return _JOINS[measure.op]([joined(arg, of_divergence) for arg in measure.args])
    return of_divergence(measure)


def of_pair(divergence: Node, factors: Factors, value: Callable[[Node], Number]) -> Number:
    """Between the two rows of a product, which stand for its two distributions in their order."""
    word, pair = QUANTITIES[divergence.op], separated(factors)
    first = next(i for i, arg in enumerate(divergence.args) if arg.kind)
    numbers = [value(arg) for arg in divergence.args if not arg.kind]
    if count_letters(pair.shared) > _FEW_LETTERS:
        if divergence.op in _ADDITIVE and not numbers[first:]:
            return total(n * word.define(*numbers, *rows) for rows, n in factors)
        given = [*numbers, *(mass for rows, _ in factors for row in rows for mass in row)]
        if all(type(x) in (fmpq, Real) for x in given):
            if divergence.op in ("E", "TV"):
                return large_pairs.hockey_stick((*numbers, fmpq(1))[0], pair)
            if divergence.op == "Dmax":
                return large_pairs.max_divergence(pair, *numbers)
    return word.define(*numbers[:first], *merged(pair), *numbers[first:])


def from_factors(quantity: Node, scope: "Scope") -> Number | None:
    """Its value, or None where its objects have to be written out."""
    if pair := pair_of(quantity):
        factors = _of_distributions(pair[0], pair[1], scope)
        is_aligned = all(len(first) == len(second) for (first, second), _ in factors)
        return of_pair(quantity, factors, scope) if is_aligned else None
    if (measure := measure_between_rows(quantity)) and _is_combined(quantity.args[-1]):
        pairs = list(islice(_pairs_of_rows(quantity.args[-1], scope), _MAX_PAIRS + 1))
        if len(pairs) <= _MAX_PAIRS:
            return maximum(*(_measured(measure, pair, scope) for pair in _distinct(pairs)))
    if quantity.op == "eta_neighbours" and quantity.args[1].op.startswith("joint"):
        gamma, mechanism, *graph = quantity.args
        factors, measure = _of_joint(mechanism, scope), apply("E", gamma, *ROWS)
        linked = edges(len(factors[0][0]), *map(scope.array, graph))
        pairs = [_of_rows(factors, *ends) for edge in linked for ends in (edge, edge[::-1])]
        return maximum(0, *(_measured(measure, pair, scope) for pair in _distinct(pairs)))
    if quantity.op in _OF_COLUMNS:
        joints = (arg for arg in quantity.args if arg.op.startswith("joint"))
        known: dict[str, Any] = {
            arg.text: merged(separated(_of_joint(arg, scope))) for arg in joints
        }
        word = QUANTITIES[quantity.op]
        own = type(scope)({**scope.values, **known}, scope.instance, scope.lift)
        args = zip(word.kinds, quantity.args, strict=False)
        return word.define(*((own if x.text in known else scope).argument(k, x) for k, x in args))
    return None


def _is_combined(mechanism: Node) -> bool:
    return mechanism.op.startswith(("joint", "product"))


def _measured(measure: Node, factors: Factors, scope: "Scope") -> Number:
    swapped = [(rows[::-1], n) for rows, n in factors]
    return joined(measure, lambda d: of_pair(d, factors if pair_of(d) == ROWS else swapped, scope))


def _of_rows(factors: Factors, x: int, y: int) -> Factors:
    return [((rows[x], rows[y]), n) for rows, n in factors]


def _times(factors: Factors, n: int) -> Factors:
    return [(rows, n * count) for rows, count in factors]


def _of_joint(mechanism: Node, scope: "Scope") -> Factors:
    op, args = mechanism.op, mechanism.args
    if op == "joint":
        return [factor for part in args for factor in _of_joint(part, scope)]
    if op == "joint of copies":
        return _times(_of_joint(args[0], scope), copies(scope(args[1])))
    return [(scope.array(mechanism), 1)]


def _of_distributions(first: Node, second: Node, scope: "Scope") -> Factors:
    """If each factor has two rows of one length, then their letters are the two's, in order."""
    op = first.op if first.op == second.op else None
    if op == "product":
        parts = zip(first.args, second.args, strict=True)
        return [factor for x, y in parts for factor in _of_distributions(x, y, scope)]
    if op in ("product of copies", "@") and (shared := first.args[1]) == second.args[1]:
        x, y = first.args[0], second.args[0]
        if op != "@":
            return _times(_of_distributions(x, y, scope), copies(scope(shared)))
        if shared.op.startswith("joint"):
            rows = merged(separated(_of_joint(shared, scope)))
            return [((push(scope.array(x), rows), push(scope.array(y), rows)), 1)]
    return [((scope.array(first), scope.array(second)), 1)]


def _pairs_of_rows(mechanism: Node, scope: "Scope") -> Iterator[Factors]:
    """Two inputs of a product are taken to differ everywhere, as any more data can only help."""
    if not mechanism.op.startswith("product"):
        factors = _of_joint(mechanism, scope)
        yield from (_of_rows(factors, *ends) for ends in permutations(range(len(factors[0][0])), 2))
        return
    parts = [_distinct(_pairs_of_rows(part, scope)) for part in mechanism.args if part.kind]
    if mechanism.op == "product":
        yield from ([*first, *second] for first, second in product(*parts))
        return
    n = copies(scope(mechanism.args[1]))
    if len(parts[0]) == 1:
        yield _times(parts[0][0], n)
        return
    if n > _MAX_PAIRS:
        raise TooLarge(f"a product may have {_MAX_PAIRS:,} unlike pairs of rows")
    for chosen in combinations_with_replacement(range(len(parts[0])), n):
        runs = ((parts[0][k], len(list(run))) for k, run in groupby(chosen))
        yield [factor for pair, count in runs for factor in _times(pair, count)]


def _distinct(pairs: Iterable[Factors]) -> Sequence[Factors]:
    """Without those that plainly differ from another only in the order of their letters."""

    def key(mass: Number) -> tuple[bool, Number]:
        return (True, mass) if type(mass) in (fmpq, float) else (False, id(mass))

    found = {}
    for pair in pairs:
        letters = ((sorted(tuple(map(key, x)) for x in columns(rows)), n) for rows, n in pair)
        found[tuple((*sorted_letters, n) for sorted_letters, n in letters)] = pair
        if len(found) > _MAX_PAIRS:
            raise TooLarge(f"a factor of a product may have {_MAX_PAIRS:,} pairs of rows")
    return list(found.values())
