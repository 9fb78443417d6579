"""A proof on a pair, for people: its multipliers or its event, and the arguments they leave."""

from collections.abc import Iterator

from verify.checker.calculus import Account
from verify.checker.pairs import Case, Taken
from verify.checker.pairs.event import Event
from verify.checker.pairs.multipliers import Dual
from verify.checker.pairs.written import Ratio
from verify.checker.proofs import Proof
from verify.language.syntax import Node, apply, name
from verify.results.calculus.argument import ALGEBRA, argument_blocks
from verify.results.calculus.cases import OTHER_CASES, reduction_blocks
from verify.results.calculus.conditions import hypotheses
from verify.results.calculus.readable import readable
from verify.results.document import Block, Line, heading, joined, listed, paragraph

_SHARED = (
    " Here P' and Q' are what is left of P and Q without their shared part, and every two of the "
    "four keep the limits between the rows."
)


def pair_proof_blocks(proof: Proof) -> Iterator[Block]:
    """The longest case comes first. That of an infinite target repeats one, and is left out."""
    argued = [case for case in proof.details if case.account]
    argued.sort(key=lambda case: -sum(len(str(taken.choice)) for taken in case.taken))
    for position, case in enumerate(argued, 1):
        yield heading("Proof" if len(argued) == 1 else f"Case {position}")
        yield from _case(case)
    yield from (heading("Conclusion"), paragraph(OTHER_CASES), paragraph(ALGEBRA))


def _case(case: Case) -> Iterator[Block]:
    assert case.statement
    assert case.account
    left = case.statement
    yield from reduction_blocks(case.region, left)
    for taken in case.taken:
        if isinstance(taken.route, Event):
            yield from _event(taken.route, taken)
        else:
            yield from _dual(taken.route, taken)
        left = taken.step.left or left
    yield paragraph("The claim then follows from this.")
    yield from argument_blocks(case.account, left.goal)


def _orders(taken: Taken) -> Iterator[Block]:
    for family, order in taken.step.shown["orders"].items():
        yield paragraph(f"Of the limits on {family}, take the Renyi order ", order, ".")


def _event(event: Event, taken: Taken) -> Iterator[Block]:
    (first, second), shown = event.problem.pair, taken.step.shown
    words: list[str | Node] = ["The best event has the mass ", event.p, " under ", first, " and "]
    words += [shown["q"] or event.q, " under ", second, "."]
    if event.value:
        found = shown["found"].substitute({event.q.text: shown["q"]} if shown["q"] else {})
        words += [" So ", apply("==", event.value, found), "."]
    yield from (paragraph(*words), *_orders(taken))
    if shown["used"]:
        yield paragraph("Merged into that event and its complement, the pair still has")
        yield listed([relation] for relation in shown["used"])
    yield from _side_conditions(taken, 0)


def _dual(dual: Dual, taken: Taken) -> Iterator[Block]:
    letter, on_letters, shown = dual.letter, taken.accounts[0], taken.step.shown
    domain = on_letters.claim.domain
    masses: list[Line] = [[mass, " under ", name(key)] for key, mass in letter.masses.items()]
    opening = "The distributions are equal. " * (not letter.variables) + "Up to a factor"
    yield paragraph(
        f"{opening}, a letter has the mass ",
        *joined(masses, ", "),
        ".",
        *[_SHARED] * (len(masses) > 2),
        *([" Here ", *hypotheses(domain), "."] if letter.existing else []),
    )
    yield from _orders(taken)
    if shown["rows"]:
        yield paragraph("Over the letters,")
        yield listed(
            ["the sum of ", term, " is 1" if term in letter.masses.values() else " is at most "]
            + [bound] * (term not in letter.masses.values())
            + ["   times ", weight]
            for weight, term, bound in shown["rows"]
        )
    yield paragraph("With these multipliers every letter has this inequality.")
    yield from argument_blocks(on_letters, taken.step.premises[0].goal)
    yield from _side_conditions(taken, 1)
    is_ratio = isinstance(dual.problem.objective, Ratio)
    ending = "So the hockey stick is small enough, and " if is_ratio else "Summed, that gives "
    assert dual.value
    yield paragraph(ending, apply("<=", dual.value, readable(shown["bound"], domain)), ".")


def _side_conditions(taken: Taken, first: int) -> Iterator[Block]:
    pairs = list(zip(taken.step.premises, taken.accounts, strict=True))[first:]
    if plain := dict.fromkeys(premise.goal for premise, account in pairs if _is_algebra(account)):
        yield paragraph("By algebra, ", *joined(([goal] for goal in plain), " and "), ".")
    for premise, account in pairs:
        if not _is_algebra(account):
            yield paragraph("It also takes this.")
            yield from argument_blocks(account, premise.goal)


def _is_algebra(account: Account) -> bool:
    return account.rule == "algebra"
