"""Assertions for a test suite. Each returns its result, and a failure shows a counterexample.

`undecided` fails too: a test must not pass because nothing could be found out.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from random import Random
from typing import Any

from verify.arithmetic import INF
from verify.auditing.api import audit
from verify.auditing.samplers.queries import neighbouring_queries
from verify.channel.entries import whole
from verify.engine.api import check
from verify.errors import InputError
from verify.results.claim import ClaimResult

__all__ = [
    "assert_family_private",
    "assert_holds",
    "assert_private",
    "assert_tight",
    "neighbouring_queries",
]
_PASSING = ("proved", "supported")
_SIZES = ("k", "n", "d")
_EPSILONS = ("eps", "epsilon")


def assert_private(mechanism: Any, eps: Any, delta: Any = 0, **options: Any) -> Any:
    """A matrix, a file or a sampler is (eps, delta)-private. Options go to `verify.audit`."""
    __tracebackhide__ = True
    if eps is None:
        raise InputError("eps = None gives nothing to assert. Pass the level that is claimed.")
    result = audit(mechanism, eps=eps, delta=delta, **options)
    if result.verdict not in _PASSING:
        raise AssertionError(f"Privacy at eps = {eps}, delta = {delta} is {result!r}")
    return result


def assert_holds(claim: str, /, given: Iterable[str] | str = (), **values: Any) -> ClaimResult:
    """The claim is proved or supported. The arguments are those of `verify.check`."""
    __tracebackhide__ = True
    result = check(claim, given, **values)
    if result.verdict not in _PASSING:
        raise AssertionError(f"The claim is {result!r}")
    return result


def assert_tight(claim: str, /, given: Iterable[str] | str = (), **values: Any) -> ClaimResult:
    """The claim holds, and its bound is attained at every value of the parameters."""
    __tracebackhide__ = True
    result = assert_holds(claim, given, **values)
    if not result.tight:
        doubt = "is not tight" if result.tight is False else "is not known to be tight"
        raise AssertionError(f"The bound {doubt}. The claim is {result!r}")
    return result


def assert_family_private(
    family: Callable[..., Any],
    /,
    *,
    examples: int = 50,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    **parameters: Any,
) -> None:
    """family(k, eps, ...) is private at its own eps, and delta if it takes one, wherever drawn.

    k, n, d, eps, epsilon and delta are drawn unless a keyword gives a value or a strategy. The
    family returns a matrix, or a sampler on range(k). `options` go to `verify.audit`.
    """
    __tracebackhide__ = True
    outcomes: dict[str, Any] = {}

    def fails(values: dict[str, Any]) -> bool:
        if (key := _listed(values)) not in outcomes:
            outcomes[key] = _outcome(family, values, dict(options or {}))
        return isinstance(outcomes[key], Exception) or outcomes[key].verdict not in _PASSING

    if least := _least(_parameters(family, parameters), fails, examples, seed):
        outcome = outcomes[_listed(least)]
        cause = outcome if isinstance(outcome, Exception) else None
        detail = f"{type(cause).__name__}: {cause}" if cause else repr(outcome)
        raise AssertionError(f"The family fails at {_listed(least)}.\n{detail}") from cause


def _listed(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _arguments_of(family: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    if not callable(family):
        raise InputError(f"The family {family!r:.60} must be a function, as in lambda k, eps: ...")
    named = inspect.signature(family).parameters.items()
    return {name: p for name, p in named if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}


def _first(values: Mapping[str, Any], names: Iterable[str]) -> Any:
    return next((values[name] for name in names if name in values), None)


def _outcome(family: Callable[..., Any], values: Mapping[str, Any], options: dict[str, Any]) -> Any:
    """The audit of one member, or the error that building or auditing it raised."""
    takes = _arguments_of(family)
    try:
        member = family(**{name: value for name, value in values.items() if name in takes})
        if callable(member) and (size := _first(values, _SIZES)):
            options.setdefault("inputs", range(size))
        return audit(member, _first(values, _EPSILONS), values.get("delta", 0), **options)
    except Exception as error:
        return error


def _parameters(family: Callable[..., Any], given: Mapping[str, Any]) -> Any:
    """A strategy for the family's arguments. An optional one is left alone, but for eps."""
    from hypothesis import strategies as st

    from verify import strategies as drawn

    usual = dict.fromkeys(_SIZES, drawn.sizes()) | dict.fromkeys(_EPSILONS, drawn.epsilons(4))
    usual["delta"] = drawn.deltas().map(float)
    takes = _arguments_of(family)
    needed = [name for name, p in takes.items() if p.default is p.empty or name in _EPSILONS]
    chosen = {name: usual.get(name) for name in needed}
    chosen |= {k: v if isinstance(v, st.SearchStrategy) else st.just(v) for k, v in given.items()}
    _require_known(chosen, takes)
    return st.tuples(*chosen.values()).map(lambda values: dict(zip(chosen, values, strict=True)))


def _require_known(chosen: Mapping[str, Any], takes: Mapping[str, Any]) -> None:
    for name, strategy in chosen.items():
        if strategy is None:
            raise InputError(f"The family takes {name}. Pass {name}= as a value or a strategy.")
        if name not in takes and name not in (*_EPSILONS, "delta"):
            raise InputError(f"The family has no argument {name}. It takes: {', '.join(takes)}.")
    if not chosen.keys() & _EPSILONS:
        raise InputError("The family has no argument eps. Add one, or pass the claim as eps=.")


def _least(strategy: Any, fails: Callable[[Any], bool], examples: int, seed: int) -> Any:
    """The smallest failing example, or None."""
    from hypothesis import HealthCheck, Phase, errors, find, settings

    limits = settings(
        max_examples=whole("examples", examples, INF),
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        database=None,
        deadline=None,
        derandomize=False,
    )
    with suppress(errors.NoSuchExample):
        return find(strategy, fails, settings=limits, random=Random(seed))
    return None
