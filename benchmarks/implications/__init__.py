"""The tables of docs/implications.md. The verifier gives every verdict, mark and number."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import verify
from verify.language.parser import parse_expression
from verify.language.reader import read_claim

_FILE = tomllib.loads(Path(__file__).with_name("implications.toml").read_text(encoding="utf-8"))
CLASSES: Mapping[str, Mapping[str, str]] = _FILE["classes"]
SECONDS = 20


class Implication(NamedTuple):
    source: str
    target: str
    bound: str  # on the target's measure
    given: Sequence[str] = ()
    measure: str = ""  # if not the target's own
    as_class: str = ""  # the claim in the words of a class, where only that form is proved
    is_vacuous: bool = False  # every mechanism meets it, so nothing more follows from it

    @property
    def measured(self) -> str:
        return self.measure or CLASSES[self.target]["measure"]

    @property
    def claim(self) -> str:
        return self.as_class.format(self.bound) or f"{self.measured} <= {self.bound}"

    @property
    def hypotheses(self) -> list[str]:
        return [CLASSES[self.source]["hypothesis"], *self.given]


IMPLICATIONS = [Implication(**entry) for entry in _FILE["implication"]]
SEPARATIONS = [Implication(**entry) for entry in _FILE["separation"]]


def _at_the_example(found: Implication) -> tuple[float, float]:
    """What a witness reaches, and the bound."""
    names = read_claim(found.claim, found.hypotheses, {}).parameters
    example = {name: value for name, value in _FILE["example"].items() if name in names}
    given = [*found.hypotheses, *(f"{name} == {value}" for name, value in example.items())]
    bound = parse_expression(found.bound).substitute(
        {name: parse_expression(value) for name, value in example.items()}
    )
    reached = verify.worst_case(found.measured, given, seconds=2).lower
    return float(reached), float(verify.worst_case(bound.text))


def _tightness(tight: bool | None, reached: float, bound: float) -> str:
    if tight:
        return "tight"
    if reached > bound * (1 - 1e-3):
        return "met at the example"
    return "not tight" if tight is False else "not shown tight"


def _line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _statement(found: Implication) -> tuple[str, str]:
    return ", ".join(f"`{text}`" for text in found.hypotheses), f"`{found.claim}`"


def implication_row(number: int) -> str:
    found = IMPLICATIONS[number - 1]
    result = verify.check(found.claim, found.hypotheses, seconds=SECONDS)
    reached, bound = _at_the_example(found)
    is_judged = result.verdict == "proved" and not found.as_class  # a delta of 0 is always tight
    tight = _tightness(result.tight if is_judged else None, reached, bound)
    return _line(number, *_statement(found), result.verdict, tight, f"{reached:.4f} of {bound:.4f}")


def separation_row(found: Implication) -> str:
    return _line(*_statement(found), verify.check(found.claim, found.hypotheses).verdict)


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
    return any(source in _paths(s.source, usable) and s.target in onward for s in SEPARATIONS)


def overview(rows: Sequence[str]) -> Iterator[str]:
    """From the rows of the implications, which hold the verdicts."""
    cells = [row.strip("| ").split(" | ") for row in rows]
    proved = [int(row[0]) for row in cells if row[3] == "proved"]
    marks = {
        int(row[0]): {"tight": "**{}**", "met at the example": "*{}*"}.get(row[4], "{}")
        for row in cells
    }

    def cell(source: str, target: str) -> str:
        pairs = enumerate(IMPLICATIONS, start=1)
        own = [n for n, found in pairs if (found.source, found.target) == (source, target)]
        shown = [marks[n].format(n) if n in proved else f"{n}?" for n in own]
        path = _paths(source, proved).get(target) or _paths(source, list(marks)).get(target)
        if path and path[1:]:
            shown.append(" → ".join(f"{n}{'?' * (n not in proved)}" for n in path))
        otherwise = "none" if _is_separated(source, target, proved) else "open"
        return "" if source == target else ", ".join(shown) or otherwise

    yield _line("From \\ to", *CLASSES)
    yield _line(*["---"] * (len(CLASSES) + 1))
    yield from (_line(source, *(cell(source, target) for target in CLASSES)) for source in CLASSES)
