"""Find a worst case: a witness from below and a dual from above, and a search if they differ."""

from contextlib import suppress

from flint import fmpq

from verify.arithmetic import Number, below, is_infinite
from verify.checker.evidence import Evidence
from verify.checker.witness import admit
from verify.engine.attempts import offer, try_point
from verify.engine.effort import Effort
from verify.engine.slips import unused_names
from verify.engine.vetting import vetted
from verify.errors import InputError, OutOfTime, Rejected
from verify.language.statement import Statement
from verify.language.syntax import SIZES
from verify.model.instance import Instance
from verify.results.worst import WorstCase

_SHARE_OF_WORK = 0.5
_SPARE = fmpq(1, 10**13)  # of the value found, given up for a simpler witness


def settle_worst_case(statement: Statement, effort: Effort) -> WorstCase:
    if free := [name for name in statement.parameters if name not in SIZES]:
        value = "10" if free[0] in statement.integers else "1/2"
        raise InputError(
            f"{', '.join(free)} {'have' if free[1:] else 'has'} no value, and a worst case needs a "
            f"number for every parameter. Fix it, as in --set {free[0]}={value}, or ask `derive` "
            "for a formula."
        )
    evidence, notes = Evidence(statement), list(unused_names(statement))
    try:
        with effort.deadline():
            for point in evidence.covering_points or ():
                try_point(evidence, 0, point)
            with vetted(evidence, effort):
                if not (result := WorstCase(evidence, notes)).is_narrow:
                    notes += _close(evidence, effort)
            if result.is_narrow:
                return result
    except OutOfTime:
        notes.append(effort.out_of_time)
    return WorstCase(evidence, notes)


def _close(evidence: Evidence, effort: Effort) -> list[str]:
    """Bring the two bounds together, or say what was tried."""
    from verify.engine import ceilings

    notes: list[str] = []
    for stage in (ceilings.by_chains, _search, ceilings.by_claims):
        if not WorstCase(evidence).is_narrow:
            notes += stage(evidence, effort) or ()
    sizes = evidence.statement.parameters
    if evidence.upper is None and evidence.covering_points is None and sizes:
        size = sizes[0]
        notes.append(f"for an upper bound, limit `{size}` (--given '{size} <= 5') or leave it out")
    return [] if WorstCase(evidence).is_narrow else notes


def _search(evidence: Evidence, effort: Effort) -> list[str]:
    """Raise the lower bound. Each improvement is kept at once, in case the time runs out."""
    from verify.engine import searching
    from verify.solvers.search.shrink import shrunk

    search, simple = searching.start_search(evidence, 0, effort), Evidence(evidence.statement)
    simple.example = evidence.example
    for instance in search.run(effort.work * _SHARE_OF_WORK, effort.seconds):
        offer(evidence, [instance])
        if WorstCase(evidence).is_narrow:
            break
    if effort.shrinks and (best := evidence.example) and best is not simple.example:
        least = below(best(evidence.statement.goals[0]))
        least -= 0 if is_infinite(least) else _SPARE * abs(least)
        simple.consider(shrunk(search.space, best.instance, lambda x: _reaches(evidence, x, least)))
        evidence.example = simple.example
    found = [] if evidence.example else [searching.least_margin(search)]
    return [searching.what_was_searched(search, effort), *found]


def _reaches(evidence: Evidence, instance: Instance, least: Number) -> bool:
    with suppress(Rejected):
        return bool(
            below(admit(evidence.statement, instance)(evidence.statement.goals[0])) >= least
        )
    return False
