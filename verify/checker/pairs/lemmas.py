"""The lemmas on which each route rests, as a proof states them."""

from collections.abc import Sequence

from verify.checker.pairs.routes import Subject
from verify.reductions import posteriors
from verify.reductions.facts import UNDER_A_PRIOR
from verify.reductions.pair_problem import ROW_LEMMAS
from verify.reductions.pair_problem.conditions import families
from verify.reductions.pair_problem.program import LEMMAS
from verify.reductions.terms import OUTPUTS

_EVENT = {
    "best-event": "A hockey-stick divergence is attained on one event. Merging the letters inside "
    "it, and those outside it, raises no f-divergence, Renyi divergence or max divergence."
}
_RATIO_EVENT = {"best-ratio": "On a finite alphabet, a max divergence is attained on one event."}
_SHARED_PART = {
    "shared-part": "If TV(P, Q) <= t <= 1, then P = (1 - t) R + t P' and Q = (1 - t) R + t Q' for "
    "some distributions R, P' and Q'."
}


def lemmas_of(route: str, subjects: Sequence[Subject], has_members: bool) -> dict[str, str]:
    """A Renyi member of a family rests on that family's lemma. Its shift is its definition."""
    found = dict(_EVENT if route == "event" else LEMMAS)
    found |= _SHARED_PART if route == "shared part" else {}
    for subject in subjects:
        found |= ROW_LEMMAS if subject.pair == OUTPUTS else {}
        found |= posteriors.LEMMAS if subject.target.formula.op in UNDER_A_PRIOR else {}
        found |= _RATIO_EVENT if (route, subject.formula.op) == ("event", "Dmax") else {}
        held = families(subject.pair, subject.facts) if has_members else []
        found |= dict(lemma for one in held for lemma in one.family.renyi_lemmas)
    return found
