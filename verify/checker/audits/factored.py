"""A law that is never written out: a public draw of a branch, and then independent coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from math import prod

import numpy as np
from flint import fmpq

from verify.errors import InputError
from verify.model.matrices.entries import Entries, Indices

MAX_CODES = 1 << 27  # inputs times coordinates, over all branches
MAX_BRANCHES = 1 << 16


@dataclass(frozen=True, eq=False)
class ProductLaw:
    """On input x, coordinate j is drawn from row codes[j, x] of tables[j]."""

    weight: fmpq
    tables: tuple[Entries, ...]
    codes: Indices
    rounding: float = 0.0  # of the weight


@dataclass(frozen=True, eq=False)
class Factored:
    """The weights do not depend on the input, and the output says which branch was drawn."""

    branches: tuple[ProductLaw, ...]

    @property
    def inputs(self) -> int:
        return self.branches[0].codes.shape[1]

    @cached_property
    def tables(self) -> list[Entries]:
        return list({id(t): t for branch in self.branches for t in branch.tables}.values())

    @cached_property
    def coordinates(self) -> int:
        return max(len(branch.tables) for branch in self.branches)


def single(table: Entries) -> Factored:
    codes = np.arange(table.shape[0], dtype=np.min_scalar_type(table.shape[0]))
    return Factored((ProductLaw(fmpq(1), (table,), codes[None, :]),))


def independent(laws: Sequence[Factored], codes: Indices) -> Factored:
    """Input x gives input codes[j, x] to laws[j]. Their branches are drawn independently."""
    coordinates = sum(law.coordinates for law in laws)
    check_room(prod(len(law.branches) for law in laws), codes.shape[1], coordinates)
    choices = product(*(law.branches for law in laws))
    return Factored(tuple(_side_by_side(choice, codes) for choice in choices))


def _side_by_side(branches: Sequence[ProductLaw], codes: Indices) -> ProductLaw:
    parts, start = [], 0
    for branch, run in groupby(branches):
        rows = codes[start : (start := start + len(list(run)))]
        parts.append(branch.codes.take(rows, axis=1).swapaxes(0, 1).reshape(-1, codes.shape[1]))
    return ProductLaw(
        prod(branch.weight for branch in branches),
        tuple(table for branch in branches for table in branch.tables),
        np.concatenate(parts),
        sum(branch.rounding for branch in branches),
    )


def public_choice(weights: Entries, laws: Sequence[Factored], codes: Indices) -> Factored:
    """With probability weights[0, j], input x gives input codes[j, x] to laws[j]."""
    coordinates = max(law.coordinates for law in laws)
    check_room(sum(len(law.branches) for law in laws), codes.shape[1], coordinates)
    return Factored(
        tuple(
            ProductLaw(w * b.weight, b.tables, b.codes.take(rows, 1), b.rounding + weights.rounding)
            for w, law, rows in zip(weights.row(0), laws, codes, strict=True)
            for b in law.branches
            if w != 0
        )
    )


def check_room(branches: int, inputs: int, coordinates: int) -> None:
    if branches > MAX_BRANCHES:
        raise InputError(
            f"The public choices have more than the limit of {MAX_BRANCHES:,} outcomes. Use fewer."
        )
    if branches * inputs * coordinates > MAX_CODES:
        raise InputError(
            f"There are {inputs:,} inputs, {coordinates:,} coordinates and {branches:,} public "
            f"choices, and the limit on their product is {MAX_CODES:,}. Use fewer of one."
        )
