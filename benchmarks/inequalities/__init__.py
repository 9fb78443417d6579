"""Real inequalities for the prover by calculus, each with its version that is barely false."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from flint import fmpq

from verify.language.parser import parse
from verify.language.syntax import Node, apply, number

SETS = ("field", "classical", "held_out", "normal")


class Inequality(NamedTuple):
    goal: Node
    hypotheses: list[Node]
    integers: list[str]

    def tightened(self) -> "Inequality":
        """With the smaller side raised by one part in 10^12."""
        smaller, larger = self.goal.args if "<" in self.goal.op else self.goal.args[::-1]
        raised = apply("*", number(1 + fmpq(1, 10**12)), smaller)
        return self._replace(goal=apply("<=", raised, larger))


def inequality(claim: str, given: list[str], whole: tuple[str, ...] = ()) -> Inequality:
    return Inequality(parse(claim)[0], [r for text in given for r in parse(text)], list(whole))


def load(which: str) -> dict[str, tuple[Inequality, bool]]:
    """Each inequality of a set, and whether it is tight."""
    entries = tomllib.loads((Path(__file__).parent / f"{which}.toml").read_text("utf-8"))
    return {
        key: (inequality(e["claim"], e["given"], e.get("whole", ())), e.get("tight", True))
        for key, e in entries.items()
    }
