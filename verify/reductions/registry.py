"""The reductions, most specific first. Each is loaded only for a target that it may bound."""

from collections.abc import Callable, Iterator
from importlib import import_module

from verify.language.syntax import K, Node, P
from verify.language.vocabulary import QUANTITIES
from verify.reductions.facts import Facts, as_hockey_stick
from verify.reductions.reduction import Reduction

_HOCKEY_STICKS = ("TV", "E", "eta", "eta_TV", "F")


def _is_smooth(node: Node) -> bool:
    """Whether it may be a divergence other than one hockey stick or one max divergence."""
    if node.op not in QUANTITIES:
        return node.op in ("+", "*", "/")
    return node.op == "Renyi" or bool(QUANTITIES[node.op].term and not as_hockey_stick(node))


def _has_smooth_limits(target: Node, facts: Facts) -> bool:
    return P.text in target.objects and any(_is_smooth(quantity) for quantity, _ in facts.upper)


def _has_data(target: Node, facts: Facts) -> bool:
    return bool(facts.objects.keys() - {K.text}) or any(n.op == "list" for n in target.walk())


# Each module has the tuple REDUCTIONS, which is worth loading only if the test beside it passes.
_MODULES: tuple[tuple[str, Callable[[Node, Facts], bool]], ...] = (
    ("smooth_limits", _has_smooth_limits),
    ("fixed_mechanism", lambda target, facts: K.text in facts.objects),
    ("design", _has_data),
    ("cascade", lambda target, facts: bool(facts.cascades)),
    ("hockey_stick", lambda target, facts: target.op in _HOCKEY_STICKS),
    ("ratio", lambda target, facts: target.op in ("Dmax", "PML")),
    ("fixed_divergence", lambda target, facts: _is_smooth(target) and K.text in facts.objects),
    ("f_divergence", lambda target, facts: _is_sum(target)),
    ("input_divergence", lambda target, facts: _is_sum(target)),
    ("coefficients", lambda target, facts: _is_coefficient(target)),
    ("column_totals", lambda target, facts: _totals_columns(target)),
)


def _is_sum(target: Node) -> bool:
    """A multiple of one divergence is bounded through that divergence."""
    return _is_smooth(target) and (target.op in QUANTITIES or "+" in target.text)


def _is_coefficient(target: Node) -> bool:
    return target.op.startswith("eta_") or (target.op == "/" and bool(target.args[1].objects))


def _totals_columns(target: Node) -> bool:
    return (target.args[0] if target.op == "neg" else target).op in ("leakage", "doeblin", "MI")


def applicable(target: Node, facts: Facts) -> Iterator[Reduction]:
    for module, may_apply in _MODULES:
        if may_apply(target, facts):
            reductions = import_module(f"verify.reductions.{module}").REDUCTIONS
            yield from (reduction for reduction in reductions if reduction.applies(target, facts))
