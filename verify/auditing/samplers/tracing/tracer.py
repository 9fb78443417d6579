"""The paths of a function on each of its inputs.

Their probabilities are the function's own, provided that its output depends on nothing but its
input and its draws. guards.py looks for signs that it does.
"""

import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from verify.auditing.samplers.generators import Watch
from verify.auditing.samplers.sampler import Sampler, wants_random
from verify.auditing.samplers.tracing import guards, outside
from verify.auditing.samplers.tracing.bytecode import asks_identity, catches, codes_in
from verify.auditing.samplers.tracing.draws.generators import (
    SPARE_BITS,
    SPARE_RANDOM,
    generator_for,
)
from verify.auditing.samplers.tracing.marginals import Marginals
from verify.auditing.samplers.tracing.patching import patched
from verify.auditing.samplers.tracing.paths import Explorer, Path, Strategy
from verify.auditing.samplers.tracing.real_runs import real_runs
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.state import is_users
from verify.auditing.samplers.tracing.swallowed import OF_SYMBOLS
from verify.auditing.samplers.tracing.symbolic.walk import STATEFUL, TOO_MANY, Refusal
from verify.errors import InputError
from verify.progress import progress

MAX_PATHS = 200_000
# The plainest comes first: most of its values are real ones, so it can run the most code.
STRATEGIES = (
    Strategy(defers=False, rewrites=False, cuts=False, most_forks=40, most_paths=1_500),
    Strategy(defers=True, rewrites=True, cuts=False, most_forks=300, most_paths=MAX_PATHS),
    Strategy(defers=True, rewrites=True, cuts=True, most_forks=300, most_paths=4_000),
    Strategy(defers=False, rewrites=True, cuts=True, most_forks=2000, most_paths=MAX_PATHS),
)
# These take a deferred value for some other object, and raise no error.
_NEED_REAL_VALUES = {"bytearray", "Series", "DataFrame"}
_REPEATED = 200  # paths that are followed a second time


@dataclass(frozen=True)
class Trace:
    rows: list[list[Path]]
    marginals: Marginals
    has_tails: bool
    is_approximate: bool
    raised: set[str]


def traces(
    sampler: Sampler, ideal: bool, strategies: Sequence[Strategy] = STRATEGIES
) -> Iterator[Trace]:
    """One for each strategy that gets through, until the caller is content with one."""
    guards.require_visible(sampler)
    with guards.stateless(sampler), real_runs(sampler) as outputs:
        outputs(len(sampler.inputs) - 1, 16)  # so that symbolic values get into no state
    reasons, watch = [], Watch(ignoring=(SPARE_BITS, SPARE_RANDOM))
    for strategy in strategies:
        explorer = Explorer(strategy, ideal, len(sampler.inputs), Marginals())
        try:
            with guards.stateless(sampler), warnings.catch_warnings(action="ignore"):
                trace = _trace(sampler, strategy, explorer, watch)
        except Untraceable:
            raise
        except (Refusal, InputError) as error:
            reasons.append(explorer.walk.refusal or _blame(error, strategy))
            if reasons[-1] in (guards.KEEPS_STATE, STATEFUL) or reasons[-1].endswith(
                outside.UNFIXED
            ):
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
    is_ours = strategy.defers or isinstance(cause, OF_SYMBOLS)
    if not is_ours and is_users(frame.f_globals):
        raise error
    return f"on a symbolic draw it raised {type(cause).__name__}: {cause!s:.100}"


def _trace(sampler: Sampler, strategy: Strategy, explorer: Explorer, watch: Watch) -> Trace:
    walk, count = explorer.walk, len(sampler.inputs)
    watch.reset()
    reach = guards.reach_of(sampler, True)
    rng = generator_for(sampler.generator(0))

    def paths(index: int) -> list[Path]:
        with sampler.blamed(index):
            return explorer.paths(sampler.call_with(index, rng), check)

    with progress("tracing", count) as advance, patched(reach, strategy.defers, strategy.rewrites):
        codes = [code for found in reach.users_functions() for code in codes_in(found.__code__)]
        if strategy.defers and any(map(asks_identity, codes)):
            walk.refuse("it tests a value with `is`, in code whose source cannot be read")
        used = {name for code in codes for name in code.co_names}
        for name in sorted(used & _NEED_REAL_VALUES) if strategy.defers else ():
            walk.refuse(f"it has too many branches to follow with a {name}")
        explorer.handlers = {id(code) for code in codes if catches(code)}
        check = guards.after_each_path(sampler, walk)
        rows = [(paths(index), advance(1))[0] for index in range(count)]
        with guards.caches_unchanged(sampler, walk):
            _repeat_some(paths, rows, explorer)
    if watch.saw_a_draw():
        walk.refuse("it draws from a generator that is kept where no stand-in can be put")
    for space, names in () if explorer.is_all_watched else reach.namespaces:
        for found in outside.outside_by_name(space, names):
            walk.refuse(outside.complaint(found))
    return Trace(rows, explorer.marginals, walk.has_tails, walk.is_approximate, explorer.raised)


def _repeat_some(
    paths: Callable[[int], list[Path]], rows: list[list[Path]], explorer: Explorer
) -> None:
    explorer.renew_budget()
    work = sum(map(len, rows)) + explorer.walk.last_draw // 10
    for index in range(len(rows) - 1, -1, -(1 + work // _REPEATED)):
        again = paths(index)
        if again != rows[index]:
            explorer.walk.refuse(STATEFUL)
