"""Write evidence out as a certificate. Only reading one is trusted."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from verify.arithmetic import Interval, above, below, to_text
from verify.checker.certificate import FORMAT, VERSION
from verify.checker.evidence import Evidence
from verify.checker.exact_text import encode
from verify.language.evaluate import Scope
from verify.model.instance import Cascade, Instance
from verify.model.repeated import times_of

if TYPE_CHECKING:
    from verify.checker.points import Finding

MAX_EXPANDED_INPUTS = 1024
_MAX_DEFINITION = 200  # characters; a longer value is left for the reader to compute


def written_out(instance: Instance) -> Instance:
    """With every input listed, unless there are very many."""
    small = instance.counts and sum(instance.counts) <= MAX_EXPANDED_INPUTS
    return instance.expanded() if small else instance


def encode_instance(instance: Instance) -> dict[str, Any]:
    instance = written_out(instance)
    found = encode(instance.objects)
    for matrix in instance.objects.values():
        if isinstance(matrix, Cascade):
            found["stages"] = encode(matrix.stages)
            found |= {"repeats": n} if (n := times_of(matrix.stages[-1])) > 1 else {}
    counts = {"counts": list(instance.counts)} if instance.counts else {}
    return {"parameters": encode(instance.parameters), **found, **counts}


def described(evidence: Evidence, scope: Scope) -> Instance:
    """An admitted instance, with the value of every name in the statement."""
    values = {key: scope(formula) for key, formula in evidence.statement.definitions.items()}
    shown = {
        key: value
        for key, value in values.items()
        if not isinstance(value, Interval) and len(to_text(value)) <= _MAX_DEFINITION
    }
    return scope.instance.with_parameters({**shown, **scope.values})


def certificate_of(evidence: Evidence, every_point: bool = False) -> dict[str, Any]:
    statement, witness = evidence.statement, evidence.counterexample or evidence.example
    document = {
        "format": FORMAT,
        "version": VERSION,
        "question": "claim" if statement.is_claim else "worst case",
        "statement": statement.text,
        "given": list(statement.given),
        "set": dict(statement.settings),
        **_conclusion(evidence),
        "lemmas": sorted(evidence.lemmas),
        "witness": witness and encode_instance(described(evidence, witness)),
    }
    if evidence.counterexample:
        return document
    proofs = [{"goal": goal, **proof.document} for goal, proof in evidence.proofs.items()]
    findings = evidence.findings if every_point else evidence.needed
    return document | {"points": list(map(_write_point, findings)), "proofs": proofs}


def _conclusion(evidence: Evidence) -> dict[str, Any]:
    if evidence.statement.is_claim:
        return {"verdict": evidence.verdict, "tight": evidence.tight}
    lower, upper = evidence.lower, evidence.upper
    return {
        "lower": None if lower is None else to_text(below(lower)),
        "upper": None if upper is None else to_text(above(upper)),
    }


def _write_point(finding: Finding) -> dict[str, Any]:
    offered = finding.offered
    return {
        "goal": offered.goal,
        "at": encode(offered.point),
        "multipliers": encode(offered.multipliers),
        "witness": finding.witnessed and encode_instance(finding.witnessed.instance),
    }
