"""The alphabets of a statement's objects, inferred from the way in which they are used.

Only an alphabet's size matters. It is a name, which may have any size, the length of a list, or a
product of alphabets. Two objects share an alphabet only where some formula needs them to, so each
ranges over everything that fits. In a *standard* statement, which has no objects but lists, K, P,
Q, KP and KQ, the three always share the alphabet `inputs`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from operator import attrgetter
from typing import NamedTuple, NoReturn, TypeAlias

from verify.errors import InputError, TooLarge
from verify.language.domains import Condition, domain
from verify.language.objects import require_plain_names
from verify.language.parser import marked
from verify.language.syntax import (
    MECHANISM,
    OPERATIONS,
    SIZES,
    STANDARD_OBJECTS,
    K,
    Node,
    apply,
    compares_objects,
    name,
    number,
    short,
)
from verify.language.tokens import Token
from verify.language.vocabulary import argument_kinds
from verify.model.instance import Instance

_MAX_COPIES = 64  # where the size of a product is needed
_KIND = attrgetter("kind")


class Product(NamedTuple):
    factors: tuple["Alphabet", ...]
    times: Node | None = None  # copies of the one factor


Alphabet: TypeAlias = str | int | Product
Axes: TypeAlias = tuple[Alphabet, ...]  # a distribution's alphabet, or a mechanism's two


@dataclass(frozen=True)
class Alphabets:
    axes: Mapping[str, Axes]  # of each object that a witness must have
    sizes: Mapping[str, Alphabet]  # what `inputs` and `outputs` are the sizes of
    lengths: Sequence[int]  # of the lists
    is_standard: bool
    may_merge_inputs: bool  # whether an instance may give equal inputs as one, with a count

    def conditions(self) -> Iterator[Condition]:
        """What the lengths of the lists say."""
        for length in dict.fromkeys(self.lengths):
            yield from domain("inputs", number(length), "the number of letters")
        for which, size in self.sizes.items():
            if isinstance(size, int):
                complaint = f"The sizes disagree: a list makes {which} = {size}. Make them match."
                yield Condition(apply("==", name(which), number(size)), complaint)

    def of(self, node: Node) -> Axes:
        """The axes of an object that is part of the statement."""
        return _Inference(self.axes).axes_of(node)

    def extended(self, formulas: Sequence[Node]) -> "Alphabets":
        """The same with more formulas, which must fit the alphabets as they are."""
        nodes, inference = _compound(formulas), _Inference(self.axes)
        inference.equal = {which: x for which, x in self.sizes.items() if which != x}
        before = dict(inference.equal)
        for node in nodes:
            inference.match_arguments(node)
            if node.kind and node.op != "row":
                inference.axes_of(node)
        inference.match_floors(nodes)
        if inference.equal != before:
            raise InputError("It needs two alphabets to be the same.")
        if 1 in inference.lengths:
            raise InputError("It has an alphabet of one letter.")
        is_plain = all(node.text in STANDARD_OBJECTS for node in nodes if node.op in OPERATIONS)
        lengths = [*self.lengths, *inference.lengths]
        is_standard, may_merge = self.is_standard and is_plain, self.may_merge_inputs and is_plain
        return Alphabets(self.axes, self.sizes, lengths, is_standard, may_merge)

    def sizes_in(self, instance: Instance) -> dict[str, int]:
        """The size of each named alphabet on which one of the instance's objects lies."""
        return {
            alphabet: size
            for key in self.axes
            if key in instance.objects
            for alphabet, size in zip(self.axes[key], instance.shape(key), strict=False)
            if isinstance(alphabet, str)
        }


def size_of(alphabet: Alphabet, sizes: Mapping[str, int], value: Callable[[Node], int]) -> int:
    """`sizes` has the named alphabets, and `value` gives a number of copies."""
    if not isinstance(alphabet, Product):
        return sizes[alphabet] if isinstance(alphabet, str) else alphabet
    if (times := value(alphabet.times) if alphabet.times else 1) > _MAX_COPIES:
        raise TooLarge(f"an object may be given on up to {_MAX_COPIES} copies of an alphabet")
    return prod(size_of(factor, sizes, value) for factor in alphabet.factors) ** times


def infer_alphabets(formulas: Sequence[Node], names: Iterable[str]) -> Alphabets:
    """For formulas whose classes are written out, and the names that were typed."""
    nodes = _compound(formulas)
    objects = {node.text: node for node in nodes if node.op == "object"}
    made = [node for node in nodes if node.op in OPERATIONS]
    is_standard = all(node.text in STANDARD_OBJECTS for node in (*objects.values(), *made))
    inference = _Inference(_standard_axes(objects) if is_standard else _own_axes(objects))
    inference.keeps_sizes_apart = is_standard
    for node in nodes:
        inference.match_arguments(node)
    inference.match_floors(nodes)
    inference.carry_sizes(names)
    axes = {key: tuple(map(inference.resolved, found)) for key, found in inference.axes.items()}
    sizes = {which: inference.resolved(which) for which in SIZES}
    require_plain_names({key: objects[key].kind for key in objects})
    inputs = sizes["inputs"]
    may_merge = is_standard or (
        all(node.op == "@" and node.kind != MECHANISM for node in made)
        and all(found[0] == inputs and inputs not in found[1:] for found in axes.values())
    )
    return Alphabets(axes, sizes, inference.lengths, is_standard, may_merge)


def shared_axes(formulas: Sequence[Node]) -> dict[str, Axes]:
    """The axes of each named object, which are shared only where a formula joins them."""
    nodes = _compound(formulas)
    inference = _Inference(_own_axes({node.text: node for node in nodes if node.op == "object"}))
    for node in nodes:
        inference.match_arguments(node)
    return {key: tuple(map(inference.resolved, found)) for key, found in inference.axes.items()}


def _compound(formulas: Sequence[Node]) -> list[Node]:
    """Objects and their uses. Equations come first: a list may size a product's factors."""
    parts = [part for formula in formulas for part in formula.walk()]
    nodes = [x for x in parts if x.kind or x.op in OPERATIONS or any(map(_KIND, x.args))]
    return sorted(nodes, key=lambda node: not compares_objects(node))


def _standard_axes(objects: Mapping[str, Node]) -> dict[str, Axes]:
    return {key: SIZES if key == K.text else SIZES[:1] for key in sorted(objects)}


def _own_axes(objects: Mapping[str, Node]) -> dict[str, Axes]:
    """K comes first, or else the first mechanism, and lends its axes the names of the sizes."""
    ordered = sorted(objects.values(), key=lambda node: (node != K, node.kind != MECHANISM))
    axes: dict[str, Axes] = {}
    for node in ordered:
        names = [f"{which} of {node}" for which in SIZES] if axes else SIZES
        axes[node.text] = tuple(names[: 1 + (node.kind == MECHANISM)])
    return axes


class _Inference:
    """Unification. `equal` maps a named alphabet to the one that it has turned out to be."""

    def __init__(self, axes: Mapping[str, Axes]) -> None:
        self.axes = dict(axes)
        self.equal: dict[str, Alphabet] = {}
        self.lengths: list[int] = []
        self.keeps_sizes_apart = False

    def resolved(self, alphabet: Alphabet) -> Alphabet:
        if isinstance(alphabet, str):
            return self.resolved(self.equal[alphabet]) if alphabet in self.equal else alphabet
        if isinstance(alphabet, int):
            return alphabet
        return _product(list(map(self.resolved, alphabet.factors)), alphabet.times)

    def axes_of(self, node: Node) -> Axes:
        op, args = node.op, node.args
        if op == "object":
            return self.axes[node.text]
        if op == "list":
            lengths = (len(args), len(args[0].args)) if node.kind == MECHANISM else (len(args),)
            self.lengths += lengths
            return lengths
        parts = [arg for arg in args if arg.kind]
        first, *rest = found = list(map(self.axes_of, parts))
        times = args[1] if op.endswith("copies") else None
        if op == "@":
            self._match(first[-1], rest[0][0], node, parts[1])
            return (*first[:-1], rest[0][1])
        shared = {"mixture": len(first), "joint": 1, "joint of copies": 1}.get(op, 0)
        for axes, part in zip(rest, parts[1:], strict=True):
            for axis in range(shared):
                self._match(first[axis], axes[axis], node, part)
        apart = list(zip(*found, strict=True))[shared:]
        return (*first[:shared], *(_product(factors, times) for factors in apart))

    def match_arguments(self, call: Node) -> None:
        """The objects of one call share their first axis, and its matrices their second too."""
        sides = [("", side) for side in call.args] if compares_objects(call) else []
        seen: list[Alphabet] = []
        for kind, arg in argument_kinds(call) or sides:
            arg = arg.args[0] if kind == "queries" and arg.op == "list" else arg
            axes = self.axes_of(arg) if arg.kind else ()
            for axis, alphabet in enumerate(axes):
                axis = 0 if kind == "graph" else axis
                seen += [alphabet] * (axis == len(seen))
                self._match(seen[axis], alphabet, call, arg)

    def match_floors(self, nodes: Sequence[Node]) -> None:
        """A floor on the prior is about `inputs`."""
        for call in nodes:
            kinds = dict(argument_kinds(call))
            if "a floor on the prior" in kinds:
                alphabet = self.axes_of(mechanism := kinds["counted mechanism"])[0]
                if mechanism.objects and self.resolved(alphabet) != self.resolved("inputs"):
                    _refuse(call, mechanism, "A floor on the prior needs a mechanism on `inputs`")
                self._match("inputs", alphabet, call, mechanism)

    def carry_sizes(self, names: Iterable[str]) -> None:
        """Only an object can carry a size in a witness."""
        needed = {*names, *self.equal}
        carried = {alphabet for axes in self.axes.values() for alphabet in axes}
        if any(which in needed and which not in carried for which in SIZES):
            self.axes[K.text] = SIZES

    def _match(self, first: Alphabet, second: Alphabet, call: Node, arg: Node) -> None:
        if first == second:
            return
        if self.keeps_sizes_apart and {first, second} == set(SIZES):
            raise InputError(
                f"'{short(call)}' mixes the input alphabet with the output alphabet. Compare P "
                "with Q, or KP with KQ. For a mechanism from an alphabet to itself, call it L."
            )
        first, second = sorted(map(self.resolved, (first, second)), key=_yields)
        if isinstance(first, str) and first != second and first not in alphabet_names(second):
            self.equal[first] = second
        elif isinstance(first, Product) and isinstance(second, Product) and _alike(first, second):
            for pair in zip(first.factors, second.factors, strict=True):
                self._match(*pair, call, arg)
        elif first != second:
            _refuse(call, arg, f"The sizes {_words(first)} and {_words(second)} disagree")


def _yields(alphabet: Alphabet) -> int:
    """The alphabet that comes first gives up its name."""
    return 3 if not isinstance(alphabet, str) else {"inputs": 2, "outputs": 1}.get(alphabet, 0)


def _product(factors: Sequence[Alphabet], times: Node | None) -> Alphabet:
    if times is not None and times.op == "number" and times.value in range(1, 9):
        factors, times = list(factors) * int(times.value), None
    if times is None:
        nested = (x.factors if isinstance(x, Product) and not x.times else (x,) for x in factors)
        factors = [factor for group in nested for factor in group]
        if all(isinstance(factor, int) for factor in factors):
            return prod(factor for factor in factors if isinstance(factor, int))
    return factors[0] if times is None and len(factors) == 1 else Product(tuple(factors), times)


def _alike(first: Product, second: Product) -> bool:
    return first.times == second.times and len(first.factors) == len(second.factors)


def alphabet_names(alphabet: Alphabet) -> Iterator[str]:
    if isinstance(alphabet, Product):
        yield from (found for factor in alphabet.factors for found in alphabet_names(factor))
    elif isinstance(alphabet, str):
        yield alphabet


def _words(alphabet: Alphabet) -> str:
    if not isinstance(alphabet, Product):
        return str(alphabet)
    inside = " * ".join(map(_words, alphabet.factors))
    return f"({inside})^{alphabet.times}" if alphabet.times else f"({inside})"


def _refuse(call: Node, arg: Node, problem: str) -> NoReturn:
    start = max(call.text.rfind(arg.text), 0)
    shown = marked(call.text, Token("name", arg.text, start, start + len(arg.text)))
    raise InputError(f"{problem} in:\n{shown}\nMake the alphabets match.")
