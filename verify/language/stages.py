"""`steps=n` on any class: K is a cascade of n stages, each of which is in that class."""

from verify.errors import InputError
from verify.language.syntax import SIZES, STAGE, K, Node, apply, in_order, short
from verify.language.vocabulary import argument_kinds


def of_each_stage(relation: Node, steps: Node, call: Node) -> Node:
    """A class's relation about K, said of each of its stages. `call` is what the user typed."""
    if call.args[-1].op == "of":
        raise InputError(f"'{short(call)}' is a cascade, which is always K. Drop 'of' or 'steps'.")
    (measure, level), *others = in_order(relation) or [(K, K)]
    if set(SIZES) & set(relation.names) - set(call.names) or _needs_an_alphabet(measure):
        raise InputError(
            f"'{short(call)}' has no meaning: the class depends on the input alphabet, and a later "
            "stage has another. Drop 'steps', or name the stages and write, for example, K @ L."
        )
    if others or level.objects or not measure.objects:
        raise InputError(
            f"'{short(call)}' needs a class that bounds one formula in K from above. Define it as "
            "'formula <= level', or drop 'steps'."
        )
    largest = apply("over_stages", measure.substitute({K.text: STAGE}), steps, K)
    return apply("<" if relation.op in ("<", ">") else "<=", largest, level)


def _needs_an_alphabet(measure: Node) -> bool:
    """Whether it counts or orders the inputs, or has a prior, a list or any object but K."""
    return any(
        (node.kind and node != K) or "counted mechanism" in dict(argument_kinds(node))
        for node in measure.walk()
    )
