"""Say in words what a verdict covers."""

from contextlib import suppress

from verify.checker.evidence import Evidence
from verify.errors import Undecidable
from verify.language.statement import Statement
from verify.language.syntax import SIZES, Node
from verify.reductions.question import Question

_LONGEST_DOMAIN = 30  # characters
_SECONDS = 2.0


def objects_covered(statement: Statement) -> str:
    free = statement.mentions - statement.objects.keys()
    parts = [_mechanisms(statement)] if "K" in free else []
    parts += ["the given mechanism"] * ("K" in statement.objects)
    if free & {"P", "Q"}:
        parts.append("every input pair" if free >= {"P", "Q"} else "every input distribution")
    if not free:
        return ", ".join(parts) or "the formula itself"
    return ", ".join([*parts, _alphabets(statement)])


def _mechanisms(statement: Statement) -> str:
    steps = [q.args[1] for q in statement.quantities if q.op == "eta of stages"]
    return f"every cascade of {steps[0]} mechanisms" if steps else "every mechanism"


def _alphabets(statement: Statement) -> str:
    stated = [h for h in statement.hypotheses if h not in statement.domains and not h.objects]
    limited = [size for size in SIZES if any(size in h.names for h in stated)]
    known = {size: f"every allowed number of {size}" for size in limited}
    known |= {s: f"{statement.definitions[s]} {s}" for s in SIZES if s in statement.definitions}
    if not known:
        return "every alphabet size"
    sizes = SIZES if "K" in statement.mentions else known
    return " and ".join(known.get(size, f"any number of {size}") for size in sizes)


def parameters_covered(statement: Statement) -> str:
    names = [name for name in statement.parameters if name not in SIZES]
    ranges = [_range(name, statement) for name in names]
    bounded = [text for name, text in zip(names, ranges, strict=True) if text != name]
    text = f"all allowed {', '.join(names)}" if names else ""
    return f"{text} ({', '.join(bounded)})" if bounded else text


def _range(name: str, statement: Statement) -> str:
    """A parameter between its natural bounds, as in 0 <= delta <= 1."""
    short = [d for d in statement.domains if len(d.text) < _LONGEST_DOMAIN and d.op in ("<", "<=")]
    lows = sorted((d for d in short if d.args[1].text == name), key=lambda d: d.op)
    highs = [f" {d.op} {d.args[1]}" for d in short if d.args[0].text == name]
    highs += [" <= 1" for d in short if d.text == f"0 <= 1 - {name}"]
    if lows and not highs:
        return f"{name} {lows[0].op.replace('<', '>')} {lows[0].args[0]}"
    return (lows[0].text if lows else name) + "".join(highs[:1])


def _partial_parts(statement: Statement) -> list[Node]:
    """The operations in a claim that have no value for some arguments."""

    def is_partial(node: Node) -> bool:
        if node.op == "^" and node.args[1].text.isdigit():
            return False
        operand = node.args[-1 if node.op == "/" else 0]
        return bool(operand.names or operand.objects)

    nodes = (node for formula in statement.goals for node in formula.walk())
    risky = (node for node in nodes if node.op in ("log", "sqrt", "/", "^") and is_partial(node))
    return [node for node in risky if set(node.names) <= set(statement.parameters)]


def _is_total(question: Question, parts: list[Node]) -> bool:
    """Whether z3 shows that these have a value wherever the hypotheses hold."""
    from verify.checker.regions import symbolic_scope
    from verify.checker.symbolic.cases import Branch, each_case

    def evaluate(branch: Branch) -> None:
        statement, known = question.statement, symbolic_scope(question, branch).values
        unknown = {q for part in parts for q in statement.unknowns(part) if q.text not in known}
        scope = statement.scope(
            {**known, **{q.text: branch.unknown(q) for q in sorted(unknown, key=str)}}
        )
        for part in parts:
            scope(part)

    with suppress(Undecidable, ArithmeticError):
        list(each_case(evaluate, _SECONDS))
        return True
    return False


def claim_scope(evidence: Evidence) -> str:
    statement, tried = evidence.statement, len(evidence.findings)
    if evidence.verdict == "refuted":
        return "the witness meets every hypothesis and breaks the claim, by the definitions"
    if evidence.verdict == "undecided":
        agreeing = sum(finding.agrees for finding in evidence.findings)
        return f"a bound over all mechanisms agrees at {agreeing} of {tried} points tried"
    covered = objects_covered(statement)
    if evidence.verdict == "supported":
        if not any(question.coordinates for question in evidence.questions):
            return f"{covered}; the two sides agree to 40 digits, which is not a proof"
        return f"{covered}, at each of {tried} points; no proof between the points"
    parts = _partial_parts(statement)
    has_gaps = parts and not _is_total(evidence.questions[0], parts)
    defined = "wherever the claim is defined" if has_gaps else ""
    return "; ".join(filter(None, [covered, parameters_covered(statement), defined]))
