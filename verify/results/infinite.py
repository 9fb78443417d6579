"""Why a divergence is infinite on a witness."""

from verify.arithmetic import is_infinite
from verify.language.evaluate import Scope
from verify.language.syntax import DISTRIBUTION, Node
from verify.language.vocabulary import quantities
from verify.results.numbers import brief


def why_infinite(formula: Node, scope: Scope) -> str | None:
    """A letter that one distribution gives and the other never does."""
    for quantity in quantities(formula):
        pair = [arg for arg in quantity.args if arg.kind == DISTRIBUTION and arg.objects]
        if len(pair) != 2 or not is_infinite(scope(quantity)):
            continue
        for first, second in (pair, pair[::-1]):
            masses = zip(*(scope.argument("letters", x) for x in (first, second)), strict=True)
            for index, (p, q) in enumerate(masses, start=1):
                if p > 0 and q == 0:
                    letter = f"{'output' if first.op == '@' else 'input'} {index}"
                    return f"{letter} has mass {brief(p)} under {first} and 0 under {second}"
    return None
