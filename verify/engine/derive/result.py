"""The answer to `derive`: a formula, and the checker's verdict on objective <= formula."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any

from verify.checker.evidence import Evidence
from verify.engine.derive.piece import Piece
from verify.errors import Undecidable
from verify.language.syntax import Node
from verify.results.claim import ClaimResult
from verify.results.latex import to_latex
from verify.results.layout import labelled


class Derivation(ClaimResult):
    """`formula`, `latex` and `sympy` are None where nothing could be derived."""

    def __init__(
        self,
        evidence: Evidence,
        objective: str,
        expression: Node | None = None,
        describe: Callable[[], Sequence[Piece]] = tuple,
        notes: Iterable[str] = (),
    ) -> None:
        super().__init__(evidence, notes)
        self.objective, self.expression, self._describe = objective, expression, describe

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """They are worked out on first use. Where that fails there are none, and a note says so."""
        try:
            return tuple(self._describe())
        except (Undecidable, ArithmeticError) as error:
            self.notes = (*self.notes, f"The pieces could not be described: {error}.")
            return ()

    def __getstate__(self) -> dict[str, Any]:
        """The function that describes the pieces holds the reductions, so they go in its place."""
        described = partial(tuple, self.pieces)
        return super().__getstate__() | {"_describe": described}

    @property
    def formula(self) -> str | None:
        return self.expression.text if self.expression else None

    @property
    def latex(self) -> str | None:
        return to_latex(self.expression) if self.expression else None

    @cached_property
    def sympy(self) -> Any:
        from verify.engine.derive.to_sympy import to_sympy

        return self.expression and to_sympy(self.expression)

    def _sympy_(self) -> Any:
        return self.sympy

    def to_dict(self) -> dict[str, Any]:
        pieces = [piece.to_dict() for piece in self.pieces]
        found = {"formula": self.formula, "latex": self.latex, "pieces": pieces}
        return {"objective": self.objective, **found, **super().to_dict()}

    def __repr__(self) -> str:
        rows: list[tuple[str, object]] = [("of", self.objective), ("given", self._given_text())]
        pieces = [(f"piece {n}", piece) for n, piece in enumerate(self.pieces, start=1)]
        notes = [("note", note) for note in self.notes]
        if self.expression is None:
            return labelled("undecided: no formula", [*rows, *notes])
        rows += [("worst case" if self.tight else "at most", self.formula), *pieces]
        rows += [
            ("latex", self.latex),
            ("scope", self.scope),
            *notes,
            ("rests on", self._trust_text()),
        ]
        return labelled(self._heading(), rows)
