"""The paths of a function on each of its inputs.

Their probabilities are the function's own, provided that its output depends on nothing but its
input and its draws. The guards here refuse a function that shows any sign of depending on more.
"""

import dis
import inspect
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

from verify.auditing.samplers.generators import Watch
from verify.auditing.samplers.sampler import Sampler, wants_random
from verify.auditing.samplers.tracing import outside
from verify.auditing.samplers.tracing.draws.generators import (
    SPARE_BITS,
    SPARE_RANDOM,
    generator_for,
)
from verify.auditing.samplers.tracing.marginals import Marginals
from verify.auditing.samplers.tracing.patching import patched
from verify.auditing.samplers.tracing.paths import Explorer, Path, Strategy
from verify.auditing.samplers.tracing.real_runs import real_runs
from verify.auditing.samplers.tracing.state import CACHE, Reach, codes_in, is_users
from verify.auditing.samplers.tracing.symbolic.walk import STATEFUL, TOO_MANY, Refusal
from verify.errors import InputError
from verify.progress import progress

MAX_PATHS = 200_000
# The plainest comes first: most of its values are real ones, so it can run the most code.
_STRATEGIES = (
    Strategy(defers=False, rewrites=False, cuts=False, most_forks=40, most_paths=1_500),
    Strategy(defers=True, rewrites=True, cuts=False, most_forks=300, most_paths=MAX_PATHS),
    Strategy(defers=False, rewrites=True, cuts=True, most_forks=2000, most_paths=MAX_PATHS),
)
_REPEATED = 200  # paths that are followed a second time
KEEPS_STATE = "it keeps state between calls, so they are not independent"


class Untraceable(InputError):
    """The function may still be audited by sampling it."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"The sampler cannot be traced: {reason}. Change it, or audit it by sampling "
            "(trace=False, or --no-trace), which can refute a claim and cannot prove one."
        )
        self.reason = reason

    def __reduce__(self) -> Any:
        return Untraceable, (self.reason,)


@dataclass(frozen=True)
class Trace:
    rows: list[list[Path]]
    marginals: Marginals
    has_tails: bool
    is_approximate: bool
    raised: set[str]


def reach_of(sampler: Sampler, into_caches: bool = False) -> Reach:
    return Reach([vars(sampler)], into_caches)


def traces(sampler: Sampler, ideal: bool) -> Iterator[Trace]:
    """One for each strategy that gets through, until the caller is content with one."""
    _require_visible(reach := reach_of(sampler))
    with _caches_restored(reach):
        _try_for_real(sampler, reach)
    reasons = []
    for strategy in _STRATEGIES:
        explorer = Explorer(strategy, ideal, len(sampler.inputs), Marginals())
        try:
            with _caches_restored(reach), warnings.catch_warnings(action="ignore"):
                trace = _trace(sampler, strategy, explorer)
        except (Refusal, InputError) as error:
            reasons.append(explorer.walk.refusal or _blame(error, strategy))
            if reasons[-1] in (KEEPS_STATE, STATEFUL) or reasons[-1].endswith(outside.UNFIXED):
                raise Untraceable(reasons[-1]) from None
        else:
            yield trace
    raise Untraceable(next((r for r in reasons[1::-1] if r != TOO_MANY), TOO_MANY))


def _blame(error: BaseException, strategy: Strategy) -> str:
    """Symbolic values cause some kinds of error. Any other is the function's own."""
    cause = error.__cause__
    if cause is None or wants_random(error):
        raise error
    *_, (frame, _) = traceback.walk_tb(cause.__traceback__)
    is_ours = strategy.defers or isinstance(cause, TypeError | AttributeError | ValueError)
    if not is_ours and is_users(frame.f_globals):
        raise error
    return f"on a symbolic draw it raised {type(cause).__name__}: {cause!s:.100}"


@contextmanager
def _caches_restored(reach: Reach) -> Iterator[None]:
    """Empty each cache that gets filled. So a cached draw shows, and nothing symbolic stays."""
    misses = {cache: cache.cache_info().misses for cache in reach.of_kind(CACHE)}
    try:
        yield
    finally:
        for cache in (
            cache for cache, count in misses.items() if cache.cache_info().misses > count
        ):
            cache.cache_clear()


def _require_visible(reach: Reach) -> None:
    """Refuse what could be called with no trace in the profiler."""
    for found in reach.objects.values():
        if outside.is_foreign(found):
            raise Untraceable("it can call compiled code, which may have a generator of its own")
        if (
            type(found) is partial
            and inspect.isbuiltin(found.func)
            and outside.is_outside(found.func)
        ):
            raise Untraceable(outside.complaint(found.func))


def _try_for_real(sampler: Sampler, before: Reach) -> None:
    """Symbolic values must not get into the function's state, so look for that with real ones."""
    with real_runs(sampler) as outputs:
        outputs(len(sampler.inputs) - 1, 16)
    if reach_of(sampler).values != before.values:
        raise Untraceable(KEEPS_STATE)


def _trace(sampler: Sampler, strategy: Strategy, explorer: Explorer) -> Trace:
    walk, count = explorer.walk, len(sampler.inputs)
    watch, reach = Watch(ignoring=(SPARE_BITS, SPARE_RANDOM)), reach_of(sampler, True)
    before, rng = reach_of(sampler).values, generator_for(sampler.generator(0))

    def paths(index: int) -> list[Path]:
        with sampler.blamed(index):
            return explorer.paths(sampler.call_with(index, rng))

    with progress("tracing", count) as advance, patched(reach, strategy.defers, strategy.rewrites):
        if strategy.defers and _asks_identity(reach):
            walk.refuse("it tests a value with `is True` or `is False`")
        rows = [(paths(index), advance(1))[0] for index in range(count)]
        with _unchanged(sampler, explorer):
            _repeat_some(paths, rows, explorer)
    if reach_of(sampler).values != before:
        walk.refuse(KEEPS_STATE)
    if watch.saw_a_draw():
        walk.refuse("it draws from a generator that is kept where no stand-in can be put")
    for space, names in () if explorer.is_all_watched else reach.namespaces:
        for builtin in outside.outside_by_name(space, names):
            walk.refuse(outside.complaint(builtin))
    return Trace(rows, explorer.marginals, walk.has_tails, walk.is_approximate, explorer.raised)


def _asks_identity(reach: Reach) -> bool:
    """A deferred truth value is no `True`. Rewritten code settles it before it asks."""
    functions = reach.users_functions()
    codes = (code for function in functions for code in codes_in(function.__code__))
    pairs = (pair for code in codes for pair in pairwise(dis.get_instructions(code)))
    return any(
        second.opname == "IS_OP" and first.opname == "LOAD_CONST" and type(first.argval) is bool
        for first, second in pairs
    )


@contextmanager
def _unchanged(sampler: Sampler, explorer: Explorer) -> Iterator[None]:
    """By now the caches are full, so what is in them must stay as it is, generators included."""
    before = reach_of(sampler, True)
    generators = before.generator_states()
    yield
    after = reach_of(sampler, True)
    if after.values != before.values or after.generator_states() != generators or after.has_draws:
        explorer.walk.refuse(KEEPS_STATE)


def _repeat_some(
    paths: Callable[[int], list[Path]], rows: list[list[Path]], explorer: Explorer
) -> None:
    explorer.renew_budget()
    work = sum(map(len, rows)) + explorer.walk.last_draw // 10
    for index in range(len(rows) - 1, -1, -(1 + work // _REPEATED)):
        again = paths(index)
        if again != rows[index]:
            explorer.walk.refuse(STATEFUL)
