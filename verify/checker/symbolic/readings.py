"""Read a solution of z3's as a place to look for a counterexample or a gap."""

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from verify.arithmetic import Number, log
from verify.checker.symbolic.field import Field, value_at
from verify.checker.symbolic.smt import Model
from verify.errors import Undefined


def readings(field: Field, model: Model) -> list[dict[str, Number]]:
    """A solution as values for names. An exponent is read from its power, and then as it is."""
    names = {i: m.argument for i, m in enumerate(field.meanings) if m.kind == "name"}
    plain = {text: model.get(i, fmpq(0)) for i, text in names.items()}
    powers = {}
    for i in names.keys() & field.images.keys():
        with suppress(ZeroDivisionError, Undefined):
            powers[names[i]] = log(value_at(field.images[i], model))
    both = powers and any(i in model for i in names.keys() & field.images.keys())
    return [plain | powers, *([plain] if both else [])]


def points(coordinates: Sequence[str], field: Field, model: Model) -> list[dict[str, Number]]:
    return [{c: found[c] for c in coordinates if c in found} for found in readings(field, model)]
