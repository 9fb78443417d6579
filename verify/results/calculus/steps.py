"""Each step of an argument in words, with its derivatives and its values at the ends."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from verify.checker.boxes.cover import count_boxes
from verify.checker.calculus import Account
from verify.checker.calculus.derivative import End
from verify.checker.calculus.steps import Claim
from verify.language.syntax import INFINITY, ONE, ZERO, Node, apply, name, number
from verify.results.calculus.conditions import hypotheses, readable_relation
from verify.results.calculus.readable import readable
from verify.results.document import joined

Words: TypeAlias = list[str | Node]
_SIGNS = {
    (1, True): "positive",
    (1, False): "at least 0",
    (-1, True): "negative",
    (-1, False): "at most 0",
}


def margin_of(claim: Claim) -> Node:
    return readable(claim.margin, claim.domain)


def relation_of(claim: Claim) -> Node:
    return apply(claim.op, margin_of(claim), ZERO)


def generalised(account: Account) -> Account | None:
    """The same claim under fewer hypotheses, if the step only drops some."""
    is_bare = account.rule == "substitution" and not account.shown["let"]
    is_same = is_bare and relation_of(account.premises[0].claim) == relation_of(account.claim)
    return account.premises[0] if is_same else None


def _plain_reason(account: Account) -> str | None:
    """For a claim that is algebra, perhaps once a positive factor is dropped."""
    if account.rule == "factor" or generalised(account):
        return _plain_reason(account.premises[0])
    if account.rule != "algebra":
        return None
    return "by algebra" + " with the tangent bound exp(t) >= 1 + t" * account.shown["tangents"]


class Steps(NamedTuple):
    """`label` gives a claim the number under which it is proved later."""

    label: Callable[[Account], str]

    def step(self, account: Account) -> Words:
        if reason := _plain_reason(account):
            return [f"This holds {reason}."]
        writer: Callable[[Account], Words] = getattr(self, f"by_{account.rule}")
        return writer(account)

    def because(self, account: Account) -> str:
        return _plain_reason(account) or f"by {self.label(account)}"

    def leaves(self, account: Account) -> Words:
        """What is left to prove on the same domain, and its proof."""
        return [" leaves ", relation_of(account.claim), ". ", *self.step(account)]

    def by_cases(self, account: Account) -> Words:
        cases = []
        for case, premise in zip(account.shown["cases"], account.premises, strict=True):
            words: Words = ["If ", readable_relation(case, account.claim.domain)]
            if premise.rule == "value":
                premise = premise.premises[0]
                words += [", it becomes ", relation_of(premise.claim), ", which"]
            cases.append([*words, ", it" * (len(words) == 2) + f" holds {self.because(premise)}."])
        return joined(cases, " ")

    def by_lemma(self, account: Account) -> Words:
        first, then = account.premises
        words: Words = ["First, ", relation_of(first.claim), f" {self.because(first)}. "]
        reason = _plain_reason(then)
        return [*words, *([f"The rest follows {reason}."] if reason else self.step(then))]

    def by_bound(self, account: Account) -> Words:
        excess, lower = account.premises
        reason, sign = self.because(excess), _SIGNS[1, lower.claim.strict]
        rest = f", {reason}. It remains to show that this is {sign}. "
        return ["It is at least ", margin_of(lower.claim), rest, *self.step(lower)]

    def by_factor(self, account: Account) -> Words:
        domain = account.claim.domain
        factor, op = domain.simplify(account.shown["factor"]), account.claim.op
        shown = readable(factor, domain)
        if shown.op == "number" or (shown.op == "/" and shown.args[0] == ONE):
            words: Words = ["Multiplying by ", readable(apply("/", ONE, factor), domain)]
        else:
            sign = ">" if domain.plainly(factor, ">") else op
            words = ["Dropping the factor ", apply(sign, shown, ZERO)]
        return [*words, *self.leaves(account.premises[0])]

    def by_logarithm(self, account: Account) -> Words:
        sides = (readable(account.shown[s], account.claim.domain) for s in ("larger", "smaller"))
        compared = apply(account.claim.op, *sides)
        return ["It says that ", compared, ". Taking logarithms", *self.leaves(account.premises[0])]

    def by_exponential(self, account: Account) -> Words:
        return ["Taking exponentials", *self.leaves(account.premises[0])]

    def by_value(self, account: Account) -> Words:
        equal = readable(account.shown["value"], account.claim.domain)
        equation = apply("==", account.shown["variable"], equal)
        return ["Putting ", equation, *self.leaves(account.premises[0])]

    def by_substitution(self, account: Account) -> Words:
        if wider := generalised(account):
            needed = hypotheses(wider.claim.domain) or ["the formula to be defined"]
            return ["This needs only ", *needed, ". ", *self.step(wider)]
        let, domain = account.shown["let"].items(), account.claim.domain
        equations = joined(([apply("==", name(x), readable(f, domain))] for x, f in let), " and ")
        opening = f"This is a case of {self.label(account.premises[0])}" + ", at " * bool(let)
        return [opening, *equations, "."]

    def by_boxes(self, account: Account) -> Words:
        limits = (
            [apply("<=", apply("<=", number(low), name(x)), number(high))]
            for x, (low, high) in account.shown["range"].items()
        )
        shown = (
            f"Taylor models with ball coefficients show it on {count_boxes(account.shown['steps'])}"
        )
        return [f"{shown}, covering ", *joined(limits, ", "), "."]

    def by_derivative(self, account: Account) -> Words:
        shown, (*at_ends, last) = account.shown, account.premises
        x, along, ends = shown["variable"], last.claim.domain, shown["ends"]
        words: Words = ["Its derivative in ", x, " is ", readable(shown["slope"], along)]
        if len(ends) == 1:
            words += [f", which is {_SIGNS[ends[0].side, last.claim.strict]} {self.because(last)}."]
        else:
            weight, bend = (
                readable(f, along) for f in (shown["weight"], apply("neg", last.claim.margin))
            )
            words += (
                [". That"] if weight == ONE else [". Times ", apply(">", weight, ZERO), ", that"]
            )
            words += [" has the derivative ", bend, f", which is at most 0 {self.because(last)}."]
            words += [" So the least value is at an end."]
        for end, (_, is_limit), premise in zip(ends, shown["values"], at_ends, strict=True):
            words += self.at_an_end(x, end, is_limit, premise)
        return words

    def at_an_end(self, x: Node, end: End, is_limit: bool, premise: Account) -> Words:
        infinite = apply("neg", INFINITY) if end.side > 0 else INFINITY
        place = readable(end.place, premise.claim.domain) if end.place else infinite
        words: Words = [" At ", apply("==", x, place), " it is "]
        if is_limit:
            words = [" As ", x, " tends to ", place, " it tends to "]
        if (value := margin_of(premise.claim)).op == "number":
            return [*words, value, "."]
        sign = _SIGNS[1, premise.claim.strict]
        return [*words, value, f", which is {sign} {self.because(premise)}."]
