"""The methods of NumPy's Generator and RandomState.

Each first makes the same call on a spare generator. That checks the arguments as NumPy does, and
gives a result of the right type and shape.
"""

import math
import operator
from functools import partial, partialmethod
from typing import Any

import numpy as np

from verify.auditing.samplers.tracing.draws import distributions as draws
from verify.auditing.samplers.tracing.symbolic.array_functions import each, wrapped
from verify.auditing.samplers.tracing.symbolic.arrays import (
    RandomArray,
    as_array,
    examples,
    handed_back,
    settle,
)
from verify.auditing.samplers.tracing.symbolic.operations import apply, cast
from verify.auditing.samplers.tracing.symbolic.rules import Quantile
from verify.auditing.samplers.tracing.symbolic.scalars import Random, settled
from verify.auditing.samplers.tracing.symbolic.walk import MAX_DRAWS, current

_CHOICE, _GEOMETRIC = Quantile(draws.numpy_choice), Quantile(draws.geometric)
_BINOMIAL = {legacy: Quantile(partial(draws.binomial, legacy)) for legacy in (False, True)}


def _shape(like: Any) -> draws.Shape:
    return like.shape if isinstance(like, np.ndarray) else None


def _floats(value: Any) -> Any:
    return as_array(value, np.dtype(float)) if np.ndim(examples(value)) else cast(float, value)


class _Draws:
    """What the two generators have in common."""

    is_legacy = False

    def __init__(self, spare: Any) -> None:
        self._spare = spare

    def _like(self, method: str, *arguments: Any, size: Any = None, **options: Any) -> Any:
        if type(size) is tuple and not size:
            current().refuse("it draws an array of no dimensions")
        if size is not None and math.prod(np.ravel(size := settle(size)).tolist()) > MAX_DRAWS:
            current().draw(2 * MAX_DRAWS)
        return getattr(self._spare, method)(*examples(arguments), size=size, **options)

    def random(self, size: Any = None) -> Any:
        shape = None if size is None else self._like("random", size=size).shape
        return draws.continuous("uniform", shape)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        shape = _shape(self._like("uniform", low, high, size=size))
        low, high = _floats(low), _floats(high)
        return low + (high - low) * draws.continuous("uniform", shape)

    def _located(self, family: str, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        shape = _shape(self._like(family, loc, scale := settle(scale), size=size))
        return _floats(loc) + _floats(scale) * draws.continuous(family, shape)

    laplace, normal = partialmethod(_located, "laplace"), partialmethod(_located, "normal")
    standard_normal = partialmethod(_located, "normal", 0.0, 1.0)

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        shape = _shape(self._like("exponential", scale := settle(scale), size=size))
        return _floats(scale) * draws.continuous("exponential", shape)

    standard_exponential = partialmethod(exponential, 1.0)

    def _discrete(self, quantile: Quantile, like: Any, *parameters: Any) -> Any:
        uniform = draws.continuous("uniform", _shape(like))
        return each(quantile, uniform, *parameters, plain=like)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        like = self._like("binomial", n, p, size=size)
        return self._discrete(_BINOMIAL[self.is_legacy], like, n, p)

    def geometric(self, p: Any, size: Any = None) -> Any:
        return self._discrete(_GEOMETRIC, self._like("geometric", p, size=size), p)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        """One binomial for each count but the last, as NumPy draws it."""
        n, chances = operator.index(n), np.asarray(settle(pvals), float)
        counts = np.zeros_like(self._like("multinomial", n, chances, size=size))
        for row in counts.reshape(-1, len(chances)):
            left, rest = n, 1.0
            for i, chance in enumerate(chances[:-1].tolist()):
                row[i] = left and settled(self.binomial(left, min(chance / rest, 1.0)))
                left, rest = left - int(row[i]), rest - chance
            row[-1] = left
        current().is_approximate |= not current().ideal
        return wrapped(counts)

    def _integers(self, like: Any, low: Any, high: Any, endpoint: bool = False) -> Any:
        low, high = settle((0, low) if high is None else (low, high))
        if np.any(np.mod(low, 1) != 0) or np.any(np.mod(high, 1) != 0):
            current().refuse("it gives a draw of integers a bound that is not a whole number")
        shape = _shape(like)
        kind = type(like) if shape is None else like.dtype.type
        if not np.ndim(low) and not np.ndim(high):
            return draws.integers(int(low), int(high) + endpoint, kind, shape)
        ends = np.broadcast(low, high, like)
        entries = [draws.integers(int(a), int(b) + endpoint, kind) for a, b, _ in ends]
        return handed_back(RandomArray(as_array(entries, like.dtype).cells.reshape(like.shape)))

    def choice(
        self, a: Any, size: Any = None, replace: bool = True, p: Any = None, **axis: Any
    ) -> Any:
        if not (replace or axis.get("shuffle", True)):
            current().refuse("choice with shuffle=False leaves the order to NumPy's internals")
        a, p = settle(a), None if p is None else np.asarray(settle(p), float).tolist()
        like = self._like("choice", a, size=size, replace=replace, p=p, **axis)
        pool, along = np.asarray(a), axis.get("axis", 0)
        shape = None if size is None else np.empty(size).shape
        picks = self._picks(pool.shape[along] if pool.ndim else int(pool), shape, replace, p)
        if pool.ndim == 0:
            return cast(type(like), picks) if shape is None else picks
        is_listed = replace and pool.ndim == 1 and pool.dtype.kind in "biuf"
        if is_listed and (lookup := draws.lookup(list(pool))):
            return each(lookup, picks, plain=like)
        return wrapped(pool.take(settle(picks), along))

    def _picks(self, options: int, shape: draws.Shape, replace: bool, p: Any) -> Any:
        count = math.prod(shape or ())
        if replace or count == 1:
            like = 0 if shape is None else np.zeros(shape, int)
            if p is None:
                return draws.integers(0, options, int if shape is None else np.int64, shape)
            return self._discrete(_CHOICE, like, *p)
        picks = draws.distinct(options, count) if p is None else []
        while len(picks) < count:
            current().is_approximate |= not current().ideal
            picks.append(settled(apply(_CHOICE, draws.continuous("uniform"), *p)))
            p[picks[-1]] = 0.0
        return wrapped(np.array(picks, int).reshape(shape or ()).copy())

    def permutation(self, x: Any, axis: int = 0) -> Any:
        self._spare.permutation(examples(x), *[axis][: axis != 0])
        if type(x) is Random or not np.ndim(x):
            x = np.arange(settled(x))
        pool: Any = x if type(x) is RandomArray else np.asarray(x)
        return np.take(pool, draws.distinct(pool.shape[axis], pool.shape[axis]), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if type(x) is list and not axis:
            x[:] = [x[i] for i in draws.distinct(len(x), len(x))]
        elif type(x) in (np.ndarray, RandomArray):
            x[...] = self.permutation(x, axis)
        else:
            current().refuse(f"it shuffles a {type(x).__name__}, which NumPy treats specially")


class GeneratorDraws(_Draws):
    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = "i8", endpoint: Any = False
    ) -> Any:
        dtype = getattr(dtype, "real_class", dtype)
        like = self._like("integers", low, high, size=size, dtype=dtype, endpoint=endpoint)
        return self._integers(like, low, high, bool(endpoint))


class LegacyDraws(_Draws):
    is_legacy = True
    random_sample = _Draws.random

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randn(self, *shape: int) -> Any:
        return self.normal(size=shape or None)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        dtype = getattr(dtype, "real_class", dtype)
        return self._integers(self._like("randint", low, high, size=size, dtype=dtype), low, high)
