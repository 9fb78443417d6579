"""Tell the names of distributions and mechanisms from those of numbers, by where they stand."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from verify.errors import InputError
from verify.language.syntax import (
    DISTRIBUTION,
    MECHANISM,
    OPERATIONS,
    OVER_PAIRS,
    ROWS,
    SIZES,
    STANDARD_OBJECTS,
    Node,
    apply,
    named_object,
    short,
)
from verify.language.vocabulary import OBJECT_KINDS, argument_kinds

_WITNESS_KEYS = ("parameters", "counts", "stages")
_BOUND_ROWS = dict(zip("AB", ROWS, strict=True))


def with_objects(formulas: Sequence[Node]) -> Sequence[Node]:
    """The formulas of one statement, with objects for their names and mixtures for their sums."""
    if all(map(_is_standard, formulas)):
        return formulas
    reader = _Reader()
    for is_last in (False, False, True):  # a later formula may say what an earlier name is
        reader.guesses = is_last
        found = list(map(reader.formula, formulas))
    named = {text: named_object(text, kind) for text, kind in reader.kinds.items()}
    return [formula.substitute(named) for formula in found]


@lru_cache(maxsize=256)
def _is_standard(formula: Node) -> bool:
    """Whether every object is a list, K, P, Q, KP or KQ, be it typed as a name or not."""
    if not formula.objects <= STANDARD_OBJECTS.keys():
        return False
    if formula.op == "==" and not all(side.kind or not side.objects for side in formula.args):
        return False
    return all(
        node.op not in OVER_PAIRS
        and (node.op not in OPERATIONS or node.text in STANDARD_OBJECTS)
        and all(arg.kind for kind, arg in argument_kinds(node) if kind in OBJECT_KINDS)
        for node in formula.walk()
        if node.args
    )


class _Reader:
    def __init__(self) -> None:
        self.kinds: dict[str, str] = {}
        self.guesses = (
            False  # whether to take the factor with a capital, or the last, for the object
        )

    def formula(self, formula: Node) -> Node:
        if formula.op == "==" and (kind := self._kind_of_equation(formula)):
            return apply("==", *(self._object(side, kind, formula) for side in formula.args))
        return formula.rewrite(self._call)

    def _kind_of_equation(self, equation: Node) -> str | None:
        return next((k for x in equation.args if x.op != "list" and (k := self._kind(x))), None)

    def _kind(self, node: Node) -> str | None:
        """What a formula is already known to be, if it is an object."""
        if node.op == "name":
            return self.kinds.get(node.text)
        if node.op in ("+", "-", "*", "/", "product"):
            return next(filter(None, map(self._kind, node.args)), None)
        if node.op in ("@", "product of copies"):
            return self._kind(node.args[0])
        return node.kind

    def _call(self, call: Node) -> Node | None:
        arguments = argument_kinds(call)
        if not arguments:
            return None
        return apply(call.op, *(self._argument(kind, arg, call) for kind, arg in arguments))

    def _argument(self, kind: str, arg: Node, call: Node) -> Node:
        if kind == "of two rows":
            return self.formula(arg.substitute(_BOUND_ROWS))
        if arg.op == "of":
            return apply("of", self._object(arg.args[0], MECHANISM, call))
        return self._object(arg, OBJECT_KINDS[kind], call) if kind in OBJECT_KINDS else arg

    def _object(self, node: Node, kind: str, call: Node) -> Node:
        op, args = node.op, node.args
        if op == "name" and node.text not in SIZES:
            if self.kinds.setdefault(node.text, kind) == kind:
                return named_object(node.text, kind)
        elif op == "@":
            return apply(
                op, self._object(args[0], kind, call), self._object(args[1], MECHANISM, call)
            )
        elif op in OPERATIONS and (kind == MECHANISM or not op.startswith("joint")):
            parts = args[:1] if op.endswith("copies") else args
            return apply(op, *(self._object(x, kind, call) for x in parts), *args[len(parts) :])
        elif op in ("+", "-", "*", "/"):
            from verify.language import mixtures

            terms = list(mixtures.terms(node, self._kind, self.guesses))
            if not all(part for _, part in terms):
                return node
            return mixtures.mixed([(w, self._object(x, kind, call)) for w, x in terms if x])
        elif op == "list" or node.kind == kind:
            return node
        raise wrong_object(node, kind, call)


def wrong_object(node: Node, kind: str, call: Node) -> InputError:
    choices = "P, Q, KP, KQ, P @ L" if kind == DISTRIBUTION else "K, K @ L, joint(K, L)"
    return InputError(
        f"'{short(node)}' in '{short(call)}' must be a {kind}. Write {choices}, a mixture, a list "
        "in square brackets, or a name that stands for nothing else."
    )


def require_plain_names(kinds: Mapping[str, str | None]) -> None:
    """KR looks like the output of K on R, and must not pass for a distribution of its own."""
    for text in kinds.keys() & _WITNESS_KEYS:
        raise InputError(
            f"'{text}' is a key of every witness, and cannot name an object. Rename it."
        )
    known = {**{text: node.kind for text, node in STANDARD_OBJECTS.items()}, **kinds}
    for text in (text for text, kind in kinds.items() if kind == DISTRIBUTION):
        for mechanism, source in ((text[:cut], text[cut:]) for cut in range(1, len(text))):
            has_mechanism = known.get(mechanism) == MECHANISM and source[0].isupper()
            has_source = known.get(source) == DISTRIBUTION and mechanism.isupper()
            if known.get(mechanism) == DISTRIBUTION and known.get(source) == MECHANISM:  # as in PK
                mechanism, source, has_source = source, mechanism, True
            if has_mechanism or has_source:
                raise InputError(
                    f"'{text}' would be a distribution of its own: only KP and KQ are short for an "
                    f"output. Write {source} @ {mechanism}, or choose another name."
                )
