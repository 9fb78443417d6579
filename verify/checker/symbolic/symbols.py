"""The generators of one case of a proof, and the axioms that tie them together."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from flint import fmpq

from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic.generators import GENERATORS, MAX_GENERATORS, Meaning, linear_form
from verify.checker.symbolic.logic import Logic
from verify.checker.symbolic.signs import Signs
from verify.errors import Undecidable


class Symbols(Signs, ABC):
    def __init__(self) -> None:
        super().__init__()
        self.meanings: list[Meaning] = []
        self.axioms: list[Logic] = []
        self.images: dict[int, RationalFunction] = {}  # exp of a generator, which is positive
        self.links: dict[int, list[Logic]] = {}  # axioms that matter only if the generator does
        self._indices: dict[str, int] = {}

    def index(self, meaning: Meaning, introduce: Callable[[int], None] | None = None) -> int:
        """The generator with this meaning. `introduce` states its axioms when it is new."""
        if (key := repr(meaning)) not in self._indices:
            if len(self.meanings) == MAX_GENERATORS:
                raise Undecidable(f"more than {MAX_GENERATORS} symbols")
            self._indices[key] = len(self.meanings)
            self.meanings.append(meaning)
            if introduce:
                introduce(self._indices[key])
        return self._indices[key]

    @staticmethod
    def generator(index: int) -> RationalFunction:
        return GENERATORS[index]

    def declare_positive(self, index: int) -> None:
        self.axioms.append(f"(> x{index} 0.0)")
        self.positive.add(index)

    def is_sum_of_logs(self, x: RationalFunction) -> bool:
        form = linear_form(x)
        return bool(form and form[0] and form[1] == 0 and form[0].keys() <= self.images.keys())

    @abstractmethod
    def exp(self, x: RationalFunction) -> RationalFunction: ...

    @abstractmethod
    def power(self, x: RationalFunction, exponent: fmpq) -> RationalFunction: ...
