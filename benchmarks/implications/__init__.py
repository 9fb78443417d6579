"""The tables of docs/implications.md. The verifier gives every verdict, mark and number."""

import math
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import verify
from benchmarks.implications.points import fixing, on_a_gaussian_pair, value_at, worst

_FILE = tomllib.loads(Path(__file__).with_name("implications.toml").read_text(encoding="utf-8"))
CLASSES: Mapping[str, Mapping[str, Any]] = _FILE["classes"]
POINTS = [
    dict(zip(_FILE["points"], x, strict=True)) for x in zip(*_FILE["points"].values(), strict=True)
]
_TO_PROVE, _FOR_A_CELL, _FOR_A_POINT = 20, 6, 1.5  # seconds
_EQUAL, _NEAR = "equal to the worst case", "within 0.1% of a witness"


class Implication(NamedTuple):
    source: str
    target: str
    bound: str = ""  # on the target's measure, unless `derive` is to find it
    given: Sequence[str] = ()
    measure: str = ""  # if not the target's own
    gaussian: str = ""  # the shift of a Gaussian pair that should attain it
    is_vacuous: bool = False  # every mechanism meets it, so nothing more follows from it

    @property
    def measured(self) -> str:
        return self.measure or CLASSES[self.target]["measure"]

    @property
    def claim(self) -> str:
        return f"{self.measured} <= {self.bound}"

    @property
    def hypotheses(self) -> list[str]:
        return [CLASSES[self.source]["hypothesis"], *self.given]


class Separation(NamedTuple):
    """Mechanisms that all have one level in the source, and whose level in the target grows."""

    source: str
    target: str
    family: Sequence[str]
    member: str
    growth: str


IMPLICATIONS = [Implication(**entry) for entry in _FILE["implication"]]
SEPARATIONS = [Separation(**entry) for entry in _FILE["separation"]]


def _tightness(found: Implication) -> str:
    """From the worst case at each point, which is found without the formula."""
    is_equal = is_near = True
    for point in POINTS:
        given, bound = fixing(found.measured, found.hypotheses, point), value_at(found.bound, point)
        result = worst(found.measured, given, _FOR_A_POINT)
        if result.upper is not None and result.upper < bound * (1 - 1e-9):
            return "not tight"
        reached = float(result.lower)
        if found.gaussian:
            reached = on_a_gaussian_pair(found.measured, given, value_at(found.gaussian, point))
        is_equal &= result.is_closed
        is_near &= reached >= bound * (1 - 1e-3)
    return _EQUAL if is_equal and is_near else _NEAR if is_near else "not shown tight"


def _line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _quoted(texts: Sequence[str]) -> str:
    return ", ".join(f"`{text}`" for text in texts)


def implication_row(number: int) -> str:
    found, origin = IMPLICATIONS[number - 1], "model-written"
    if not found.bound:
        derived = verify.derive(found.measured, found.hypotheses).formula
        found, origin = found._replace(bound=derived), "derived"
    result = verify.check(found.claim, found.hypotheses, seconds=_TO_PROVE)
    tight = "tight" if result.verdict == "proved" and result.tight else _tightness(found)
    return _line(
        number, _quoted(found.hypotheses), f"`{found.claim}`", result.verdict, tight, origin
    )


def separation_row(found: Separation) -> str:
    claims = (found.member, found.growth)
    verdicts = (verify.check(claim, found.family, seconds=_TO_PROVE).verdict for claim in claims)
    return _line(
        _quoted(found.family), *(f"`{x}`: {v}" for x, v in zip(claims, verdicts, strict=True))
    )


def best_level(source: str, target: str) -> str:
    """The target's least level that the source gives at the example, rounded outwards."""
    measure, given = CLASSES[target]["measure"], [CLASSES[source]["hypothesis"]]
    given += (text for name in (source, target) for text in CLASSES[name].get("given", ()))
    result = worst(measure, fixing(measure, given, POINTS[0]), _FOR_A_CELL)
    if result.is_closed:
        return f"**{float(result):.4f}**"
    low = f"{math.floor(result.lower * 10**4) / 10**4:.4f}"
    return (
        f"≥ {low}"
        if result.upper is None
        else f"{low} to {math.ceil(result.upper * 10**4) / 10**4:.4f}"
    )


def _paths(source: str, usable: Sequence[int]) -> dict[str, list[int]]:
    """The fewest implications that lead to each class, with a vacuous one only at the end."""
    paths: dict[str, list[int]] = {source: []}
    for reached in (queue := [source]):
        for number in usable:
            found = IMPLICATIONS[number - 1]
            if found.source == reached and found.target not in paths:
                paths[found.target] = [*paths[reached], number]
                queue += [found.target] * (not found.is_vacuous)
    return paths


def _is_separated(source: str, target: str, proved: Sequence[int]) -> bool:
    """The implication would complete a chain between two classes that a witness separates."""
    usable = [number for number in proved if not IMPLICATIONS[number - 1].is_vacuous]
    onward = _paths(target, usable)
    if target in _paths(source, proved):  # at a level that the next implication does not take
        return False
    return any(source in _paths(s.source, usable) and s.target in onward for s in SEPARATIONS)


def _table(cell: Callable[[str, str], str]) -> Iterator[str]:
    yield _line("From \\ to", *CLASSES)
    yield _line(*["---"] * (len(CLASSES) + 1))
    for source in CLASSES:
        yield _line(
            source, *("" if source == target else cell(source, target) for target in CLASSES)
        )


def _cells(rows: Sequence[str]) -> list[list[str]]:
    return [row.strip("| ").split(" | ") for row in rows]


def _proved(rows: Sequence[str]) -> list[int]:
    return [int(row[0]) for row in _cells(rows) if row[3] == "proved"]


def levels(rows: Sequence[str]) -> Iterator[str]:
    proved = _proved(rows)
    return _table(lambda *pair: "∞" if _is_separated(*pair, proved) else best_level(*pair))


def overview(rows: Sequence[str]) -> Iterator[str]:
    """From the rows of the implications, which hold the verdicts."""
    proved, styles = _proved(rows), {"tight": "**{}**", _EQUAL: "*{}*", _NEAR: "*{}*"}
    marks = {int(row[0]): styles.get(row[4], "{}") for row in _cells(rows)}

    def cell(source: str, target: str) -> str:
        pairs = enumerate(IMPLICATIONS, start=1)
        own = [n for n, found in pairs if (found.source, found.target) == (source, target)]
        shown = [marks[n].format(n) if n in proved else f"{n}?" for n in own]
        if (path := _paths(source, proved).get(target, []))[1:]:
            shown.append(" → ".join(map(str, path)))
        return ", ".join(shown) or ("none" if _is_separated(source, target, proved) else "open")

    return _table(cell)
