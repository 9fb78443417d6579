"""What a run of a catalogue found, for a reader who has not seen its table."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from verify.results.layout import aligned, verdict_text
from verify.theorems.run import Outcome

_MOST_NAMED = 6
_MEANINGS = {
    "proved": "true for every mechanism, alphabet and parameter that the hypotheses allow",
    "supported": "true at every point tried, which is not a proof",
    "refuted": "false, by a counterexample that was checked from the definitions",
    "undecided": "neither proved nor refuted",
}


def summary(outcomes: Sequence[Outcome]) -> str:
    counts = Counter(outcome.result.verdict for outcome in outcomes)
    rows = [[f"{counts[v]:>4}", v, meaning] for v, meaning in _MEANINGS.items() if counts[v]]
    sentences = (
        line
        for text in _findings(outcomes)
        for line in textwrap.wrap(text, 100, break_on_hyphens=False)
    )
    return "\n".join(["Summary", *aligned(rows), "", *sentences])


def _findings(outcomes: Sequence[Outcome]) -> Iterator[str]:
    tight = sum(o.result.verdict == "proved" and o.result.tight is True for o in outcomes)
    if tight:
        yield f"Of the proved bounds, {tight} cannot be improved: they are marked tight."
    refuted = [outcome for outcome in outcomes if outcome.result.verdict == "refuted"]
    printed = [outcome for outcome in refuted if outcome.theorem.source.provenance == "full text"]
    for source in dict.fromkeys(outcome.theorem.source.paper for outcome in printed):
        own = [outcome.theorem for outcome in printed if outcome.theorem.source.paper == source]
        names = dict.fromkeys(t.source.result.split(",")[0] or t.id for t in own)
        yield f"False as printed{f' in {source}' * bool(source)}: {_named(list(names))}."
    if others := [outcome.theorem.id for outcome in refuted if outcome not in printed]:
        opening = "Also refuted, but not compared with a paper's text" if printed else "Refuted"
        yield f"{opening}: {_named(others)}."
    surprises = [outcome for outcome in outcomes if not outcome.as_expected]
    met = f"{len(outcomes) - len(surprises)} of {len(outcomes)}"
    yield f"{met} entries are as expected. Each records the verdict that it should get."
    if surprises:
        yield f"NOT AS EXPECTED: {_named(list(map(_surprise, surprises)))}."


def _surprise(outcome: Outcome) -> str:
    found, expected = (
        verdict_text(x.verdict, x.tight) for x in (outcome.result, outcome.theorem.expected)
    )
    return f"{outcome.theorem.id} ({found}, in place of {expected})"


def _named(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + f"; and {more} more" * (more > 0)
