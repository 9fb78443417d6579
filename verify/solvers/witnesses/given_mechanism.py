"""The worst pair of inputs for one given mechanism."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from verify.arithmetic import below
from verify.language.syntax import K, Node
from verify.model.channels import push
from verify.model.instance import Instance
from verify.reductions.facts import Facts
from verify.reductions.fixed_divergence import placed_sum, placements
from verify.reductions.fixed_mechanism import candidates
from verify.reductions.program import Solution
from verify.reductions.reduction import Value
from verify.reductions.terms import letter_term
from verify.solvers.witnesses.coefficients import of_contracted
from verify.solvers.witnesses.roles import in_roles


def of_hockey_stick(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    _, i, j, x, y = max(candidates(target, facts, value), key=lambda found: below(found[0]))
    inputs = range(len(facts.objects[K.text].args))
    p, q = (tuple({i: w, j: 1 - w}.get(k, fmpq(0)) for k in inputs) for w in (y, x))
    yield in_roles(None, p, q)


def of_divergence(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    rows, term = facts.matrix(value), letter_term(target, value)
    if found := list(placements(rows, facts, value)):
        pair, places = max(found, key=lambda placed: below(placed_sum(term, rows, *placed), 160))
        sent = [[fmpq(x == place) for x in range(len(rows))] for place in places]
        yield in_roles(None, push(pair.p, sent), push(pair.q, sent))
    yield from of_contracted(target, facts, value, solutions)
