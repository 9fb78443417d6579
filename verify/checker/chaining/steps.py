"""One step of a proof by chaining: relations that hold, on the statement's objects, if others do.

A step applies a *rule*, which is a structural lemma or a statement with a certificate of its own,
to objects and formulas of the statement, perhaps after taking its mean. Or it is a further claim
under the statement's hypotheses, and under premises of its own, which the other steps have to
supply. A rule says nothing where one of its formulas has no value, and the same goes for the step.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import Any

from verify.arithmetic.notation import RELATIONS
from verify.checker import certificate
from verify.checker.chaining import holder, means
from verify.checker.evidence import Evidence
from verify.checker.exact_text import Decoder, expect
from verify.checker.proofs import Unproved
from verify.errors import InputError
from verify.language.alphabets import Alphabet, Product
from verify.language.classes import expanded
from verify.language.kinds import conditions
from verify.language.objects import with_objects
from verify.language.parser import parse
from verify.language.reader import read_claim
from verify.language.statement import Statement
from verify.language.syntax import (
    DISTRIBUTION,
    MECHANISM,
    SIZES,
    Node,
    apply,
    compares_objects,
    named_object,
)
from verify.language.vocabulary import QUANTITIES, argument_kinds, natural_range, quantities
from verify.reductions.structure import MEAN_OVER_INPUTS, STRUCTURAL_LEMMAS

MAX_DEPTH = 6  # of certificates inside certificates


@dataclass(frozen=True)
class Step:
    conclusions: Sequence[Node]
    premises: Sequence[Node]
    finite: Sequence[Node] = ()  # parameters, defined names and arguments, as formulas
    lemmas: Mapping[str, str] = field(default_factory=dict)
    lemma: str | None = None  # the structural lemma that it applies
    evidence: Evidence | None = None  # for any other step
    values: Mapping[str, Node] = field(default_factory=dict)  # of the rule's names and sizes
    mean: tuple[Statement, str, str] | None = None  # a rule, its point mass and its prior


@lru_cache(maxsize=512)
def lemma_statement(form: str) -> Statement:
    claim, *given = form.split("; ")
    return read_claim(claim, given, {})


def read_step(statement: Statement, document: Mapping[str, Any]) -> Step:
    """Raises Rejected unless its own evidence is sound, and InputError if it is ill-formed."""
    if "claim" in document:
        texts = [document["claim"], *expect(document.get("if", []), list, "a step's premises")]
        claim = further_claim(statement, *(_formula(statement, text, None) for text in texts))
        evidence = established(Evidence(claim), document)
        premises = [h for h in claim.hypotheses if h not in statement.hypotheses]
        finite = _arguments([*claim.goals, *premises])
        return Step(claim.goals, premises, finite, evidence.lemmas, None, evidence)
    if "holder" in document:
        return _by_holder(statement, document)
    if "lemma" in document:
        name = expect(document["lemma"], str, "a lemma's name")
        if (
            name not in STRUCTURAL_LEMMAS
            or document.get("form") not in STRUCTURAL_LEMMAS[name].forms
        ):
            raise Unproved(f"it uses a form of '{name[:40]}' that is no lemma")
        step = _applied(statement, lemma_statement(document["form"]), document)
        return replace(
            step, lemmas={name: STRUCTURAL_LEMMAS[name].summary, **step.lemmas}, lemma=name
        )
    theorem = expect(document.get("theorem"), dict, "a step's certificate")
    evidence = established(certificate.read_statement(theorem), theorem)
    step = _applied(statement, evidence.statement, document)
    return replace(step, lemmas={**evidence.lemmas, **step.lemmas}, evidence=evidence)


def _by_holder(statement: Statement, document: Mapping[str, Any]) -> Step:
    def term(text: Any) -> Node:
        is_divergence = expect(text, str, "a term").startswith(("Renyi(", "KL(", "Dmax("))
        return _formula(statement, text, None if is_divergence else DISTRIBUTION)

    listed = expect(document.get("weights"), dict, "the weights")
    weights = {term(key): _formula(statement, text, None) for key, text in listed.items()}
    target = term(document["holder"])
    if target.op not in holder.TARGETS or any(map(quantities, weights.values())):
        raise Unproved("Holder's inequality bounds a divergence, with weights in the parameters")
    if other := next((x for x in weights if not holder.is_factor(x, target)), None):
        raise Unproved(f"'{other.text[:60]}' is no factor of Holder's inequality")
    conclusion, premises = holder.inequality(target, weights)
    distributions = [x for found in (target, *weights) for x, _ in holder.exponents(found, target)]
    together = [apply("TV", distributions[0], other) for other in distributions]
    _require_well_formed(statement, [conclusion, *premises, *together])
    premises += _domains(statement, [conclusion, *together])
    finite = [*weights.values(), *_arguments([conclusion])]
    return Step([conclusion], premises, finite, holder.LEMMAS, "holder")


def established(evidence: Evidence, document: Mapping[str, Any]) -> Evidence:
    if _depth(document) > MAX_DEPTH or not evidence.statement.is_claim:
        raise Unproved(f"a step must be a claim, with certificates at most {MAX_DEPTH} deep")
    certificate.present(evidence, document, Decoder())
    if not all(map(evidence.is_established, range(len(evidence.questions)))):
        raise Unproved(f"its step '{evidence.statement.goals[0].text[:80]}' is not proved")
    return evidence


def _depth(part: Any) -> int:
    """How many lists of steps lie within one another."""
    if isinstance(part, list):
        return max(map(_depth, part), default=0)
    if not isinstance(part, dict):
        return 0
    return (part.get("method") == "chaining") + _depth(list(part.values()))


def further_claim(statement: Statement, relation: Node, *premises: Node) -> Statement:
    """The relation as a claim, under the statement's hypotheses, the premises and their domains."""
    relations = [relation, *premises]
    if any(x.op not in RELATIONS or compares_objects(x) for x in relations):
        raise Unproved(f"its step '{relation.text[:80]}' needs relations between numbers")
    _require_well_formed(statement, relations)
    added = dict.fromkeys([*premises, *_domains(statement, relations)])
    return replace(
        statement,
        text=relation.text,
        goals=(relation,),
        is_claim=True,
        hypotheses=(*statement.hypotheses, *(h for h in added if h not in statement.hypotheses)),
        alphabets=statement.alphabets.extended(relations),
    )


def _applied(statement: Statement, rule: Statement, document: Mapping[str, Any]) -> Step:
    if "mean over" not in document:
        return _with_values(statement, rule, document)
    point, prior = (expect(document.get(key), str, key) for key in ("mean over", "drawn from"))
    mean, factors = means.averaged(rule, point, prior)
    step = _with_values(statement, mean, document)
    finite = [*step.finite, *(factor.substitute(step.values) for factor in factors)]
    return replace(step, finite=finite, lemmas=MEAN_OVER_INPUTS, mean=(rule, point, prior))


def _with_values(statement: Statement, rule: Statement, document: Mapping[str, Any]) -> Step:
    texts, axes = expect(document.get("with"), dict, "a step's values"), rule.alphabets.axes
    kinds = {name: (DISTRIBUTION, MECHANISM)[len(axes[name]) - 1] for name in axes}
    names = [name for name in (*axes, *rule.parameters) if name not in SIZES]
    values = {name: _formula(statement, texts.get(name), kinds.get(name)) for name in names}
    if any(node.op in RELATIONS for node in values.values()):
        raise Unproved("a step gives a relation where a value is needed")
    return instance_of(rule, values, statement)


def is_usable(rule: Statement) -> bool:
    """Whether its hypotheses and the sizes of its alphabets are all that it assumes."""
    is_measured = any(map(quantities, rule.definitions.values()))
    on_products = any(isinstance(a, Product) for axes in rule.alphabets.axes.values() for a in axes)
    return not (is_measured or on_products or rule.steps)


def instance_of(rule: Statement, values: Mapping[str, Node], statement: Statement) -> Step:
    """The rule with an object or a formula of the statement for each of its names."""
    if not is_usable(rule):
        raise Unproved(f"'{rule.text[:80]}' cannot be applied to other objects")
    _require_well_formed(statement, values.values())
    sizes = _sizes(rule, values, statement)
    values = {
        **values,
        **{which: size for which, size in sizes.items() if which in rule.parameters},
    }
    if not all(_is_whole(values[name], statement) for name in rule.integers):
        raise Unproved(f"'{rule.text[:80]}' is applied to a count that may not be whole")
    conclusions = [goal.substitute(values) for goal in rule.goals]
    premises = [hypothesis.substitute(values) for hypothesis in rule.hypotheses]
    if any(compares_objects(p) and p not in statement.hypotheses for p in premises):
        raise Unproved(f"'{rule.text[:80]}' fixes an object that the statement does not")
    premises = [premise for premise in premises if not compares_objects(premise)]
    premises += (apply("==", sizes[s], rule.definitions[s]) for s in SIZES if s in rule.definitions)
    _require_well_formed(statement, [*conclusions, *premises])
    finite = [values[name] for name in rule.parameters] + _arguments([*conclusions, *premises])
    finite += (formula.substitute(values) for formula in rule.definitions.values())
    premises += _domains(statement, [*conclusions, *premises])
    return Step(conclusions, list(dict.fromkeys(premises)), finite, values=values)


def _sizes(rule: Statement, values: Mapping[str, Node], statement: Statement) -> dict[str, Node]:
    """The sizes that the rule speaks of, once the objects share the alphabets that it shares."""
    every = chain(rule.alphabets.sizes.values(), *rule.alphabets.axes.values())
    found: dict[Alphabet, Alphabet] = {x: x for x in every if isinstance(x, int)}
    for name, axes in rule.alphabets.axes.items():
        for own, other in zip(axes, statement.alphabets.of(values[name]), strict=True):
            if found.setdefault(own, other) != other:
                raise Unproved(f"'{rule.text[:80]}' is applied to objects on other alphabets")
    sizes = {}
    for which in filter(rule.size, SIZES):
        if (size := statement.size_of(found[rule.alphabets.sizes[which]])) is None:
            raise Unproved(f"'{rule.text[:80]}' needs a size that the statement does not name")
        sizes[which] = size
    return sizes


def _formula(statement: Statement, text: Any, kind: str | None) -> Node:
    """An object of this kind, or else a number or a relation, in the statement's own names."""
    formula, *links = parse(expect(text, str, "a formula of a step"), "step")
    axes = statement.alphabets.axes
    known = {n: named_object(n, (DISTRIBUTION, MECHANISM)[len(axes[n]) - 1]) for n in axes}
    if links:
        raise Unproved("a step has one relation")
    if kind is None:
        return expanded(with_objects([formula.substitute(known)])[0])
    measured = apply("minp" if kind == DISTRIBUTION else "doeblin", formula.substitute(known))
    return with_objects([measured])[0].args[0]


def _is_whole(count: Node, statement: Statement) -> bool:
    return count.text in statement.integers or (count.op == "number" and count.value.q == 1)


def _domains(statement: Statement, relations: Iterable[Node]) -> list[Node]:
    """That of a floor on the prior speaks of `inputs`, which the statement must have."""
    found = dict.fromkeys(c.relation for relation in relations for c in conditions(relation))
    domains = [relation.substitute(statement.definitions) for relation in found]
    _require_well_formed(statement, domains)
    return domains


def _arguments(relations: Iterable[Node]) -> list[Node]:
    """A domain such as 1 <= gamma lets infinity pass, where a quantity may have no value."""
    found = (c.argument for relation in relations for c in conditions(relation) if c.role)
    return list(dict.fromkeys(found))


def _require_well_formed(statement: Statement, formulas: Iterable[Node]) -> None:
    """They speak only of what the statement has, and each new quantity always has a value."""
    formulas, names = list(formulas), {*statement.parameters}
    for formula in formulas:
        if not (names >= set(formula.names) and formula.objects <= statement.alphabets.axes.keys()):
            raise Unproved(f"'{formula.text[:80]}' has a name that the statement does not")
        counts = (node.args[1] for node in formula.walk() if node.op.endswith("of copies"))
        new = (q for q in quantities(formula) if q not in statement.quantities)
        if not (all(_is_whole(n, statement) for n in counts) and all(map(_is_total, new))):
            raise Unproved(f"'{formula.text[:80]}' may have no value")
    try:
        statement.alphabets.extended(formulas)
    except InputError as error:
        raise Unproved(f"a step does not fit the alphabets. {error}") from error


def _is_total(quantity: Node) -> bool:
    """A formula inside a quantity, unlike an argument with a domain, may lack a value."""
    if quantity.op not in QUANTITIES:
        return quantity.op in ("+", "max", "min") and all(map(_is_nonnegative, quantity.args))
    kinds = [kind for kind, _ in argument_kinds(quantity)]
    if "of two rows" in kinds:
        return _is_total(quantity.args[0])
    return not {"function", "matrix", "graph", "queries", "stages"}.intersection(kinds)


def _is_nonnegative(quantity: Node) -> bool:
    return quantity.op in QUANTITIES and _is_total(quantity) and natural_range(quantity)[0] == 0
