"""Run a function along every path, and keep the probability and the output of each."""

import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from verify.auditing.samplers.laws.integrals import NestedVariable
from verify.auditing.samplers.outputs import Key, key_of
from verify.auditing.samplers.tracing.describing import LawNumbering
from verify.auditing.samplers.tracing.holdings import Holdings
from verify.auditing.samplers.tracing.marginals import (
    Discrete,
    Layout,
    Marginals,
    flattened,
    make_independent,
    rounding_of,
)
from verify.auditing.samplers.tracing.merging.loops import summed
from verify.auditing.samplers.tracing.outside import no_outside_calls
from verify.auditing.samplers.tracing.swallowed import no_swallowed_errors
from verify.auditing.samplers.tracing.symbolic.arrays import RandomArray
from verify.auditing.samplers.tracing.symbolic.order import TANGLED
from verify.auditing.samplers.tracing.symbolic.scalars import Random
from verify.auditing.samplers.tracing.symbolic.walk import TOO_MANY, PathEnd, Refusal, Walk, walking
from verify.errors import InputError

MAX_SECONDS = 120
MAX_ENTRIES = 1 << 21  # the outputs of each path, over all paths and inputs
_PATIENCE = 2  # seconds, after which the paths so far are taken as a forecast
_WATCHED = 20_000  # draws and paths; watching every call is slow, so later ones are judged by name
_NEGLIGIBLE = fmpq(1, 2**50)  # a path no likelier than this may raise, as log(0) does


@dataclass
class Path:
    mass: fmpq  # given by its discrete choices; each tree's probability multiplies it
    rounding: float
    loops: dict[Any, fmpq]
    repeats: Any
    is_cut: bool
    key: Key = None  # the output, unless part of it is still random
    output: Any = field(default=None, compare=False)
    layout: Layout = None
    marginals: Any = field(default=None, compare=False)  # the number of each scalar's law
    trees: tuple[NestedVariable, ...] = ()
    error: float = 0.0  # the chance that real floats would go another way
    is_tie: bool = False  # it needs two floats to be equal, so `error` bounds its probability


class Explorer:
    def __init__(self, walk: Walk, most_paths: int = 0, inputs: int = 0) -> None:
        self.walk, self.marginals, self.holdings = walk, Marginals(), Holdings()
        self._most_paths, self._inputs = most_paths, inputs
        self.raised: set[str] = set()
        self.is_all_watched = True
        self.handlers: set[int] = set()
        self.renew_budget()

    def renew_budget(self) -> None:
        self._paths, self._entries, self._covered, self._start = 0, 0, 0.0, time.process_time()

    def paths(self, call: Callable[[], Any], after_each: Callable[[], None]) -> list[Path]:
        walk = self.walk
        found: list[Path] = []
        while True:
            known = len(walk.unmergeable)
            path = self.run(call)
            after_each()
            if len(walk.unmergeable) > known and not walk.refusal:
                walk.forks, found = [], []
                continue
            if path is None:
                walk.refuse(TOO_MANY)
            found += [] if walk.is_impossible else [path]
            self._count(path)
            if not walk.advance():
                return summed(found)

    def _count(self, path: Path) -> None:
        """Give up at a limit, or as soon as the paths so far point to far more than it."""
        self._paths += 1
        self._covered += self.walk.share_of_tree()
        if path.layout is None and path.marginals is not None:  # one scalar, so it must be listed
            law = self.marginals.laws[path.marginals[0]]
            self._entries += len(law.masses) if isinstance(law, Discrete) else 0
        growth = self._inputs / max(self._covered, 1e-300)
        budgets = (  # what is used, its limit, the forecast that is too much, and when to trust it
            (self._paths, self._most_paths, self._most_paths, self._most_paths // 40),
            (self._entries, MAX_ENTRIES, 2 * MAX_ENTRIES, MAX_ENTRIES // 10),
            (time.process_time() - self._start, MAX_SECONDS, 2 * MAX_SECONDS, _PATIENCE),
        )
        for used, most, too_much, enough in budgets:
            if used > (enough if used * growth > too_much else most):
                self.walk.refuse(TOO_MANY)

    def run(self, call: Callable[[], Any]) -> Path | None:
        walk = self.walk
        walk.begin()
        self.is_all_watched &= walk.last_draw + self._paths < _WATCHED
        try:
            with walking(walk):
                with no_outside_calls(walk) if self.is_all_watched else nullcontext():
                    output = self._output(call)
                    scalars: list[Any] = []
                    layout = flattened(output, scalars)
                    is_known = not any(type(x) in (Random, RandomArray) for x in scalars)
                    key = key_of(output) if is_known else None
                path = (
                    self._path(key=key, output=output)
                    if is_known
                    else self._random_path(layout, scalars)
                )
                self.holdings.check(output, key, scalars)
                return path
        except PathEnd:
            return self._path()
        except Refusal:
            return None

    def _output(self, call: Callable[[], Any]) -> Any:
        try:
            if not self.handlers:
                return call()
            with no_swallowed_errors(self.handlers, self.walk):
                return call()
        except InputError:
            raise
        except Exception as error:
            is_rare = self.walk.mass <= _NEGLIGIBLE or (self.walk.order and self.walk.order.tie)
            if not is_rare or isinstance(error, TypeError | AttributeError):
                raise
            self.raised.add(type(error).__name__)
            return f"raises {error!r}"

    def _path(self, outputs: Any = (), **found: Any) -> Path:
        """`outputs` are the noise variables that are themselves released."""
        walk, order = self.walk, self.walk.order
        rounding = sum(
            rounding_of(*ends, walk.sizes[draw]) for draw, ends in walk.intervals.items()
        )
        path = Path(walk.mass, rounding, dict(walk.loops), walk.repeats, walk.is_cut, **found)
        if order and not walk.is_impossible:
            trees = order.trees()
            if trees is None:
                walk.refusal = walk.refusal or TANGLED
            path.trees = tuple(tree for root, tree in (trees or {}).items() if root not in outputs)
            path.error = 0.0 if walk.ideal else order.error
            path.rounding += order.error if walk.ideal else 0.0  # of the constants, as floats
            path.is_tie = order.tie is not None
        return path

    def _random_path(self, layout: Layout, scalars: list[Any]) -> Path:
        make_independent(scalars, self.walk)
        describe, forks = LawNumbering(self.walk, self.marginals), len(self.walk.narrowed)
        marginals = self.marginals.of_all(scalars, describe)
        if len(self.walk.narrowed) > forks or any(
            issubclass(kind, Iterator) for kind in set(map(type, scalars))
        ):
            self.walk.refuse("it returns draws beside an iterator or another object that has some")
        return self._path(describe.variables, layout=layout, marginals=marginals)
