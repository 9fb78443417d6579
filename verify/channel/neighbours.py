"""Which inputs a mechanism must keep indistinguishable."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from verify.channel.grid import is_sequence
from verify.channel.labels import Positions, require_in_order
from verify.errors import InputError
from verify.model.known_inputs import edges
from verify.model.matrices.entries import Indices

MAX_PAIRS = 1 << 24
_FORMS = "'all', 'adjacent', 'hamming', a list of pairs of inputs, or a function of two inputs"


def neighbour_pairs(relation: Any, inputs: Sequence[Hashable]) -> Indices | None:
    """The positions of neighbouring inputs, one row for each order. None stands for all pairs."""
    if relation is None or (isinstance(relation, str) and relation == "all"):
        return None
    pairs = np.array(list(_edges(relation, inputs)), dtype=np.intp).reshape(-1, 2)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    if not len(pairs):
        raise InputError(
            f"With neighbours = {relation!r:.60} no two inputs are neighbours, so there is nothing "
            f"to keep private. Give {_FORMS}."
        )
    keys = np.unique(np.concatenate([pairs, pairs[:, ::-1]]) @ (len(inputs), 1))
    return np.column_stack(np.divmod(keys, len(inputs)))


def _edges(relation: Any, inputs: Sequence[Hashable]) -> Iterable[tuple[int, int]]:
    if isinstance(relation, str) and relation == "adjacent":
        require_in_order(inputs, "'adjacent'")
        return edges(len(inputs))
    if isinstance(relation, str) and relation == "hamming":
        return _one_place_apart(inputs)
    if callable(relation):
        _check_count(len(inputs) ** 2)
        pairs = combinations(enumerate(inputs), 2)
        return ((i, j) for (i, x), (j, z) in pairs if relation(x, z) or relation(z, x))
    if not is_sequence(relation) and not isinstance(relation, set):
        raise InputError(f"neighbours = {relation!r:.60} must be {_FORMS}. Change its value.")
    positions = Positions(inputs)
    return (_listed_pair(pair, positions) for pair in relation)


def _check_count(pairs: int) -> None:
    if pairs > MAX_PAIRS:
        raise InputError(f"A relation may range over {MAX_PAIRS} pairs, not {pairs}. List fewer.")


def _listed_pair(pair: Any, positions: Positions) -> tuple[int, int]:
    ends = list(pair) if is_sequence(pair) else []
    if len(ends) != 2:
        raise InputError(f"The neighbours {pair!r:.60} must be two inputs, as in (0, 1).")
    return positions.of_input(ends[0]), positions.of_input(ends[1])


def _one_place_apart(inputs: Sequence[Any]) -> Iterable[tuple[int, int]]:
    if not all(isinstance(x, tuple | str) for x in inputs):
        raise InputError(
            "neighbours = 'hamming' needs inputs labelled by tuples or strings such as '0110'. "
            "Label them, or use 'adjacent'."
        )
    groups = defaultdict(list)
    for i, x in enumerate(inputs):
        for place in range(len(x)):
            groups[x[:place], x[place + 1 :]].append(i)
    _check_count(sum(len(group) ** 2 for group in groups.values()))
    return (pair for group in groups.values() for pair in combinations(group, 2))
