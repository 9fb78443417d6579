"""From comparisons at a few instances to a verdict. No check can say `proved`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb

from verify.applications.rounded import Rounded, to_json
from verify.arithmetic import rational
from verify.results.displayed import Result
from verify.results.layout import labelled, verdict_text

_SAME = 1e-12  # relative

Bound: TypeAlias = Callable[..., Any]  # gives a float, a rational or a ball


def entry(function: Bound, row: str, column: str) -> Bound:
    """One cell of the table that a function returns."""
    return lambda *args, **keywords: getattr(function(*args, **keywords)[row], column)


class Trial:
    """One instance, whose parameters are exact values in the claim language."""

    def __init__(self, at: Mapping[str, Any], truth: arb, bound: Any) -> None:
        self.at, self.truth = at, truth
        self.bound = arb(rational(bound) if isinstance(bound, Fraction) else bound)


@dataclass(frozen=True)
class Check:
    trials: Callable[[Bound], Iterable[Trial]]
    bound: Bound
    truth: str  # what the bound is compared with
    is_lower: bool = False
    is_worst_case: bool = False  # the truth is the extreme over all that the bound covers

    def ordered(self, trial: Trial) -> tuple[arb, arb]:
        """The side that is claimed to be the smaller comes first."""
        return (trial.bound, trial.truth) if self.is_lower else (trial.truth, trial.bound)


@dataclass(frozen=True, repr=False)
class CheckResult(Result):
    """`truth` and `bound` are at the instance where they come closest, or cross the furthest."""

    verdict: str
    tight: bool | None
    scope: str
    at: Mapping[str, str]
    truth: Rounded
    bound: Rounded

    @property
    def witness(self) -> dict[str, Any] | None:
        return {"parameters": dict(self.at)} if self.verdict == "refuted" else None

    def to_dict(self) -> dict[str, Any]:
        closest = {"at": dict(self.at), "truth": to_json(self.truth), "bound": to_json(self.bound)}
        keys = ("verdict", "tight", "scope", "witness")
        return {key: getattr(self, key) for key in keys} | {"closest": closest}

    def __repr__(self) -> str:
        at = ", ".join(f"{name} = {value}" for name, value in self.at.items())
        rows = [
            ("scope", self.scope),
            ("fails at" if self.witness else "closest at", at),
            ("there", f"truth {self.truth}; bound {self.bound}"),
        ]
        return labelled(verdict_text(self.verdict, self.tight), rows)


def _share(smaller: arb, larger: arb) -> float:
    if smaller.is_zero() or not larger > 0:
        return float("inf") if smaller > larger else 0.0
    return float(smaller / larger)


def _same(smaller: arb, larger: arb) -> bool:
    return bool(larger.is_finite() and abs(larger - smaller) <= _SAME * abs(larger))


def _verdict(sides: Sequence[tuple[arb, arb]]) -> str:
    """Balls that overlap count as agreement only if they also match to twelve digits."""
    if any(smaller > larger for smaller, larger in sides):
        return "refuted"
    agree = all(smaller <= larger or _same(smaller, larger) for smaller, larger in sides)
    return "supported" if agree else "undecided"


def _tight(check: Check, sides: Sequence[tuple[arb, arb]]) -> bool | None:
    if all(_same(*pair) for pair in sides):
        return True
    gap = any(smaller < larger * (1 - _SAME) for smaller, larger in sides)
    return False if gap and check.is_worst_case else None


def judged(check: Check, trials: Sequence[Trial]) -> CheckResult:
    sides = [check.ordered(trial) for trial in trials]
    verdict, shares = _verdict(sides), [_share(*pair) for pair in sides]
    closest = max(range(len(trials)), key=lambda i: (sides[i][0] > sides[i][1], shares[i]))
    ratio = "bound/truth" if check.is_lower else "truth/bound"
    scope = (
        f"{len(trials)} instances only, against {check.truth}, in ball arithmetic; "
        f"{ratio} from {max(min(shares), 0):.6g} to {max(shares):.6g}"
    )
    tight, trial = _tight(check, sides) if verdict == "supported" else None, trials[closest]
    at = {name: str(value) for name, value in trial.at.items()}
    return CheckResult(verdict, tight, scope, at, Rounded(trial.truth), Rounded(trial.bound))
