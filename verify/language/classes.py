"""A privacy class, written out as the relation that defines it."""

from functools import lru_cache

from verify.language.objects import with_objects
from verify.language.parser import parse
from verify.language.syntax import KEYWORDS, ONE, K, Node
from verify.language.vocabulary import CLASSES
from verify.lazy import late


def expanded(formula: Node) -> Node:
    """The relation that a class stands for. Any other formula is returned as it is."""
    if (definition := CLASSES.get(formula.op)) is None:
        return formula
    args = [arg for arg in formula.args if arg.op not in KEYWORDS]
    keywords = {arg.op: arg.args[0] for arg in formula.args if arg.op in KEYWORDS}
    mechanism = {K.text: keywords["of"]} if "of" in keywords else {}
    values = dict(zip(definition.parameters, args, strict=False))
    if callable(text := definition.condition):
        relation = text(*args).substitute(mechanism)
    else:
        omitted = {key: x for key, x in definition.defaults.items() if key not in values}
        for key in (key for key, x in omitted.items() if not x):  # an optional last argument
            text = text.replace(f", {key})", ")")
        defaults = {key: template(x) for key, x in omitted.items() if x}
        relation = template(text).substitute(defaults | values | mechanism)
    by_kind = dict(zip(definition.kinds, args, strict=False))
    if (steps := keywords.get("steps") or by_kind.get(KEYWORDS["steps"], ONE)) == ONE:
        return relation
    return late("verify.language.stages", "of_each_stage")(relation, steps, formula)


@lru_cache(maxsize=256)
def template(text: str) -> Node:
    """A formula of a class's definition."""
    return with_objects(parse(text, "definition of a class"))[0]
