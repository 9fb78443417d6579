"""A hypothesis about a mechanism, and the kinds of conclusion that a reduction can draw from one.

A class's module has a guarantee, which inherits from each kind below that is true of it and proves
the methods in their docstrings. A reduction asks for a kind, and never for a class by name.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeAlias

from verify.arithmetic import Number, at_most_one
from verify.lazy import late
from verify.model.channels import quaternary
from verify.model.divergences import Matrix, Vector

if TYPE_CHECKING:
    from verify.privacy.cones.cone import Cone
    from verify.privacy.cones.pairwise import PairwiseDp
    from verify.privacy.cones.ray import Ray

Level: TypeAlias = Any  # a formula, until `Guarantee.at` makes it a number
GUARANTEES: list[type["Guarantee"]] = []


class Guarantee(ABC):
    """A frozen dataclass, whose fields are formulas until `at` turns them into numbers.

    `forms` maps each hypothesis that gives the guarantee to the fields, in that hypothesis's names.
    `label` starts the names of its constraints, which certificates hold.
    """

    forms: ClassVar[Mapping[str, tuple[str, ...]]]
    label: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "forms" in vars(cls):
            GUARANTEES.append(cls)

    def __iter__(self) -> Iterator[Any]:
        return (part for part in vars(self).values() if part is not None)

    def at(self, value: Callable[[Any], Number]) -> Self:
        return type(self)(*map(value, self))


class Event(NamedTuple):
    """An output event, as a program's variables or as their values.

    Over the inputs, its probability is at most `top`, at least `bottom` and `mean` on average.
    Two distributions of the output give it `p` and `q`, and a guarantee's own one `envelope`.
    """

    name: str
    top: Any
    bottom: Any
    mean: Any
    p: Any
    q: Any
    envelope: Any


class LinearOnEvents(Guarantee):
    """One linear inequality on each event says all that it says of a mechanism with two outputs."""

    preposition: ClassVar[str] = "of"  # in the constraint's name
    lemmas: ClassVar[Mapping[str, str]] = {}  # unless the inequality explains itself

    @abstractmethod
    def excess_on(self, event: Event, inputs: Number) -> Any:
        """What is at most 0 for every event, or None if nothing is.

        It is affine, does not fall as `top` rises, and does not rise with `bottom`.
        """


class LinearOnTotals(Guarantee):
    """It bounds `top` and `bottom`, the sums over the columns of their largest and least entry."""

    @abstractmethod
    def excesses_on_totals(self, top: Any, bottom: Any, inputs: Number) -> Mapping[str, Any]:
        """What is at most 0, by the ending of the constraint's name.

        None falls as `top` rises, or rises with `bottom`. So post-processing keeps them.
        """

    def largest_ratio(self) -> Number | None:
        """A bound on top / bottom for any number of inputs."""
        return None


class Dominated(Guarantee):
    """Any two rows are an image of the same pair. So post-processing keeps it."""

    @abstractmethod
    def dominating_rows(self) -> Matrix:
        """That pair: a row whose first half is at least its reverse's, and that reverse."""

    @abstractmethod
    def extremes(self) -> tuple[Number, Number]:
        """The pair's largest finite likelihood ratio, and the mass on which it is infinite."""


class HockeyStickBetweenRows(Guarantee):
    """E_a is at most delta in both directions, between the two rows of each of some pairs."""

    a: Level
    delta: Level

    @abstractmethod
    def pairs(self, inputs: int) -> Iterable[tuple[int, int]]: ...


@dataclass(frozen=True)
class BetweenAllRows(HockeyStickBetweenRows, Dominated):
    """The pairs are all that there are."""

    a: Level
    delta: Level

    def pairs(self, inputs: int) -> Iterable[tuple[int, int]]:
        return combinations(range(inputs), 2)

    def dominating_rows(self) -> Matrix:
        """The quaternary mechanism.

        Two rows have E_a <= delta both ways, which cuts a polygon out of the plane of tests. These
        rows have all of its tests, so by Blackwell's theorem any two are an image of them.
        """
        return quaternary(self.a, at_most_one(self.delta))

    def extremes(self) -> tuple[Number, Number]:
        return self.a, at_most_one(self.delta)


class BetweenNeighbours(HockeyStickBetweenRows):
    """The pairs are the edges of a graph, or with none the consecutive inputs."""

    graph: Matrix | None

    def pairs(self, inputs: int) -> Iterable[tuple[int, int]]:
        return late("verify.model.known_inputs", "edges")(inputs, self.graph)


class RatioInColumns(Guarantee):
    """K(y|x) <= a KR(y) for each input x that can occur, and each prior R above some floors."""

    a: Number

    @abstractmethod
    def floors(self, counts: Sequence[Number]) -> Vector:
        """The least mass of each row under those priors. Row x stands for counts[x] inputs."""


class Rays(NamedTuple):
    rays: Sequence["Ray"]
    budget: Number  # for the rays' excesses, between each two rows
    spare: Number  # any one ray with this weight, and the rest as one column, is private


class MadeOfRays(Guarantee):
    """Every column splits into finitely many shapes, with no loss of privacy. `a` is e^eps.

    Averaging rows keeps the class. If it `survives_mixing`, so does any channel put before it.
    """

    survives_mixing: ClassVar[bool]
    a: Number

    @property
    def is_pure(self) -> bool:
        """Whether the budget is 0."""
        return True

    @abstractmethod
    def rays(self, counts: Sequence[Number]) -> Rays:
        """Row x stands for counts[x] inputs."""


class Polyhedral(Guarantee):
    """On a known alphabet it is a polyhedron, which grows with each of its numbers."""

    binds_all_rows: ClassVar[bool] = True

    @abstractmethod
    def on(self, inputs: int) -> "Cone | PairwiseDp":
        """Those constraints. The fields must be rational."""


class BoundsOutputRatio(Guarantee):
    """With a floor on both input distributions, it bounds the likelihood ratio of the outputs."""

    @abstractmethod
    def output_ratio(self, floor: Number, inputs: Number) -> Number:
        """The bound, which is infinite if the floor is too low."""
