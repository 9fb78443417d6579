"""Assertions for a test suite. Each returns its result, and a failure shows a counterexample.

`undecided` fails too: a test must not pass because nothing could be found out.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from random import Random
from typing import Any

from verify.auditing.api import audit
from verify.engine.api import check
from verify.errors import InputError
from verify.results.claim import ClaimResult

__all__ = ["assert_family_private", "assert_holds", "assert_private", "assert_tight"]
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
    failures: dict[str, Exception] = {}

    def fails(values: dict[str, Any]) -> bool:
        try:
            _assert_member(family, values, dict(options or {}))
        except Exception as error:  # a family that raises, or is not stochastic, fails too
            failures[_listed(values)] = error
        return _listed(values) in failures

    if least := _least(_parameters(family, parameters), fails, examples, seed):
        error = failures[_listed(least)]
        is_leak = isinstance(error, AssertionError)
        detail = str(error) if is_leak else f"{type(error).__name__}: {error}"
        message = f"The family fails at {_listed(least)}.\n{detail}"
        raise AssertionError(message) from (None if is_leak else error)


def _listed(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _first(values: Mapping[str, Any], names: Iterable[str]) -> Any:
    return next((values[name] for name in names if name in values), None)


def _assert_member(
    family: Callable[..., Any], values: Mapping[str, Any], options: dict[str, Any]
) -> None:
    takes = inspect.signature(family).parameters
    member = family(**{name: value for name, value in values.items() if name in takes})
    if callable(member) and (size := _first(values, _SIZES)):
        options.setdefault("inputs", range(size))
    assert_private(member, _first(values, _EPSILONS), values.get("delta", 0), **options)


def _parameters(family: Callable[..., Any], given: Mapping[str, Any]) -> Any:
    """A strategy for the family's arguments. An optional one is left alone, but for eps."""
    from hypothesis import strategies as st

    from verify import strategies as drawn

    usual = dict.fromkeys(_SIZES, drawn.sizes()) | dict.fromkeys(_EPSILONS, drawn.epsilons())
    usual["delta"] = drawn.deltas().map(float)
    takes = inspect.signature(family).parameters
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
    if _first(chosen, _EPSILONS) is None:
        raise InputError("The family has no argument eps. Add one, or pass the claim as eps=.")


def _least(strategy: Any, fails: Callable[[Any], bool], examples: int, seed: int) -> Any:
    """The smallest failing example, or None."""
    from hypothesis import HealthCheck, Phase, errors, find, settings

    if not isinstance(examples, int) or examples < 1:
        raise InputError(f"examples = {examples!r} must be a positive whole number. Change it.")
    limits = settings(
        max_examples=examples,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        database=None,
        deadline=None,
        derandomize=False,
    )
    with suppress(errors.NoSuchExample):
        return find(strategy, fails, settings=limits, random=Random(seed))
    return None
