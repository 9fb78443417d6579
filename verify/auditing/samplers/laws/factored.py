"""A trace with too many outputs to list, as a public choice among products of small mechanisms.

A scalar that each path fixes, such as a cohort, tells the paths apart. Paths that it does not tell
apart must differ in one scalar at most, since only then is their mixture still a product.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verify.auditing.samplers.laws.finite import TracedRow, as_mechanism
from verify.auditing.samplers.tracing.marginals import Discrete, Layout, Marginals
from verify.auditing.samplers.tracing.paths import Path
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import Trace
from verify.channel.mechanism import Mechanism

Numbers: TypeAlias = NDArray[np.intp]
Choice: TypeAlias = tuple[Layout, bytes]
_NO_PRODUCT = "it has too many outputs to list, and their parts are not independent"
_MOST_CHOICES, _MOST_OPTIONS = 2, 256
_APPROXIMATION = 1e-15  # of the mass of a draw that is not followed to the last bit


class Factors(NamedTuple):
    public: dict[Layout, Numbers]  # the positions that name the choice
    weights: dict[Choice, fmpq]
    laws: dict[Choice, Numbers]  # of each scalar, with one row for each input

    def choice(self, layout: Layout, numbers: Numbers) -> Choice:
        return layout, numbers[self.public.get(layout, [])].tobytes()


def factors_of(trace: Trace) -> Factors:
    for path in (path for row in trace.rows for path in row):
        if path.is_cut or path.trees:
            raise Untraceable(_NO_PRODUCT)
        if path.marginals is None:
            path.layout, path.marginals = trace.marginals.described(path.output)
    try:
        return _factors(trace)
    except Untraceable:
        return _factors(replace(trace, rows=_with_choices_made(trace)))


def _with_choices_made(trace: Trace) -> list[list[Path]]:
    """An input may leave a public choice open, as where all hashes agree on it. Split its paths.

    Such a scalar is fixed on some paths, and has one law in all for every input.
    """
    laws, rows = trace.marginals.laws, trace.rows
    if len({path.layout for paths in rows for path in paths}) > 1:
        raise Untraceable(_NO_PRODUCT)
    is_point = np.array([len(law.masses) == 1 for law in laws])
    numbers = np.array([path.marginals for paths in rows for path in paths])
    is_open = is_point[numbers].any(axis=0) & ~is_point[numbers].all(axis=0)

    def split(path: Path, position: int) -> Iterator[Path]:
        law = laws[path.marginals[position]]
        for key, mass in law.masses.items():
            made = path.marginals.copy()
            made[position] = trace.marginals.number(Discrete({key: fmpq(1)}))
            yield replace(path, mass=path.mass * mass, marginals=made)

    for position in np.flatnonzero(is_open)[:_MOST_CHOICES].tolist():
        first, *others = (_mixture_at(position, paths, trace.marginals).masses for paths in rows)
        if all(masses == first for masses in others) and len(first) <= _MOST_OPTIONS:
            rows = [[part for path in paths for part in split(path, position)] for paths in rows]
    return rows


def _factors(trace: Trace) -> Factors:
    factors = Factors(_public_positions(trace), {}, {})
    rows: list[dict[Choice, Numbers]] = []
    for paths in trace.rows:
        groups = defaultdict(list)
        for path in paths:
            groups[factors.choice(path.layout, path.marginals)].append(path)
        weights = {choice: sum(path.mass for path in group) for choice, group in groups.items()}
        if rows and weights != factors.weights:
            raise Untraceable(_NO_PRODUCT)
        factors.weights.update(weights)
        rows.append({choice: _mixed(group, trace.marginals) for choice, group in groups.items()})
    factors.laws.update({choice: np.array([row[choice] for row in rows]) for choice in weights})
    return factors


def _public_positions(trace: Trace) -> dict[Layout, Numbers]:
    is_point = np.array([len(law.masses) == 1 for law in trace.marginals.laws])
    fixed: dict[Layout, Any] = defaultdict(lambda: True)
    varies: dict[Layout, Any] = defaultdict(bool)
    for paths in trace.rows:
        first: dict[Layout, Numbers] = {}
        for path in paths:
            fixed[path.layout] &= is_point[path.marginals]
            varies[path.layout] |= first.setdefault(path.layout, path.marginals) != path.marginals
    return {layout: np.flatnonzero(fixed[layout] & varies[layout]) for layout in fixed}


def _mixed(paths: list[Path], marginals: Marginals) -> Numbers:
    laws = np.array([path.marginals for path in paths])
    differing = np.flatnonzero((laws != laws[0]).any(axis=0))
    if len(differing) > 1:
        raise Untraceable(_NO_PRODUCT)
    for position in differing.tolist():
        laws[0, position] = marginals.number(_mixture_at(position, paths, marginals))
    return laws[0]


def _mixture_at(position: int, paths: list[Path], marginals: Marginals) -> Discrete:
    masses: dict[Any, fmpq] = defaultdict(fmpq)
    parts = [(path, marginals.laws[path.marginals[position]]) for path in paths]
    total = sum(path.mass for path in paths)
    for path, law in parts:
        for key, mass in law.masses.items():
            masses[key] += mass * path.mass / total
    return Discrete(dict(masses), max(path.rounding + law.rounding for path, law in parts))


def factored_mechanism(factors: Factors, trace: Trace, inputs: Any) -> Mechanism:
    known: dict[bytes, Mechanism] = {}

    def factor(numbers: Numbers) -> Mechanism:
        if numbers.tobytes() not in known:
            known[numbers.tobytes()] = as_mechanism([_row(trace, i) for i in numbers])[0]
        return known[numbers.tobytes()]

    def product(laws: Numbers) -> Mechanism:
        columns = [np.unique(column, return_inverse=True) for column in laws.T]
        codes = np.array([rows for _, rows in columns]).T
        return Mechanism.independent([factor(numbers) for numbers, _ in columns], codes, inputs)

    products = list(map(product, factors.laws.values()))
    weights = [Fraction(int(weight.p), int(weight.q)) for weight in factors.weights.values()]
    return products[0] if len(products) == 1 else Mechanism.public_choice(products, weights, inputs)


def _row(trace: Trace, number: int) -> TracedRow:
    law = trace.marginals.laws[number]
    precision = trace.is_approximate * _APPROXIMATION / float(min(law.masses.values()))
    if precision > 1e-6:
        raise Untraceable("it has too many outputs to list, and some are too rare to be sure of")
    return TracedRow(law.masses, law.rounding, precision)
