"""Check the f of an f-divergence as it is read."""

from contextlib import suppress
from functools import lru_cache, partial

from flint import fmpq

from verify.arithmetic import INF, is_infinite
from verify.errors import InputError, Undecidable, Undefined
from verify.language.syntax import Node, short
from verify.language.vocabulary import computed
from verify.model.generator import is_affine

MAX_GENERATOR_SIZE = 100
_PROBES = sorted({fmpq(n, 4) ** sign for n in (4, 5, 6, 8, 12, 20, 40, 400) for sign in (1, -1)})


def check_generator(f: Node, call: Node) -> None:
    """Refuse an f that is plainly not convex. One that passes may still get no upper bound."""
    fix = "Give a convex formula in x > 0, as in Df(x*log(x), KP, KQ)."
    if "x" not in f.names or f.size > MAX_GENERATOR_SIZE:
        rule = f"must mention x, and have at most {MAX_GENERATOR_SIZE} symbols"
        raise InputError(f"f = {short(f)} in '{short(call)}' {rule}. {fix}")
    if f.names == ("x",) and (fault := _fault(f, call.op == "eta_f")):
        raise InputError(f"f = {short(f)} in '{short(call)}' {fault}. {fix}")


@lru_cache(maxsize=256)
def _fault(f: Node, is_divided_by: bool) -> str | None:
    graph = []
    for x in _PROBES:
        try:
            graph.append((x, computed(f, x)))
        except (Undefined, ZeroDivisionError):
            graph.append((x, INF))
        except Undecidable:
            continue
        if is_infinite(graph[-1][1]):
            return f"has no finite value at x = {x}"
    for (left, low), (x, value), (right, high) in zip(graph, graph[1:], graph[2:], strict=False):
        with suppress(Undecidable):
            if (value - low) * (right - x) > (high - value) * (x - left):
                return f"is not convex: at x = {x} it is above its chord from {left} to {right}"
    if is_divided_by and is_affine(partial(computed, f)):
        return "is affine, so its divergence is constant and has no contraction coefficient"
    return None
