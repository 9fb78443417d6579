"""Notice that a loop has come back to the state in which an earlier round began.

From equal states the rest of the call has one law, L. If a round returns to its state with
probability r, then L = r L + the paths that leave, so those are scaled by 1/(1 - r).
"""

import dis
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from verify.auditing.samplers.tracing.bytecode import names_in
from verify.auditing.samplers.tracing.state import Reach
from verify.auditing.samplers.tracing.symbolic.walk import PathEnd, Walk

_ROUNDS = 3  # a loop that has not repeated itself by then is taken to count
_STOPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS")


def visit(visits: list[Any], frame: FrameType, walk: Walk) -> None:
    if len(visits) >= _ROUNDS or frame.f_code.co_flags & 0x20:  # a generator's caller runs too
        return
    code, names = frame.f_code, frame.f_locals
    dead = _dead_names(code, frame.f_lasti)
    live = {name: x for name, x in names.items() if name not in dead and not name.endswith("__")}
    used = [frame.f_globals.get(name) for name in names_in(code)]
    state = Reach([sorted(live), *live.values(), *used], into_caches=True)
    if state.sealed:
        return
    state.values += state.generator_states()  # of those that were seeded inside the call
    for earlier, identities, last_draw, depth, loop in visits:
        is_fresh = all(draw > last_draw for draw in walk.narrowed[depth:])
        is_same = earlier.values == state.values and identities == _mutable(live)
        if is_fresh and is_same and depth < len(walk.narrowed) and walk.order is None:
            walk.repeats = loop
            raise PathEnd
    loop = tuple(fork.taken for fork in walk.forks[: len(walk.narrowed)]), len(walk.loops)
    walk.loops.append((loop, walk.mass))
    visits.append((state, _mutable(live), walk.last_draw, len(walk.narrowed), loop))


def _mutable(live: dict[str, Any]) -> list[int]:
    """An equal list that is another object may differ in who else holds it."""
    hashes = ((id(x), type(x).__hash__) for x in live.values())
    return [x for x, how in hashes if getattr(how, "stands_for", how) in (None, object.__hash__)]


@lru_cache(maxsize=256)
def _dead_names(code: CodeType, offset: int) -> set[str]:
    """The local names that are set before they are read, on every way on from here."""
    if code.co_exceptiontable or {"locals", "vars", "eval"} & set(code.co_names):
        return set()
    instructions = list(dis.get_instructions(code))
    start = max(i for i, instruction in enumerate(instructions) if instruction.offset <= offset)
    names = (*code.co_varnames, *code.co_cellvars)
    return {name for name in names if not _is_read(name, instructions, start)}


def _is_read(name: str, instructions: list[dis.Instruction], start: int) -> bool:
    places = {instruction.offset: i for i, instruction in enumerate(instructions)}
    pending, seen = [start], set()
    while pending:
        if (i := pending.pop()) in seen:
            continue
        seen.add(i)
        opname, value = instructions[i].opname, instructions[i].argval
        if value == name and opname in ("STORE_FAST", "STORE_DEREF"):
            continue
        if value == name or (isinstance(value, tuple) and name in value):
            return True
        pending += [places[value]] if instructions[i].opcode in dis.hasjrel else []
        pending += [] if opname in _STOPS else [i + 1]
    return False


def summed(paths: list[Any]) -> list[Any]:
    """The paths that leave every loop, with the masses of those that came back shared out."""
    returns = {path.repeats for path in paths} - {None}
    for loop in sorted(returns, key=lambda loop: -loop[1]):
        inside = [path for path in paths if loop in path.loops]
        mass = inside[0].loops[loop]
        left = mass - sum(path.mass for path in inside if path.repeats == loop)
        for path in inside:
            path.mass = path.mass * mass / left if left else path.mass
            path.is_cut |= not left
    return [path for path in paths if path.repeats is None or path.is_cut]
