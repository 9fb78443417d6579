"""From the solutions of a reduction's programs back to instances that may attain its bound.

The instances are in the roles K, P and Q of the target's view.
"""

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module

from verify.language.syntax import Node
from verify.model.instance import Instance
from verify.reductions.facts import Facts
from verify.reductions.program import Solution
from verify.reductions.question import Target
from verify.reductions.reduction import Value

Witnesses = Callable[[Node, Facts, Value, Sequence[Solution]], Iterator[Instance]]

# For each reduction's name, the module and the function. They are loaded on use.
_HOMES = {
    "pair problem": ("pairs", "of_pair_problem"),
    "pair problem on mixtures": ("pairs", "of_letters"),
    "least parameter": ("pairs", "of_least_parameter"),
    "pairs of rows": ("pairs", "of_rows"),
    "hockey stick": ("events", "of_hockey_stick"),
    "ratio": ("events", "of_ratio"),
    "several distributions": ("events", "of_several"),
    "composition": ("compositions", "of_composition"),
    "cascade": ("events", "of_cascade"),
    "fixed mechanism": ("given_mechanism", "of_hockey_stick"),
    "fixed mechanism, f-divergence": ("given_mechanism", "of_divergence"),
    "column shapes": ("divergences", "of_outputs"),
    "divergence of the inputs": ("divergences", "of_inputs"),
    "contraction coefficient": ("coefficients", "of_coefficient"),
    "mixtures of outputs": ("coefficients", "of_mixtures"),
    "column totals": ("totals", "of_totals"),
    "listed prior": ("posteriors", "of_listed_prior"),
    "mutual information": ("posteriors", "of_information"),
    "posterior against prior": ("posteriors", "of_posteriors"),
    **dict.fromkeys(("known prior", "known costs", "known pair"), ("designs", "of_design")),
    "known queries": ("designs", "of_design"),
}


def witnesses_of(name: str) -> Witnesses:
    if name not in _HOMES:
        return lambda *arguments: iter(())
    module, function = _HOMES[name]
    return getattr(import_module(f"{__name__}.{module}"), function)


def witnesses(target: Target, scope: Value, solutions: Sequence[Solution]) -> Iterator[Instance]:
    """Under the names that the statement gives to the objects."""
    if target.reduction is None:
        return
    view, find = target.view, witnesses_of(target.reduction.name)
    for found in find(target.maximised, view.facts, view.value(scope), solutions):
        if view.roles is not None:
            roles = ((role, x.text) for role, x in view.roles.items() if x.op == "object")
            named = {name: found[role] for role, name in roles if role in found.objects}
            found = Instance(named, counts=found.counts)
        yield found
