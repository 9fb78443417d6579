"""The reductions, most specific first. Each is loaded only for a target that it may bound."""

from collections.abc import Callable, Iterator
from importlib import import_module

from verify.language.syntax import K, Node
from verify.language.vocabulary import QUANTITIES
from verify.reductions.facts import UNDER_A_PRIOR, Facts, as_hockey_stick
from verify.reductions.reduction import Reduction

_HOCKEY_STICKS = ("TV", "E", "eta", "eta_TV", "F")


def _is_smooth(node: Node) -> bool:
    """Whether it may be a divergence other than one hockey stick or one max divergence."""
    if node.op not in QUANTITIES:
        return node.op in ("+", "*", "/")
    return node.op == "Renyi" or bool(QUANTITIES[node.op].term and not as_hockey_stick(node))


def _may_need_letters(target: Node, facts: Facts) -> bool:
    """Whether anything is more than one hockey-stick limit on the inputs or on the outputs."""
    upper = (q for q, _ in facts.upper)
    lower = (q for q, bound in facts.lower if q != bound and q.op != "minp")
    is_plain = not has_a_profile(target, facts) and not any(
        _is_smooth(q) or q.op in ("between_rows", "zCDP", "GDP") for q in upper
    )
    return bool(facts.compound) or any(lower) or not is_plain or target.op in ("neg", "-")


def has_a_profile(target: Node, facts: Facts) -> bool:
    """Whether a smooth divergence is under several (eps, delta) guarantees, in numbers."""
    slopes = [q for q, _ in facts.upper if q.op in ("eta", "eta_TV")]
    return bool(slopes[1:]) and _is_smooth(target) and not facts.parameters


def _is_on_rows(target: Node, facts: Facts) -> bool:
    formulas = (target, *(q for q, _ in facts.upper if target.op in ("eta", "eta_TV")))
    return any(formula.op == "between_rows" for formula in formulas)


def _has_data(target: Node, facts: Facts) -> bool:
    return bool(facts.objects.keys() - {K.text}) or any(n.op == "list" for n in target.walk())


# Each module has the tuple REDUCTIONS, which is worth loading only if the test beside it passes.
_Modules = tuple[tuple[str, Callable[[Node, Facts], bool]], ...]
_PAIRS: _Modules = (("rows", _is_on_rows), ("pair_problem", _may_need_letters))
_MODULES: _Modules = (
    ("least_parameters", lambda target, facts: target.op in ("zCDP", "GDP")),
    ("fixed_mechanism", lambda target, facts: K.text in facts.objects),
    ("design", _has_data),
    ("cascade", lambda target, facts: bool(facts.cascade)),
    ("listed_prior", lambda target, facts: any(q.op == "against_prior" for q, _ in facts.upper)),
    ("hockey_stick", lambda target, facts: target.op in _HOCKEY_STICKS),
    ("ratio", lambda target, facts: target.op in ("Dmax", "PML")),
    ("fixed_divergence", lambda target, facts: _is_smooth(target) and K.text in facts.objects),
    ("f_divergence", lambda target, facts: _is_sum(target)),
    ("input_divergence", lambda target, facts: _is_sum(target)),
    ("mixed_rows", lambda target, facts: any(arg.op == "mixture" for arg in target.args)),
    ("coefficients", lambda target, facts: _is_coefficient(target)),
    ("all_pairs", lambda target, facts: target.op == "eta_neighbours"),
    ("column_totals", lambda target, facts: _totals_columns(target)),
    ("information", lambda target, facts: target.op == "MI"),
    ("posteriors", lambda target, facts: target.op in UNDER_A_PRIOR),
)


def _is_sum(target: Node) -> bool:
    """A multiple of one divergence is bounded through that divergence."""
    return _is_smooth(target) and (target.op in QUANTITIES or "+" in target.text)


def _is_coefficient(target: Node) -> bool:
    return target.op.startswith("eta_") or (target.op == "/" and bool(target.args[1].objects))


def _totals_columns(target: Node) -> bool:
    return (target.args[0] if target.op == "neg" else target).op in ("leakage", "doeblin")


def applicable(target: Node, facts: Facts) -> Iterator[Reduction]:
    return _applicable(_PAIRS + _MODULES, target, facts)


def special(target: Node, facts: Facts) -> Iterator[Reduction]:
    """Those other than the pair problem, which runs the first of them too."""
    return _applicable(_MODULES, target, facts)


def of_mixtures(formula: Node, facts: Facts) -> Reduction | None:
    """The pair problem reads mixtures of two distributions itself, under their own names."""
    formulas = (formula, *(f.quantity for f in (*facts.upper, *facts.lower, *facts.compound)))
    if not any(node.op == "mixture" for found in formulas for node in found.walk()):
        return None
    reduction: Reduction = import_module("verify.reductions.pair_problem").OF_MIXTURES
    return reduction if reduction.applies(formula, facts) else None


def of_several(formula: Node, facts: Facts) -> Reduction | None:
    """So does the program on one event, with three or more distributions."""
    reduction: Reduction = import_module("verify.reductions.several_distributions").SEVERAL
    return reduction if reduction.applies(formula, facts) else None


def of_composition(formula: Node, facts: Facts) -> Reduction | None:
    """And so do the dominating pairs of a product or a joint release."""
    if "joint(" not in formula.text and "product(" not in formula.text:
        return None
    reduction: Reduction = import_module("verify.reductions.composition").COMPOSITION
    return reduction if reduction.applies(formula, facts) else None


def _applicable(modules: _Modules, target: Node, facts: Facts) -> Iterator[Reduction]:
    for module, may_apply in modules:
        if may_apply(target, facts):
            reductions = import_module(f"verify.reductions.{module}").REDUCTIONS
            yield from (reduction for reduction in reductions if reduction.applies(target, facts))
