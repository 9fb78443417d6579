"""Offer the checker false statements and altered arguments. It must accept none that is false.

python -m benchmarks.inequalities.attacks [COUNT [SEED]]

Each claim of an accepted argument is evaluated exactly, from the definitions, at points that
include the ends of its range. That route shares nothing with the checker's normal forms.
"""

import copy
import random
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from unittest import mock

from flint import fmpq

from benchmarks.inequalities import Inequality, inequality
from verify.arithmetic import is_infinite
from verify.checker.calculus import Account, check_argument
from verify.checker.proofs import Unproved
from verify.errors import InputError, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.parser import parse_expression
from verify.language.syntax import Node, apply, number
from verify.solvers.calculus import find_argument

VALUES = [fmpq(k, 4) for k in range(-8, 9)] + [
    fmpq(3),
    fmpq(-5),
    fmpq(9),
    fmpq(1, 99),
    fmpq(99, 100),
]
UNARY = [
    "exp({})",
    "log({})",
    "sqrt({})",
    "abs({})",
    "({})^2",
    "({})^3",
    "1/({})",
    "tanh({})",
    "Phi({})",
]
BINARY = ["{} + {}", "{} - ({})", "({})*({})", "({})/({})", "({})^({})", "max({}, {})"]
RANGES = [
    "{} > 0",
    "{} >= 0",
    "0 < {} < 1",
    "0 <= {} <= 1",
    "{} >= 1",
    "-1 <= {} <= 2",
    "{} < 0",
    "",
]
SWAPS = {">=": ">", "<=": "<", ">": ">=", "<": "<=", "==": ">", "from": "to", "to": "from"}


def formula(draw: random.Random, depth: int, names: str) -> str:
    if depth == 0:
        return draw.choice([*names, *names, *names, "1", "2", "1/2"])
    shape = draw.choice(draw.choice([UNARY, BINARY]))
    depths = [depth - 1, draw.randrange(depth)]
    return shape.format(*(formula(draw, d, names) for d in draw.sample(depths, 2)))


def statement(draw: random.Random) -> Inequality:
    """A formula against its own value somewhere, so that it is tight or nearly so."""
    names = draw.choice(["x", "x", "xy"])
    f = parse_expression(formula(draw, draw.choice([2, 3]), names))
    there = f.substitute(
        {"x": parse_expression(draw.choice(["0", "1", "1/2", names[-1] + "/2", "2"]))}
    )
    other = draw.choice([f"{there}", f"{there}", f"{there} + x - 1", formula(draw, 1, names)])
    given = [text.format(x) for x in names if (text := draw.choice(RANGES))]
    given += [draw.choice(["x <= y", "x*y == 1", "x + y > 1"])] * (
        names == "xy" and draw.random() < 0.4
    )
    claim = f"{f} {draw.choice(['<=', '>=', '<=', '>=', '<', '>'])} {other}"
    return inequality(claim, given, ("x",) * (draw.random() < 0.1))


def counterexample(claim: Inequality, draw: random.Random) -> dict[str, fmpq] | None:
    """A point that meets the hypotheses, at which the goal is false or has no finite value."""
    names = sorted({x for relation in (claim.goal, *claim.hypotheses) for x in relation.names})
    for _ in range(min(len(VALUES) ** len(names) * 2, 120)):
        point = {x: draw.choice(VALUES) for x in names}
        scope = Scope(
            point := {x: fmpq(v.floor()) if x in claim.integers else v for x, v in point.items()}
        )
        with suppress(Undecidable):
            if all(map(scope.satisfies, claim.hypotheses)) and not _holds(claim.goal, scope):
                return point
    return None


def _holds(goal: Node, scope: Scope) -> bool:
    with suppress(Undefined):
        return not any(is_infinite(scope(side)) for side in goal.args) and scope.satisfies(goal)
    return False


def claims(account: Account) -> Iterator[Inequality]:
    domain = account.claim.domain
    yield Inequality(account.claim.relation, list(domain.hypotheses), list(domain.integers))
    for premise in account.premises:
        yield from claims(premise)


def is_accepted_rightly(claim: Inequality, argument: Any, draw: random.Random) -> bool:
    """False if it is rejected. Fails if anything false is accepted."""
    try:
        account = check_argument(*claim, argument, seconds=2)
    except (Unproved, InputError):
        return False
    for part in claims(account):
        assert (point := counterexample(part, draw)) is None, (claim, argument, part, point)
    return True


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value) * isinstance(value, list)):
        yield value, key
        yield from _places(value[key]) if isinstance(value[key], dict | list) else ()


def altered_argument(argument: Any, draw: random.Random) -> Any:
    holder, key = draw.choice(list(_places(changed := copy.deepcopy(argument))))
    old = holder[key]
    if draw.random() < 0.25:
        holder.pop(key)
    elif key in ("from", "to") and draw.random() < 0.5:
        holder[SWAPS[key]] = holder.pop(key)
    elif isinstance(old, str):
        turned = [old.replace(a, b, 1) for a, b in SWAPS.items() if a in old]
        holder[key] = draw.choice(
            [*turned, f"-({old})", f"{old} + 1", "0", "1", "inf", "-inf", "x"]
        )
    else:
        source, other = draw.choice(list(_places(argument)))
        holder[key] = copy.deepcopy(draw.choice([source[other], {"by": "algebra"}, True]))
    return changed


def altered_statement(claim: Inequality, draw: random.Random) -> Inequality:
    """With a hypothesis dropped or weakened, a strict goal, no integers, or a side moved."""
    given, (left, right) = list(claim.hypotheses), claim.goal.args
    if given and draw.random() < 0.5:
        old = given.pop(draw.randrange(len(given)))
        weaker = apply(
            old.op[0] + "=", old.args[0], apply("+", old.args[1], number(draw.choice([-1, 0, 1])))
        )
        return claim._replace(hypotheses=given + [weaker] * draw.randrange(2))
    moved = apply("+", left, number(fmpq(draw.choice([-1, 0, 1]), 10**12)))
    return Inequality(
        apply(draw.choice([claim.goal.op[0], claim.goal.op]), moved, right), given, []
    )


def attack(seed: int, seconds: float = 0.5) -> Counter[str]:
    """One random statement. The solver's own screening of false claims is switched off."""
    draw, tally = random.Random(seed), Counter[str]()
    try:
        claim = statement(draw)
    except InputError:
        return tally
    tally["false statements"] += counterexample(claim, draw) is not None
    with (
        mock.patch("verify.solvers.calculus.search.is_plausible", return_value=True),
        mock.patch("verify.solvers.calculus.options.is_plausible", return_value=True),
    ):
        argument = find_argument(*claim, seconds)
    tally["found"] += argument is not None
    if argument and is_accepted_rightly(claim, argument, draw):
        tally["proved"] += 1
        tally += alterations(claim, argument, draw, 6 * (argument["by"] != "algebra"))
    return tally


def alterations(claim: Inequality, argument: Any, draw: random.Random, count: int) -> Counter[str]:
    tally = Counter[str]()
    for _ in range(count):
        other = altered_statement(claim, draw)
        for offer in (
            (other, argument),
            (draw.choice([claim, other]), altered_argument(argument, draw)),
        ):
            tally[
                "altered, and true"
                if is_accepted_rightly(*offer, draw)
                else "altered, and rejected"
            ] += 1
    return tally


if __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:]), *(2000, 0)[len(sys.argv) - 1 :])
    print(dict(sum(map(attack, range(first, first + count)), Counter[str]())))
