"""Notes on names that look like slips of the pen."""

import difflib
from collections.abc import Iterable, Iterator

from verify.language.parser import parse
from verify.language.statement import Statement
from verify.language.syntax import SIZES
from verify.language.tokens import spell
from verify.language.vocabulary import CLASSES, quantities


def unused_names(statement: Statement) -> Iterator[str]:
    """A name that no chain of hypotheses ties to the question or to an object."""
    typed = [part for source in statement.given for part in parse(source, "hypothesis")]
    role = "claim" if statement.is_claim else "objective"
    used = {*SIZES, *statement.mentions, *(n for f in parse(statement.text, role) for n in f.names)}
    used |= {n for f in typed if f.op in CLASSES or f.objects or quantities(f) for n in f.names}
    ties = [set(f.names) for f in typed]
    if "pi" in statement.parameters:
        yield "'pi' is a parameter here. For the constant, add the hypothesis pi == 1/(2*phi(0)^2)."
    if all(names <= used for names in ties):
        return
    ties += [{spell(key), *_names_in(value)} for key, value in statement.settings.items()]
    while loose := [names for names in ties if names & used and not names <= used]:
        used = used.union(*loose)
    for name in dict.fromkeys(n for f in typed for n in f.names if n not in used):
        yield f"'{name}' is unused: nothing ties it to the {role}.{_hint(name, used)}"


def free_names(statement: Statement) -> Iterator[str]:
    """A name that no hypothesis mentions is free, which refutes almost any claim."""
    typed = [h for h in statement.hypotheses if h not in statement.domains]
    limited = {name for hypothesis in statement.hypotheses for name in hypothesis.names}
    used = {name for formula in (*typed, *statement.quantities) for name in formula.names}
    for name in statement.parameters:
        if name not in limited:
            hint = _hint(name, {*limited, *statement.definitions})
            yield f"no hypothesis mentions '{name}', so it ranges over all real numbers.{hint}"
        elif name not in used and name not in SIZES and statement.mentions:
            yield f"no hypothesis mentions '{name}'. Is a class missing, such as ldp(eps, delta)?"
    limited_objects = {name for hypothesis in typed for name in hypothesis.objects}
    claimed = {name for goal in statement.goals for name in goal.objects}
    mechanisms = [name for name, axes in statement.alphabets.axes.items() if len(axes) == 2]
    if any(name in limited_objects for name in mechanisms):
        for name in (n for n in mechanisms if n in claimed - limited_objects):
            yield f"no hypothesis limits '{name}'. A class is about K, unless it has of={name}."
    for name in sorted(statement.mentions):
        if name.islower() and name.upper() in statement.mentions:
            yield f"'{name}' and '{name.upper()}' are two unrelated objects. Did you mean one?"


def _names_in(setting: object) -> Iterator[str]:
    if isinstance(setting, list | tuple):
        yield from (name for item in setting for name in _names_in(item))
    elif any(map(str.isalpha, text := str(setting))):
        yield from parse(text)[0].names


def _hint(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, sorted(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""
