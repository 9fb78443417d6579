"""Search the tree of steps with a growing allowance, so that short arguments are found first."""

from verify.checker.calculus.steps import JSON, Claim
from verify.deadline import checkpoint
from verify.solvers.calculus.options import Option, Options, is_plausible
from verify.solvers.calculus.plans import filled

_ALLOWANCES = (2.0, 3.0, 4.0, 5.0, 6.0, 7.5, 9.0, 11.0, 14.0)
_MAX_DEPTH = 30
_REFUND = 1.0  # of the allowance, for a claim with fewer variables


class ArgumentSearch:
    def __init__(self) -> None:
        self._options: dict[Claim, Options] = {}
        self._proved: dict[Claim, JSON] = {}
        self._spent: dict[Claim, float] = {}  # the largest allowance that each has had

    def run(self, claim: Claim) -> JSON | None:
        found = (self._prove(claim, allowance, 0) for allowance in _ALLOWANCES)
        return next(filter(None, found), None) if is_plausible(claim) else None

    def _prove(self, claim: Claim, allowance: float, depth: int) -> JSON | None:
        checkpoint()
        if claim in self._proved or allowance <= self._spent.get(claim, -1) or depth > _MAX_DEPTH:
            return self._proved.get(claim)
        self._spent[claim] = allowance
        options = self._options.get(claim) or self._options.setdefault(claim, Options(claim))
        within, names = options.within(allowance), len(claim.margin.names)
        tries = (self._complete(option, allowance, depth, names) for option in within)
        if argument := options.immediate or next(filter(None, tries), None):
            self._proved[claim] = argument
        return argument

    def _complete(self, option: Option, allowance: float, depth: int, names: int) -> JSON | None:
        arguments = {}
        for gap in sorted(option.gaps, key=lambda gap: -gap.margin.size):  # the likeliest to fail
            left = allowance - option.cost + _REFUND * (len(gap.margin.names) < names)
            if (argument := self._prove(gap, left, depth + 1)) is None:
                return None
            arguments[gap] = argument
        return filled(option.plan, map(arguments.__getitem__, option.gaps))
