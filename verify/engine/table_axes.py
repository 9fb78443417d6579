"""Which alphabets a statement's tables lie on, so that the right labels are matched."""

from collections.abc import Mapping, Sequence
from itertools import count

from verify.language.alphabets import Axes, shared_axes
from verify.language.classes import expanded
from verify.language.objects import with_objects
from verify.language.syntax import MECHANISM, OPERATIONS, STANDARD_OBJECTS, Node, named_object


def table_axes(formulas: Sequence[Node], kinds: Mapping[str, str]) -> dict[str, Axes]:
    """Empty for a standard statement, whose tables all lie on `inputs` and `outputs`."""
    written = list(map(expanded, with_objects(formulas)))
    objects = (x for f in written for x in f.walk() if x.op == "object" or x.op in OPERATIONS)
    if all(node.text in STANDARD_OBJECTS for node in objects):
        return {}
    matrices = {n: named_object(n, MECHANISM) for n in kinds if kinds[n] in ("matrix", "graph")}
    numbers = count()

    def named(node: Node) -> Node | None:
        """Lists of one length need not share labels, so each gets alphabets of its own."""
        is_table = node.op == "list" and node.kind
        return named_object(f"list {next(numbers)}", str(node.kind)) if is_table else None

    return shared_axes([formula.rewrite(named).substitute(matrices) for formula in written])
