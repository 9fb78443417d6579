"""A stand-in for numpy.random.Generator whose draws are forks in a walk.

Each method first makes the same call on a real generator. That checks the arguments as NumPy does,
and gives a result of the right type and shape, whose entries are then replaced.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from flint import fmpq

from verify.auditing.samplers.tracing.paths import MAX_DRAWS, TOO_MANY, Walk
from verify.auditing.samplers.tracing.uniform import Uniform, threshold

METHODS = ("random", "uniform", "integers", "choice", "permutation", "shuffle", "binomial")
_MAX_SIZE = 20  # of a sized draw: 2^20 paths are past the limit


class TracedGenerator(np.random.Generator):
    """It is a Generator, so that `default_rng(rng)` hands it back, but has only METHODS."""

    def __init__(self, draws: "Draws") -> None:
        super().__init__(np.random.PCG64(0))
        self.draws = draws

    def __getattribute__(self, name: str) -> Any:
        draws = object.__getattribute__(self, "draws")
        if name == "__class__":
            return type(self)
        if not hasattr(np.random.Generator, name):
            raise AttributeError(f"a NumPy Generator has no rng.{name}")
        if name not in METHODS:
            draws.walk.refuse(f"it uses rng.{name}, and only {', '.join(METHODS)} can be traced")
        return getattr(draws, name)


class Draws:
    def __init__(self, walk: Walk, real: np.random.Generator) -> None:
        self.walk = walk
        self._real: Any = real

    def _filled(self, like: Any, draw: Callable[..., Any], *parameters: Any) -> Any:
        """A result like NumPy's, with one draw for each entry and its own parameters."""
        self.walk.count_draws(np.size(like))
        if not isinstance(like, np.ndarray):
            return type(like)(draw(*(np.asarray(p).item() for p in parameters)))
        each = [np.broadcast_to(p, like.shape).ravel().tolist() for p in parameters]
        entries = [draw(*values) for values in zip(*each, strict=True)]
        return np.array(entries, like.dtype).reshape(like.shape)

    def random(self, size: Any = None, dtype: Any = float, out: Any = None) -> Any:
        if out is not None or np.dtype(dtype) != float:
            self.walk.refuse("it passes dtype or out to rng.random")
        return self.uniform(0, 1, size)

    def uniform(self, low: Any = 0, high: Any = 1, size: Any = None) -> Any:
        if not (np.isscalar(low) and np.isscalar(high) and threshold(low) < threshold(high)):
            self.walk.refuse("rng.uniform can be traced only between two numbers, low < high")
        ends = self.walk, threshold(low), threshold(high), size is not None
        if size is None:
            self.walk.count_draws(1)
            return Uniform(*ends)
        like = self._real.random(self._bounded(size))
        self.walk.count_draws(like.size)
        return np.fromiter((Uniform(*ends) for _ in like.flat), object).reshape(like.shape)

    def _bounded(self, size: Any) -> Any:
        if size is not None and math.prod(np.ravel(size).tolist()) > _MAX_SIZE:
            self.walk.refuse(TOO_MANY)
        return size

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = "i8", endpoint: Any = False
    ) -> Any:
        like = self._real.integers(low, high, self._bounded(size), dtype, endpoint)

        def draw(start: Any, stop: Any) -> int:
            if start != int(start) or stop != int(stop):
                self.walk.refuse("it gives rng.integers a bound that is not a whole number")
            return int(start) + self.walk.fork(int(stop) - int(start) + bool(endpoint))

        return self._filled(like, draw, *((0, low) if high is None else (low, high)))

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        floats = np.asarray(p, float)
        return self._filled(self._real.binomial(n, floats, self._bounded(size)), self._heads, n, p)

    def _heads(self, n: Any, p: Any) -> int:
        if n > MAX_DRAWS:
            self.walk.refuse(TOO_MANY)
        chance, error = threshold(p)
        heads = self.walk.weighted(_binomial_masses(int(n), chance))
        for times, mass in ((heads, chance), (int(n) - heads, 1 - chance)):
            self.walk.rounding += times and error and times * error / max(float(mass), error)
        return heads

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        if not (replace or shuffle):
            self.walk.refuse("rng.choice with shuffle=False leaves the order to NumPy's internals")
        like = self._real.choice(a, self._bounded(size), replace, p, axis)
        pool = np.asarray(a)
        options = pool.shape[axis] if pool.ndim else int(pool)
        shape = () if size is None else np.empty(size).shape
        picks = np.array(self._picks(options, math.prod(shape), replace, p), int).reshape(shape)
        picked = pool.take(picks, axis) if pool.ndim else picks
        if isinstance(like, np.ndarray):
            return np.asarray(picked, like.dtype)
        return picked if pool.ndim else type(like)(picked)

    def _picks(self, options: int, count: int, replace: bool, p: Any) -> list[int]:
        self.walk.count_draws(count)
        if p is None and (replace or count == 1):
            return [self.walk.fork(options) for _ in range(count)]
        if options > MAX_DRAWS**2:
            self.walk.refuse(TOO_MANY)
        chances = list(map(threshold, [1] * options if p is None else p))
        weights, picks = [chance.value for chance in chances], []
        for _ in range(count):
            picks.append(pick := self.walk.weighted(weights))
            self.walk.rounding += 2 * chances[pick].error / float(weights[pick])
            weights[pick] *= bool(replace)
        return picks

    def permutation(self, x: Any, axis: int = 0) -> Any:
        like = self._real.permutation(x, axis)
        pool = np.asarray(x) if np.ndim(x) else np.arange(x)
        return pool.take(self._order(like.shape[axis]), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, np.ndarray):
            x[...] = self.permutation(x, axis)
        else:
            x[:] = [x[i] for i in self._order(len(x))]

    def _order(self, length: int) -> list[int]:
        if length > 9:
            self.walk.refuse(TOO_MANY)
        return self._picks(length, length, False, None)


@lru_cache(maxsize=256)
def _binomial_masses(n: int, p: fmpq) -> list[fmpq]:
    return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
