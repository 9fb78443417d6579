"""Refuse a function that shows any sign of depending on more than its input and its draws."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from verify.auditing.samplers.sampler import Sampler
from verify.auditing.samplers.tracing import outside
from verify.auditing.samplers.tracing.bytecode import unseen_source
from verify.auditing.samplers.tracing.memory import holds_an_answer
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.state import CACHE, Reach, cached_names
from verify.auditing.samplers.tracing.symbolic.walk import Walk

KEEPS_STATE = "it keeps state between calls, so they are not independent"
_COMPARED = 50_000  # values, in all, that are compared after single paths


def reach_of(sampler: Sampler, into_caches: bool = False) -> Reach:
    return Reach([vars(sampler)], into_caches, dict(sys.modules))


def require_visible(sampler: Sampler) -> None:
    """Refuse what could be called with no trace in the profiler, and draws that come in pairs."""
    reach = reach_of(sampler, True)
    for found in reach.objects.values():
        if outside.is_foreign(found):
            raise Untraceable("it can call compiled code, which may have a generator of its own")
        inner = found.func if type(found) is partial else None
        if inspect.isbuiltin(inner) and outside.is_outside(inner):
            raise Untraceable(outside.complaint(inner))
    for source in filter(None, map(unseen_source, reach.users_codes())):
        raise Untraceable(f"it may read {source}, {outside.UNFIXED}")
    for kind in reach.sealed:
        raise Untraceable(f"it can reach a {kind.__name__}, in which a change cannot be seen")
    if holds_an_answer(reach):
        raise Untraceable(KEEPS_STATE)
    if len(set(states := reach.generator_states())) < len(states):
        raise Untraceable("two of its generators have one seed, so their draws are the same")


@contextmanager
def stateless(sampler: Sampler) -> Iterator[None]:
    """The calls inside must change nothing but caches, which are emptied again.

    So a cached draw shows on a later first call, and nothing symbolic stays behind.
    """
    before = reach_of(sampler)
    misses = {cache: cache.cache_info().misses for cache in before.of_kind(CACHE)}
    unset = [
        (vars(found), name)
        for found in before.objects.values()
        for name in cached_names(type(found))
        if name not in vars(found)
    ]
    try:
        yield
    finally:
        for cache, count in misses.items():
            if cache.cache_info().misses > count:
                cache.cache_clear()
        for attributes, name in unset:
            attributes.pop(name, None)
    if before.has_changed():
        raise Untraceable(KEEPS_STATE)


def after_each_path(sampler: Sampler, walk: Walk) -> Callable[[], None]:
    """A check for what one branch leaves behind, which the next path might put right again."""
    before = reach_of(sampler)
    turns = iter(range(4 + _COMPARED // len(before.values)))

    def check() -> None:
        if next(turns, None) is not None and before.has_changed():
            walk.refuse(KEEPS_STATE)

    return check


@contextmanager
def caches_unchanged(sampler: Sampler, walk: Walk) -> Iterator[None]:
    """For when they are full. What is in them must stay as it is, generators included."""
    before = reach_of(sampler, True)
    generators = before.generator_states()
    yield
    if before.has_changed() or before.generator_states() != generators or before.has_draws:
        walk.refuse(KEEPS_STATE)
