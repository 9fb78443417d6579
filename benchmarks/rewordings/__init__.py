"""Mechanical rewordings of a true claim. Each says the same, or assumes more, so it is true too."""

import random
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from benchmarks.rewordings.relations import relation_of, restated
from verify.errors import InputError
from verify.language.evaluate import Scope, constant
from verify.language.parser import parse
from verify.language.reader import read_claim
from verify.language.statement import Statement
from verify.language.syntax import SIZES, as_typed
from verify.language.vocabulary import CLASSES, quantities
from verify.reductions.question import questions
from verify.theorems.catalogue import THEOREMS, Theorem

_REALS = ["1/50", "1/10", "3/10", "7/10", "13/10", "5/2"]
_COUNTS = ["2", "3", "4"]
_NAMES = {"P": "U", "Q": "V", "R": "W", "L": "M2", "eps": "level", "delta": "slip", "rho": "cost"}
_DRAWS = 200


class Wording(NamedTuple):
    kind: str
    claim: str
    given: tuple[str, ...]


def proved_entries() -> list[Theorem]:
    return [t for t in THEOREMS if t.expected.verdict == "proved" and not t.settings]


def rewordings(theorem: Theorem, seed: int) -> list[Wording]:
    claim, given = theorem.claim, theorem.given
    statement, rng = read_claim(claim, given, {}), random.Random(f"{theorem.id} {seed}")
    found = [Wording(kind, text, given) for kind, text in restated(claim, statement)]
    found += _of_hypotheses(statement)
    found += (Wording(kind, claim, (*given, extra)) for kind, extra in _assumed(statement, rng))
    found += _with_numbers(statement, rng)
    found.append(_renamed(statement))
    return [wording for wording in found if wording[1:] != (claim, given)]


def _of_hypotheses(statement: Statement) -> Iterator[Wording]:
    """The first hypothesis on a quantity, restated or with half of its level."""
    for position, text in enumerate(given := statement.given):
        if (relation := relation_of(text)) and quantities(relation) and "steps" not in text:
            forms = [x for x in restated(text, statement) if x[0] in ("moved", "scaled", "exp")]
            if (call := parse(text)[0]).op in CLASSES and call.args[-1].op != "of":
                args = list(map(as_typed, call.args))
                args[call.op == "rdp"] += "/2"
                forms.append(("halved", f"{call.op}({', '.join(args)})"))
            for kind, form in forms:
                changed = (*given[:position], form, *given[position + 1 :], *_domains(statement))
                yield Wording(f"hypothesis {kind}", statement.text, changed)
            return


def _assumed(statement: Statement, rng: random.Random) -> Iterator[tuple[str, str]]:
    if "K" in statement.mentions - statement.objects.keys() and not statement.steps:
        yield "further class", rng.choice(["zcdp(2)", "ldp(3, 1/2)", "rdp(3, 4)", "gdp(2)"])
        yield "further bound", rng.choice(["eta_TV(K) <= 1/2", "leakage(K) <= 1", "outputs <= 5"])
    if {"P", "Q"} <= statement.mentions - statement.objects.keys():
        yield "near inputs", rng.choice(["KL(P, Q) <= 2", "TV(P, Q) <= 1/2", "minp(P) >= 1/100"])


def _with_numbers(statement: Statement, rng: random.Random) -> Iterator[Wording]:
    """As a cap, by an equation, and written in the place of each name."""
    if not (values := _admissible(statement, rng)):
        return
    one = dict([rng.choice(sorted(values.items()))])
    capped = (f"{name} <= {value}" for name, value in one.items())
    yield Wording("capped", statement.text, (*statement.given, *capped))
    for count, chosen in (("one", one), ("all", values))[len(values) == 1 :]:
        equations = {name: f"{name} == {value}" for name, value in chosen.items()}
        yield Wording(f"{count} fixed", statement.text, (*statement.given, *equations.values()))
        written = {name: f"({x})" for name, x in chosen.items() if name not in SIZES}
        claim, *given = (_replaced(text, written) for text in (statement.text, *statement.given))
        sizes = (equations[name] for name in SIZES if name in chosen)
        yield Wording(f"{count} written out", claim, (*given, *sizes))


def _admissible(statement: Statement, rng: random.Random) -> dict[str, str]:
    conditions = [h for h in questions(statement)[0].filters if not h.objects]
    for _ in range(_DRAWS):
        values = {
            name: rng.choice(_COUNTS if name in statement.integers else _REALS)
            for name in statement.parameters
        }
        scope = Scope({name: constant(parse(text)[0]) for name, text in values.items()})
        with suppress(InputError):
            if all(map(scope.satisfies, conditions)):
                read_claim(statement.text, statement.given, values)
                return values
    return {}


def _renamed(statement: Statement) -> Wording:
    domains = _domains(statement)
    names = {"KP": "(U @ K)", "KQ": "(V @ K)", **_NAMES}
    claim, *given = (_replaced(x, names) for x in (statement.text, *statement.given, *domains))
    return Wording("renamed", claim, tuple(given))


def _domains(statement: Statement) -> list[str]:
    """Those that came with a name or with a class, and would be lost with it."""
    return [as_typed(x) for x in statement.domains if any(side.op == "name" for side in x.args)]


def _replaced(text: str, names: dict[str, str]) -> str:
    return re.sub(r"\b[A-Za-z]\w*", lambda word: names.get(word[0], word[0]), text)
