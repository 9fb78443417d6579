"""A proof on a pair, for people: its multipliers or its event, and the arguments they leave."""

from collections.abc import Iterator

from verify.checker.pairs import PairCase, Taken
from verify.checker.pairs.attained import level_names, masses_of
from verify.checker.pairs.event import EventBound
from verify.checker.pairs.multipliers import PairDual
from verify.checker.pairs.written import WrittenRatio
from verify.checker.proofs import Proof
from verify.language.building import minus
from verify.language.syntax import ONE, ZERO, Node, apply, name
from verify.reductions.question import Question
from verify.results.calculus.argument import ALGEBRA, Numbered, argument_blocks
from verify.results.calculus.cases import OTHER_CASES, case_blocks
from verify.results.calculus.readable import readable
from verify.results.document import TIMES, Block, Line, heading, joined, listed, paragraph

_SHARED = (
    " Here P' and Q' are what is left of P and Q without their shared part, and every two of the "
    "four keep the limits between the rows."
)


def pair_proof_blocks(proof: Proof) -> Iterator[Block]:
    """The longest case comes first. That of an infinite target repeats one, and is left out."""
    argued = [case for case in proof.details if case.account]
    argued.sort(key=lambda case: -sum(len(str(taken.choice)) for taken in case.taken))
    yield from case_blocks(argued, _case)
    yield from (heading("Conclusion"), paragraph(OTHER_CASES), paragraph(ALGEBRA))


def _case(case: PairCase) -> Iterator[Block]:
    assert case.statement
    assert case.account
    left, told = case.statement, []
    numbered: Numbered = []
    for taken in case.taken:
        if isinstance(taken.route, EventBound):
            yield from _event(taken.route, taken, numbered)
            told = taken.step.shown["used"]
        else:
            yield from _dual(taken.route, taken, numbered)
        left = taken.step.left or left
    is_empty = any(isinstance(x.route, EventBound) and x.route.p == ZERO for x in case.taken)
    if is_empty and case.account.rule == "algebra" and not told:
        yield paragraph("The claim is then ", left.goal, ", which holds by algebra.")
    else:
        yield from argument_blocks(case.account, left.goal, numbered, told)


def _orders(taken: Taken) -> Iterator[Block]:
    for family, order in taken.step.shown["orders"].items():
        yield paragraph(f"Of the limits on {family}, take the Renyi order ", order, ".")


def _event(event: EventBound, taken: Taken, numbered: Numbered) -> Iterator[Block]:
    (first, second), shown = event.problem.pair, taken.step.shown
    words: list[str | Node] = ["The best event has the mass ", event.p, " under ", first, " and "]
    words += [shown["q"] or event.q, " under ", second, "."]
    if event.value:
        found = shown["found"].substitute({event.q.text: shown["q"]} if shown["q"] else {})
        words += [" So ", apply("==", event.value, found), "."]
    yield from (paragraph(*words), *_orders(taken), *_side_conditions(taken, 0, numbered))
    if shown["used"]:
        yield paragraph("On that event and its complement, the hypotheses say that")
        yield listed([relation] for relation in shown["used"])


def _dual(dual: PairDual, taken: Taken, numbered: Numbered) -> Iterator[Block]:
    on_letters, shown = taken.accounts[0], taken.step.shown
    yield from (paragraph(*_letter(dual)), *_orders(taken))
    if shown["rows"]:
        yield paragraph("The means under ", dual.problem.pair[1], " and their multipliers are:")
        masses = dual.letter.masses.values()
        yield listed(
            ["the mean of ", term, " is " if term in masses else " is at most ", bound, TIMES, y]
            for y, term, bound in shown["rows"]
        )
    yield paragraph("Every letter has this inequality.")
    yield from argument_blocks(on_letters, taken.step.premises[0].goal, numbered)
    yield from _side_conditions(taken, 1, numbered)
    is_ratio = isinstance(dual.problem.objective, WrittenRatio)
    opening = "Its mean " + "keeps the hockey stick within delta, and so " * is_ratio + "gives "
    assert dual.value
    bound = readable(shown["bound"], on_letters.claim.domain)
    yield paragraph(opening, apply("<=", dual.value, bound), ".")


def _letter(dual: PairDual) -> Line:
    letter, (first, second) = dual.letter, dual.problem.pair
    if not letter.variables:
        return ["The distributions are equal, so every likelihood ratio is 1."]
    others = (key for key in letter.masses if key != second.text)
    ratios: list[Line] = [[letter.masses[key], " for ", name(key)] for key in others]
    words = ["A letter's likelihood ratio against ", second, " is ", *joined(ratios, ", "), "."]
    if letter.existing:
        s = letter.existing[0].args[0]
        words += [" With ", apply("==", s, apply("Dmax", first, second)), ", it is at least "]
        words += [letter.ends[0], " and at most ", apply("exp", s), "."]
    return [*words, *[_SHARED] * (len(letter.masses) > 2)]


def _side_conditions(taken: Taken, first: int, numbered: Numbered) -> Iterator[Block]:
    pairs = list(zip(taken.step.premises, taken.accounts, strict=True))[first:]
    if plain := dict.fromkeys(x.goal for x, account in pairs if account.rule == "algebra"):
        yield paragraph("By algebra, ", *joined(([goal] for goal in plain), " and "), ".")
    for premise, account in pairs:
        if account.rule != "algebra":
            yield from argument_blocks(account, premise.goal, numbered)


def attained_blocks(question: Question, proof: Proof) -> Iterator[Block]:
    if not (instance := proof.document.get("attained")):
        return
    levels: list[Line] = [
        [", where ", new, " is the value of ", x] for x, new in level_names(question).items()
    ]

    def row(mass: Node) -> Node:
        return apply("list", mass, minus(ONE, mass))

    rows = {key: list(map(row, found)) for key, found in masses_of(question, instance).items()}
    yield heading("Tightness")
    yield paragraph(
        "At all allowed values, this meets the hypotheses and makes the sides equal",
        *(word for line in levels for word in line),
        ":",
    )
    yield listed(
        [apply("==", name(key), apply("list", *found) if found[1:] else found[0])]
        for key, found in rows.items()
    )
