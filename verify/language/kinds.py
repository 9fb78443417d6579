"""Check that each part of a formula is the kind of thing that its place needs.

The check also collects the natural domains: the relations that those places impose.
"""

from collections.abc import Iterable, Iterator

from verify.arithmetic.notation import RELATIONS
from verify.errors import InputError
from verify.language.classes import expanded
from verify.language.domains import DOMAINS, Condition, domain
from verify.language.objects import wrong_object
from verify.language.syntax import (
    KEYWORDS,
    MECHANISM,
    OPERATIONS,
    Node,
    compares_objects,
    short,
)
from verify.language.vocabulary import (
    CLASSES,
    OBJECT_KINDS,
    QUANTITIES,
    argument_kinds,
    quantities,
)
from verify.lazy import late

TABLES = ("matrix", "graph", "queries")
_table, _literal, _probabilities = (
    late("verify.language.literals", name) for name in ("table", "literal_object", "probabilities")
)


def conditions(formula: Node) -> Iterator[Condition]:
    """The natural domains of a relation, a class or an expression."""
    if formula.op in CLASSES:
        yield from _arguments(formula, argument_kinds(formula))
        if "number" in CLASSES[formula.op].kinds:  # its place in the definition gives its domain
            yield from conditions(expanded(formula))
    elif compares_objects(formula):
        lists_last = sorted(formula.args, key=lambda side: side.op == "list")
        kind = next(side.kind for side in lists_last if side.kind)
        yield from _arguments(formula, [(kind, side) for side in formula.args])
    else:
        for side in formula.args if formula.op in RELATIONS else (formula,):
            yield from scalar(side, formula)


def scalar(node: Node, whole: Node) -> Iterator[Condition]:
    if node.kind == MECHANISM and node.text.islower():
        raise InputError(
            f"'{node}' is a number in '{short(whole)}', and elsewhere a mechanism. Rename one, or "
            f"for copies write joint(K, times={node})."
        )
    if node.kind or node.op in CLASSES or node.op in OPERATIONS:
        raise InputError(
            f"'{short(node)}' stands where a number is needed, in '{short(whole)}'. Use a "
            "quantity such as TV(P, Q) or eta_TV(K), and give each class as its own hypothesis."
        )
    if node.op in QUANTITIES:
        yield from _arguments(node, argument_kinds(node))
    else:
        for arg in node.args:
            yield from scalar(arg, node)


def _arguments(call: Node, arguments: Iterable[tuple[str, Node]]) -> Iterator[Condition]:
    for kind, given in arguments:
        arg = given.args[0] if given.op in KEYWORDS else given
        if kind == "of two rows":
            _check_two_rows(arg, call)
        if kind in ("of two rows", "of a stage"):
            yield from scalar(arg, call)
        elif inner := quantities(arg):
            raise InputError(
                f"'{inner[0].text}' is used inside '{short(call)}', whose arguments may only "
                "hold parameters. Bound it by a parameter in a hypothesis, and use that."
            )
        elif kind in OBJECT_KINDS:
            yield from _object(OBJECT_KINDS[kind], arg, call)
        elif kind in TABLES:
            yield from _table(kind, arg, call, scalar)
        else:
            yield from scalar(arg, call)
            yield from domain(kind, arg) if kind in DOMAINS else ()
            if kind == "function":
                from verify.language.generators import check_generator

                check_generator(arg, call)


def _check_two_rows(measure: Node, call: Node) -> None:
    objects = {node.op for node in measure.walk() if node.kind}
    if objects - {"mixture"} != {"row"}:
        raise InputError(
            f"The first argument of '{short(call)}' must speak of the rows A and B or their "
            "mixtures, and of no other distribution or mechanism. Write, for example, "
            "between_rows(chi2(A, B), K)."
        )
    if call.op == "against_prior" and not all(map(_is_divergence, quantities(measure))):
        raise InputError(
            f"The first argument of '{short(call)}' may hold only divergences between the "
            "posterior A, the prior B and their mixtures. Write, for example, "
            "against_prior(KL(A, B), P, K)."
        )


def _is_divergence(quantity: Node) -> bool:
    """Then it has the same value when inputs with equal rows are given as one."""
    return QUANTITIES[quantity.op].kinds.count("distribution") == 2


def _object(kind: str, node: Node, call: Node) -> Iterator[Condition]:
    if node.op == "list":
        yield from _literal(kind, node, call, scalar)
        return
    if node.kind != kind:
        raise wrong_object(node, kind, call)
    for position, arg in enumerate(node.args):
        is_weight = node.op == "mixture" and position % 2 == 0
        is_count = node.op.endswith("copies") and position == 1
        if is_weight or is_count:
            yield from scalar(arg, node)
            yield from domain("a number of copies", arg) if is_count else ()
        else:
            yield from _object(MECHANISM if node.op == "@" and position else kind, arg, call)
    if node.op == "mixture":
        yield from _probabilities(f"The mixture {short(node)}", node.args[::2])
