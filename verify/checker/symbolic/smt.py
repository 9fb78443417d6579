"""Ask z3 whether polynomial conditions have a real solution. Every call has a time limit."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, lru_cache, partial
from itertools import combinations, product
from typing import Literal

import z3
from flint import fmpq

from verify.checker.symbolic.generators import MAX_GENERATORS
from verify.checker.symbolic.logic import FALSE, Logic, numeral
from verify.deadline import checkpoint, spent, time_left
from verify.errors import Undecidable
from verify.interrupts import held_back

TRUST = f"z3 {z3.get_version_string()}, for polynomial inequalities over the reals"
# The order of the variables matters more than patience does, so each try has another. A try ends
# by z3's own count of work, which is the same on any machine, or by the clock if that fails to.
_OPTIONS: tuple[dict[str, int], ...] = (
    {"minimize_conflicts": True}, {"variable_ordering_strategy": 1}, {},
    {"reorder": False}, {}, {"variable_ordering_strategy": 2},
    *({"shuffle_vars": True, "seed": seed} for seed in range(1, 4)),
)  # fmt: skip
_LEAN = 3  # so many of them have less preparation, which is most of the cost of a small query
_TRIES = [*product((0, 1, 4), [1]), *product((2, 4, 5, 6, 7, 8), [5]), *product(range(3, 9), [25])]
_BRIEF_TRIES, _HURRIED_TRIES, _HURRY = 6, 4, 5.0  # the fewer with under this many seconds left
_WORK, _WORK_A_CHARACTER = 60_000, 2  # for each unit of patience
_SECONDS, _BUSY, _GRACE = {1: 0.08, 5: 0.25, 25: 2.5}, 16, 0.5
_MAX_CHARACTERS = 4_000_000  # in a query: reading one takes no time limit
# Past a degree, or a degree times digits, z3 may heed no limit while it factors or isolates roots.
_HIGH_DEGREE, _MOST_TO_FACTOR = 16, 2_000
_MAX_CUTS = 8
_MAX_REMEMBERED = 4096  # conditions or queries: the cases of one proof share most of theirs

Model = dict[int, fmpq]
_Answer = Model | None | Literal["unknown"]
# Called before each try. It may do other work, or end the proof by raising Undecidable.
MEANWHILE: ContextVar[Callable[[], None]] = ContextVar("meanwhile", default=lambda: None)
# A context serves one thread at a time. This one is private, so a user's own z3 is left alone.
_CONTEXT, _LOCK = z3.Context(), threading.Lock()
z3.Z3_enable_concurrent_dec_ref(_CONTEXT.ref())  # any thread may collect garbage
_answers: dict[tuple[Logic, ...], Model | None] = {}
# The latest rational solutions, each with the truth of the conditions that were tried on it.
_recent: deque[tuple[Model, Callable[[Logic], bool]]] = deque(maxlen=16)


def variables(*conditions: Logic) -> set[int]:
    return set().union(*map(_variables, conditions))


@lru_cache(_MAX_REMEMBERED)
def _variables(condition: Logic) -> frozenset[int]:
    return frozenset(map(int, re.findall(r"x(\d+)", condition)))


def satisfy(
    conditions: Sequence[Logic], integers: Collection[int], brief: bool = False
) -> Model | None:
    """A solution, with algebraic numbers rounded, or None if z3 proves that there is none.

    Integers are relaxed to reals, and a fractional solution is cut off, a few times over.
    A `brief` query is one that the proof can do without.
    """
    conditions = list(conditions)
    for _ in range(_MAX_CUTS):
        model = None if FALSE in conditions else _answer(tuple(conditions), brief)
        if model is None or not (cuts := _cuts(model, integers)):
            break
        conditions += cuts
    return model


def is_impossible(
    conditions: Sequence[Logic], integers: Collection[int], brief: bool = False
) -> bool:
    """Whether z3 proves it. It is not asked if a recent solution meets the conditions."""
    with _LOCK, held_back():
        for model, meets in _recent:
            if all(map(meets, conditions[::-1])) and not _cuts(model, integers):
                return False
    with suppress(Undecidable):
        return satisfy(conditions, integers, brief) is None
    checkpoint()  # a failure for want of time is no answer
    return False


def _cuts(model: Model, integers: Collection[int]) -> list[Logic]:
    """An integer, or a difference of two, does not lie strictly between neighbouring ones."""
    integers = sorted(model.keys() & integers)
    values = {f"x{i}": model[i] for i in integers}
    values |= {f"(- x{i} x{j})": model[i] - model[j] for i, j in combinations(integers, 2)}
    floors = {text: fmpq(value.floor()) for text, value in values.items() if value.q != 1}
    return [f"(or (<= {x} {numeral(n)}) (>= {x} {numeral(n + 1)}))" for x, n in floors.items()]


def _answer(conditions: tuple[Logic, ...], brief: bool) -> Model | None:
    try:
        model = _answers[conditions]
    except KeyError:
        if len(_answers) > _MAX_REMEMBERED:
            _answers.clear()
        model = _answers[conditions] = _solve(conditions, brief)
    return None if model is None else dict(model)


def _solve(conditions: Sequence[Logic], brief: bool) -> Model | None:
    if (length := sum(map(len, conditions))) > _MAX_CHARACTERS:
        raise Undecidable("a condition too large for z3")
    most = _HURRIED_TRIES if time_left() < _HURRY else _BRIEF_TRIES
    for order, patience in _TRIES[: most if brief else None]:
        MEANWHILE.get()()
        work = patience * (_WORK + _WORK_A_CHARACTER * length)
        answer = _fairly(conditions, order, work, _SECONDS[patience])
        if answer != "unknown":
            return answer
    raise Undecidable("z3 gave no answer within its limits")


def _fairly(conditions: Sequence[Logic], order: int, work: int, seconds: float) -> _Answer:
    """z3 goes by the wall clock, so a try that a busy machine cuts short is given longer."""
    allowed = seconds = min(seconds, time_left())
    while True:
        checkpoint()
        with _LOCK, held_back():
            started, used = time.monotonic(), spent()
            answer = _try(conditions, order, work, allowed)
            passed, used = time.monotonic() - started, spent() - used
        is_cut_short = passed >= allowed and 1.5 * used < seconds
        if answer != "unknown" or not is_cut_short or allowed >= _BUSY * seconds:
            return answer
        allowed = min(1.25 * seconds * passed / max(used, 1e-3), _BUSY * seconds)


def _try(conditions: Sequence[Logic], order: int, work: int, seconds: float) -> _Answer:
    degree, digits = map(max, zip(*map(_sizes, (FALSE, *conditions)), strict=True))
    query = conditions, order, degree * digits <= _MOST_TO_FACTOR, work, seconds
    if degree <= _HIGH_DEGREE and degree * digits <= _MOST_TO_FACTOR:
        return _ask(*query)
    from verify import stoppable

    return stoppable.call(max(seconds, 0) + _GRACE, _ask, *query)


def _ask(
    conditions: Sequence[Logic], order: int, may_factor: bool, work: int, seconds: float
) -> _Answer:
    solver = _tactic(order, may_factor).solver()
    solver.set(rlimit=work, timeout=max(int(1000 * seconds), 0) + 1, ctrl_c=False)
    for condition in conditions:  # `add` would spend longer on checking sorts than z3 solves
        z3.Z3_solver_assert(solver.ctx.ref(), solver.solver, _parsed(condition).ast)
    if (answer := solver.check()) != z3.sat:
        return None if answer == z3.unsat else "unknown"
    model = solver.model()
    exact = {i: model.eval(_symbol(i), True) for i in sorted(variables(*conditions))}
    values = {i: _rational(value) for i, value in exact.items()}
    if not any(map(z3.is_algebraic_value, exact.values())):  # z3 evaluates those with no limit
        _recent.appendleft((values, cache(partial(_meets, model))))
    return values


@lru_cache(_MAX_REMEMBERED)
def _sizes(condition: Logic) -> tuple[int, int]:
    """The highest power of a variable, and the most digits in a numeral."""
    powers = (run.count("x") for run, _ in re.findall(r"(( x\d+\b)\2+)", condition))
    return max(powers, default=1), max(map(len, re.findall(r"\d+", condition)), default=0)


def _meets(model: z3.ModelRef, condition: Logic) -> bool:
    value = (z3.Ast * 1)()
    z3.Z3_model_eval(_CONTEXT.ref(), model.model, _parsed(condition).ast, True, value)
    return bool(z3.Z3_get_bool_value(_CONTEXT.ref(), value[0]) == z3.Z3_L_TRUE)


@cache
def _symbol(index: int) -> z3.ArithRef:
    return z3.Real(f"x{index}", _CONTEXT)


@cache
def _parser() -> z3.ParserContext:
    parser = z3.ParserContext(_CONTEXT)
    for index in range(MAX_GENERATORS):
        parser.add_decl(_symbol(index).decl())
    return parser


@lru_cache(_MAX_REMEMBERED)
def _parsed(condition: Logic) -> z3.BoolRef:
    (formula,) = _parser().from_string(f"(assert {condition})")
    return formula


@cache
def _tactic(order: int, may_factor: bool) -> z3.Tactic:
    options = _OPTIONS[order] | {"factor": may_factor}
    if order < _LEAN:
        clauses = _step("simplify", elim_and=True), "propagate-values", "tseitin-cnf-core"
        return z3.Then(*clauses, _step("nlsat", reorder=False, **options), ctx=_CONTEXT)
    return _step("qfnra-nlsat", **options)


def _step(name: str, **options: int) -> z3.Tactic:
    return z3.With(z3.Tactic(name, _CONTEXT), **options)


def _rational(value: z3.ExprRef) -> fmpq:
    return fmpq((value.approx(40) if z3.is_algebraic_value(value) else value).as_string())
