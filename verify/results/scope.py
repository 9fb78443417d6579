"""Say in words what a verdict covers."""

from verify.checker.case import Case
from verify.language.statement import Statement
from verify.language.syntax import SIZES

_PARTIAL = ("log", "sqrt", "/", "^")


def objects_covered(statement: Statement) -> str:
    free = statement.mentions - statement.objects.keys()
    parts = (
        ["every mechanism"] if "K" in free else ["the given mechanism"] * ("K" in statement.objects)
    )
    if free & {"P", "Q"}:
        parts.append("every input pair" if free >= {"P", "Q"} else "every input distribution")
    if not free:
        return ", ".join(parts) or "the formula itself"
    sizes = [f"{statement.definitions[s]} {s}" for s in SIZES if s in statement.definitions]
    return ", ".join([*parts, " and ".join(sizes) or "every alphabet size"])


def parameters_covered(statement: Statement) -> str:
    names = [name for name in statement.parameters if name not in SIZES]
    domains = [d.text for d in statement.domains if len(d.text) < 30 and d.args[0].text != "2"]
    text = f"all allowed {', '.join(names)}" if names else ""
    return f"{text} ({', '.join(domains)})" if text and domains else text


def _may_be_undefined(statement: Statement) -> bool:
    nodes = (node for formula in statement.goals for node in formula.walk())
    risky = (node.args[-1 if node.op == "/" else 0] for node in nodes if node.op in _PARTIAL)
    return any(operand.names or operand.objects for operand in risky)


def claim_scope(case: Case) -> str:
    statement, tried = case.statement, len(case.findings)
    if case.verdict == "refuted":
        return "the witness meets every hypothesis and breaks the claim, by the definitions"
    if case.verdict == "undecided":
        agreeing = sum(finding.agrees for finding in case.findings)
        return f"a bound over all mechanisms agrees at {agreeing} of {tried} points tried"
    covered = objects_covered(statement)
    if case.verdict == "supported":
        if not any(question.coordinates for question in case.questions):
            return f"{covered}; the two sides agree to 40 digits, which is not a proof"
        return f"{covered}, at each of {tried} points; no proof between the points"
    defined = "wherever the claim is defined" if _may_be_undefined(statement) else ""
    return "; ".join(filter(None, [covered, parameters_covered(statement), defined]))
