"""An argument as numbered claims. Each names the later claims from which it follows."""

from collections.abc import Callable, Iterator

from verify.checker.boxes.cover import count_boxes
from verify.checker.calculus import Account
from verify.checker.calculus.derivative import End
from verify.checker.calculus.formulas import Condition
from verify.checker.calculus.steps import Claim
from verify.language.syntax import INFINITY, ZERO, Node, apply, name, number
from verify.results.calculus.readable import readable, readable_relation
from verify.results.document import Block, Line, joined, paragraph

ALGEBRA = (
    "What follows by algebra is shown by z3, as is the sign of each divisor and of each argument "
    "of a logarithm. z3 is told only that exp is positive and increasing with inverse log, and the "
    "values of constants."
)
_TANGENTS = " and the tangent bound exp(t) >= 1 + t"


def argument_blocks(account: Account, goal: Node | None = None) -> list[Block]:
    """`goal` is the first claim as the reader knows it."""
    return list(_Text().blocks(account, goal))


def _relation(claim: Claim) -> Node:
    return apply(claim.op, readable(claim.margin, claim.domain), ZERO)


def _hypotheses(claim: Claim) -> Line:
    relations = [readable_relation(c, claim.domain) for c in claim.domain.conditions]
    used = {x for condition in claim.domain.conditions for x in condition.formula.names}
    whole: list[Line] = [[name(x), " is whole"] for x in sorted(claim.domain.integers & used)]
    listed = joined(
        [*([r] for r in sorted(relations, key=lambda r: (r.names, r.text))), *whole], ", "
    )
    return [" where ", *listed] if listed else [" everywhere"] if claim.margin.names else []


def _is_plain(account: Account) -> bool:
    """Whether it is algebra, perhaps after a positive factor is dropped."""
    return account.rule == "algebra" or (
        account.rule == "factor" and _is_plain(account.premises[0])
    )


def _by_algebra(account: Account) -> str:
    if account.rule == "factor":
        return _by_algebra(account.premises[0])
    return "by algebra" + _TANGENTS * account.shown["tangents"]


class _Text:
    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._waiting: list[Account] = []

    def blocks(self, root: Account, goal: Node | None) -> Iterator[Block]:
        self._label(root)
        for account in self._waiting:  # which grows as the claims are written
            stated = goal if goal and account is root else _relation(account.claim)
            opening = [f"{self._label(account)} ", stated, *_hypotheses(account.claim), ". "]
            if stated is goal and account.rule in ("factor", "derivative", "exponential", "boxes"):
                opening += [
                    "The difference of its sides is ",
                    _relation(account.claim).args[0],
                    ". ",
                ]
            yield paragraph(*opening, *self._step(account))

    def _label(self, account: Account) -> str:
        if id(account) not in self._numbers:
            self._numbers[id(account)] = len(self._numbers) + 1
            self._waiting.append(account)
        return f"({self._numbers[id(account)]})"

    def _because(self, account: Account) -> str:
        return _by_algebra(account) if _is_plain(account) else f"by {self._label(account)}"

    def _step(self, account: Account) -> Line:
        if _is_plain(account):
            return [f"This holds {_by_algebra(account)}."]
        writer: Callable[[Account], Line] = getattr(self, f"_{account.rule}")
        return writer(account)

    def _next(self, account: Account) -> Line:
        """What is left to prove, and its step too where that is short."""
        if _is_plain(account) or account.rule == "derivative":
            return [_relation(account.claim), ". ", *self._step(account)]
        return [self._label(account), "."]

    def _cases(self, account: Account) -> Line:
        parts: list[str | Node] = []
        for case, premise in zip(account.shown["cases"], account.premises, strict=True):
            parts += ["If ", readable_relation(Condition.of(case), account.claim.domain)]
            if premise.rule == "value":
                premise = premise.premises[0]
                parts += [
                    ", it becomes ",
                    _relation(premise.claim),
                    f", which holds {self._because(premise)}. ",
                ]
            else:
                parts += [f", it holds {self._because(premise)}. "]
        return [*parts[:-1], str(parts[-1]).rstrip()]

    def _lemma(self, account: Account) -> Line:
        first, then = account.premises
        return [
            "First, ",
            _relation(first.claim),
            f" {self._because(first)}. With that it holds {self._because(then)}.",
        ]

    def _factor(self, account: Account) -> Line:
        factor = readable(account.shown["factor"], account.claim.domain)
        return [
            "Drop the factor ",
            apply(account.claim.op, factor, ZERO),
            ", which leaves ",
            *self._next(account.premises[0]),
        ]

    def _logarithm(self, account: Account) -> Line:
        sides = (
            readable(account.shown[side], account.claim.domain) for side in ("larger", "smaller")
        )
        compared = apply(account.claim.op, *sides)
        return [
            "It says that ",
            compared,
            ". Taking logarithms leaves ",
            *self._next(account.premises[0]),
        ]

    def _exponential(self, account: Account) -> Line:
        return ["Taking exponentials leaves ", *self._next(account.premises[0])]

    def _value(self, account: Account) -> Line:
        equal = readable(account.shown["value"], account.claim.domain)
        return [
            "Here ",
            apply("==", account.shown["variable"], equal),
            ", which leaves ",
            *self._next(account.premises[0]),
        ]

    def _substitution(self, account: Account) -> Line:
        let = account.shown["let"].items()
        equations = ([apply("==", name(x), readable(f, account.claim.domain))] for x, f in let)
        return [f"This is {self._label(account.premises[0])} at ", *joined(equations, " and "), "."]

    def _boxes(self, account: Account) -> Line:
        ranges = account.shown["range"].items()
        limits = [
            [apply("<=", apply("<=", number(low), name(x)), number(high))]
            for x, (low, high) in ranges
        ]
        covered = count_boxes(account.shown["steps"])
        return [
            "The range ",
            *joined(limits, ", "),
            f" is covered by {covered}, on which Taylor models with ball coefficients show it.",
        ]

    def _derivative(self, account: Account) -> Line:
        shown, last = account.shown, account.premises[-1]
        x, along = shown["variable"], last.claim.domain
        parts: list[str | Node] = [
            "Its derivative in ",
            x,
            " is ",
            readable(shown["slope"], along),
            ". ",
        ]
        if len(shown["ends"]) == 1:
            verb = "rises" if shown["ends"][0].side > 0 else "falls"
            sign = ("positive", "negative") if last.claim.strict else ("at least 0", "at most 0")
            parts += [
                f"That is {sign[verb == 'falls']} {self._because(last)}, so it {verb} with ",
                x,
                ".",
            ]
        else:
            weight = readable(shown["weight"], along)
            parts += [
                "That, times ",
                apply(">", weight, ZERO),
                ", falls, because ",
                _relation(last.claim),
            ]
            parts += [f" {self._because(last)}. So the least value is at an end."]
        for end, (_, is_limit), premise in zip(
            shown["ends"], shown["values"], account.premises, strict=False
        ):
            parts += self._at_an_end(x, end, is_limit, premise)
        return parts

    def _at_an_end(self, x: Node, end: End, is_limit: bool, premise: Account) -> Line:
        domain = premise.claim.domain
        infinite = apply("neg", INFINITY) if end.side > 0 else INFINITY
        place = readable(end.place, domain) if end.place else infinite
        value = readable(premise.claim.margin, domain)
        where: Line = (
            [" As ", x, " tends to ", place, " it tends to "]
            if is_limit
            else [" At ", apply("==", x, place), " it is "]
        )
        sign = "positive" if premise.claim.strict else "at least 0"
        return [
            *where,
            value,
            "." if value.op == "number" else f", which is {sign} {self._because(premise)}.",
        ]
