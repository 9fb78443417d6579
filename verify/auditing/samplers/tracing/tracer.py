"""The paths of a function on each of its inputs.

Their probabilities are the function's own, provided that its output depends on nothing but its
input and its draws. guards.py looks for signs that it does.
"""

import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from verify.auditing.samplers.generators import Watch
from verify.auditing.samplers.packages import is_users
from verify.auditing.samplers.sampler import Sampler, kinds_wanted
from verify.auditing.samplers.tracing import guards, outside
from verify.auditing.samplers.tracing.bytecode import asks_identity, catches
from verify.auditing.samplers.tracing.draws.generators import (
    SPARE_BITS,
    SPARE_RANDOM,
    generator_for,
)
from verify.auditing.samplers.tracing.hashing import BY_HASH_SEED
from verify.auditing.samplers.tracing.holdings import HOLDS_MORE
from verify.auditing.samplers.tracing.marginals import Marginals
from verify.auditing.samplers.tracing.patching import patched
from verify.auditing.samplers.tracing.paths import Explorer, Path
from verify.auditing.samplers.tracing.real_runs import real_runs
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.swallowed import OF_SYMBOLS
from verify.auditing.samplers.tracing.symbolic.walk import STATEFUL, TOO_MANY, Refusal, Stray, Walk
from verify.errors import InputError
from verify.progress import progress


class Strategy(NamedTuple):
    defers: bool  # keep discrete values symbolic
    rewrites: bool  # merge the sides of an `if`, and look for redraws
    cuts: bool
    most_forks: int  # on one path
    most_paths: int  # over all inputs


MAX_PATHS = 200_000
# The plainest comes first: most of its values are real ones, so it can run the most code.
STRATEGIES = (
    Strategy(defers=False, rewrites=False, cuts=False, most_forks=40, most_paths=3_000),
    Strategy(defers=True, rewrites=True, cuts=False, most_forks=300, most_paths=MAX_PATHS),
    Strategy(defers=True, rewrites=True, cuts=True, most_forks=300, most_paths=6_000),
    Strategy(defers=False, rewrites=True, cuts=True, most_forks=2000, most_paths=MAX_PATHS),
)
# These take a deferred value for some other object, and raise no error.
_NEED_REAL_VALUES = {"bytearray", "Series", "DataFrame"}
_FINAL = guards.KEEPS_STATE, STATEFUL, outside.UNFIXED, BY_HASH_SEED  # no other strategy helps
_REPEATED = 200  # paths that are followed a second time
_STRAY_FORKS, _STRAY_RUNS = 3000, 150  # after either, no further stray path is begun


@dataclass(frozen=True)
class Trace:
    rows: list[list[Path]]
    marginals: Marginals
    has_tails: bool
    is_approximate: bool
    raised: set[str]
    is_plain: bool  # whether the code ran as it was written, on real discrete values
    ideal: bool


def traces(
    sampler: Sampler, ideal: bool, strategies: Sequence[Strategy] = STRATEGIES
) -> Iterator[Trace]:
    """One for each strategy that gets through, until the caller is content with one."""
    guards.require_visible(sampler)
    with guards.stateless(sampler), real_runs(sampler) as outputs:
        outputs(len(sampler.inputs) - 1, 16)  # so that symbolic values get into no state
    reasons, watch = [], Watch(ignoring=(SPARE_BITS, SPARE_RANDOM))
    for strategy in strategies:
        walk = Walk(ideal, strategy.defers, strategy.most_forks, strategy.cuts)
        explorer = Explorer(walk, strategy.most_paths, len(sampler.inputs))
        try:
            with guards.stateless(sampler):
                trace = _trace(sampler, strategy, explorer, watch)
        except Untraceable:
            raise
        except (Refusal, InputError) as error:
            reasons.append(walk.refusal or _blame(error, strategy))
            is_real = not strategy.defers and reasons[-1] == HOLDS_MORE
            if is_real or reasons[-1].endswith(_FINAL):
                raise Untraceable(reasons[-1]) from None
        else:
            yield trace
    raise Untraceable(next((r for r in reasons[1::-1] if r != TOO_MANY), TOO_MANY))


def _blame(error: BaseException, strategy: Strategy) -> str:
    """Symbolic values cause some kinds of error. Any other is the function's own."""
    cause = error.__cause__
    if cause is None or kinds_wanted(error):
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
    explorer.holdings.old = reach.objects
    rng = generator_for(sampler.generator(0))

    def paths(index: int) -> list[Path]:
        with sampler.blamed(index):
            return explorer.paths(sampler.call_with(index, rng), check)

    with progress("tracing", count) as advance, patched(reach, strategy.defers, strategy.rewrites):
        codes = reach.users_codes()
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
    traits = walk.has_tails, walk.is_approximate, explorer.raised, not strategy.rewrites, walk.ideal
    return Trace(rows, explorer.marginals, *traits)


def stray_paths(sampler: Sampler, trace: Trace, chance: Random) -> list[tuple[int, Path]]:
    """Some paths of the code as it was written, each with its input."""
    if trace.is_plain:
        return []
    explorer, found, work = Explorer(Stray(trace.ideal, chance.randrange)), [], 0
    explorer.is_all_watched = False
    reach, rng = guards.reach_of(sampler, True), generator_for(sampler.generator(0))
    explorer.holdings.old = reach.objects
    with guards.stateless(sampler), patched(reach):
        while work < _STRAY_FORKS:
            index, explorer.walk.refusal = chance.randrange(len(trace.rows)), None
            try:
                path = explorer.run(sampler.call_with(index, rng))
            except Exception as error:
                if not explorer.walk.refusal:
                    raise Untraceable(f"on a rare branch it raised {error!r:.100}") from None
            if (reason := explorer.walk.refusal or "") in (BY_HASH_SEED, HOLDS_MORE):
                raise Untraceable(reason)
            found += [(index, path)] if not explorer.walk.refusal and path else []
            forks = len(explorer.walk.narrowed) + len(trace.rows[index]) // 100
            work += max(forks, _STRAY_FORKS // _STRAY_RUNS)
    return found


def _repeat_some(
    paths: Callable[[int], list[Path]], rows: list[list[Path]], explorer: Explorer
) -> None:
    explorer.renew_budget()
    work = sum(map(len, rows)) + explorer.walk.last_draw // 10
    for index in range(len(rows) - 1, -1, -(1 + work // _REPEATED)):
        again = paths(index)
        if again != rows[index]:
            explorer.walk.refuse(STATEFUL)
