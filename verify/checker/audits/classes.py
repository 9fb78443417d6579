"""Sort the pairs of inputs of a factored law into classes that have the same divergences.

A coordinate on which two inputs use the same row multiplies p and q alike, so it cancels. The
order of the other coordinates only renames outputs, and so does that of equally likely branches.
A pair's class is therefore a multiset of branches, each a multiset of pairs of unequal rows.
"""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from flint import fmpq

from verify.checker.audits.coordinates import MAX_ENTRIES, Coordinates, distinct_rows, require
from verify.checker.audits.factored import Factored
from verify.checker.audits.letters import ALIKE, Letters, letters_of
from verify.model.matrices.entries import Indices

MAX_CLASSES = 1 << 25  # numbers in their description


@dataclass(frozen=True, eq=False)
class PairClasses:
    """Class k holds the pair inputs[k]. With probability weights[b] it is product mixtures[k, b].

    A row of `products` lists positions in `factors`, where 0 is for two equal rows.
    """

    products: Indices
    mixtures: Indices
    inputs: Indices
    weights: tuple[fmpq, ...]
    factors: tuple[Letters, ...] = ()


def classify(law: Factored, pairs: Indices | None) -> PairClasses:
    """Of the given ordered pairs, or of all."""
    rows, found, size = Coordinates(law), [], 0
    for chunk in rows.to_compare(_representatives(law) if pairs is None else pairs):
        products = rows.differing(chunk).reshape(-1, rows.width)
        mixtures = np.arange(len(products)).reshape(len(chunk), -1)
        found.append(part := _merged(PairClasses(products, mixtures, chunk, rows.weights)))
        size += part.products.size + part.mixtures.size
        require(size, MAX_CLASSES, "numbers to describe the unlike pairs of inputs")
    return _by_letters(_merged(_joined(found)), list(rows.known))


def _representatives(law: Factored) -> Indices | None:
    """If every factor is circulant and gets the input itself, the law is circulant too."""
    if any(t.shape[0] != law.inputs or t.representatives is None for t in law.tables):
        return None
    is_direct = all((branch.codes == np.arange(law.inputs)).all() for branch in law.branches)
    return law.tables[0].representatives if is_direct else None


def _merged(classes: PairClasses) -> PairClasses:
    few, repeats = distinct_rows(classes.products)  # sorting every short row is slow
    products = np.sort(classes.products[few], kind="stable")
    kept, numbers = distinct_rows(products)
    mixtures, start = numbers[repeats][classes.mixtures], 0
    for count in (len(list(run)) for _, run in groupby(classes.weights)):
        mixtures[:, start : (start := start + count)].sort()
    first = np.sort(distinct_rows(mixtures)[0])
    width = max(int(np.count_nonzero(products[kept], axis=1).max()), 1)
    unpadded = products[kept, -width:] if classes.factors else products[kept]
    return replace(
        classes, products=unpadded, mixtures=mixtures[first], inputs=classes.inputs[first]
    )


def _joined(parts: list[PairClasses]) -> PairClasses:
    offsets = np.cumsum([0, *(len(part.products) for part in parts[:-1])])
    return PairClasses(
        np.concatenate([part.products for part in parts]),
        np.concatenate([part.mixtures + at for part, at in zip(parts, offsets, strict=True)]),
        np.concatenate([part.inputs for part in parts]),
        parts[0].weights,
    )


def _by_letters(classes: PairClasses, rows: list[tuple[int, ...]]) -> PairClasses:
    """Pairs of rows with the same letters, in any order, are one factor."""
    numbers, inverse = np.unique(classes.products, return_inverse=True)
    pairs = [divmod(number, len(rows)) for number in numbers.tolist()]
    require(sum(len(rows[i]) for i, _ in pairs), MAX_ENTRIES, "entries in unlike pairs of rows")
    factors = {ALIKE: 0}
    names = [factors.setdefault(letters_of(rows[i], rows[j]), len(factors)) for i, j in pairs]
    products = np.array(names)[inverse].reshape(classes.products.shape)
    return _merged(replace(classes, products=products, factors=tuple(factors)))
