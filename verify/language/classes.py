"""A privacy class, written out as the relation that defines it."""

from functools import lru_cache

from verify.errors import InputError
from verify.language.objects import with_objects
from verify.language.parser import DEFINITION, parse
from verify.language.syntax import K, Node
from verify.language.vocabulary import CLASSES


def expanded(formula: Node) -> Node:
    """The relation that a class stands for. Any other formula is returned as it is."""
    if (definition := CLASSES.get(formula.op)) is None:
        return formula
    args = [arg for arg in formula.args if arg.op != "of"]
    mechanism = {K.text: formula.args[-1].args[0]} if formula.args[-1].op == "of" else {}
    if callable(definition.condition):
        return definition.condition(*args).substitute(mechanism)
    defaults = {key: text for key, text in definition.defaults.items() if text}
    values = dict(zip(definition.parameters, args, strict=False))
    text = definition.condition
    for key, variant in definition.variants.items():
        if key in values and values[key].text != defaults.get(key):
            text = variant
    if text != definition.condition and mechanism and "steps" in definition.variants:
        raise InputError(f"'{formula}' is a cascade, which is always K. Drop 'of' or 'steps'.")
    omitted = {key: template(text) for key, text in defaults.items() if key not in values}
    return template(text).substitute(omitted | values | mechanism)


@lru_cache(maxsize=256)
def template(text: str) -> Node:
    """A formula of a class's definition."""
    return with_objects(parse(text, DEFINITION))[0]
