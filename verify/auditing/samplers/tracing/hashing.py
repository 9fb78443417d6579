"""Notice a use of hashes that differ between processes, as those of strings do.

They order a set, and Python has no hook for that. So code that may have a set is rewritten, to pass
through `ordered` whatever it loops over, unpacks, formats, returns or gives to a function.
"""

import ast
import dis
import sys
from collections.abc import MappingView
from functools import lru_cache
from itertools import pairwise
from numbers import Number
from types import CodeType
from typing import Any

import numpy as np

from verify.auditing.samplers.tracing.bytecode import codes_in
from verify.auditing.samplers.tracing.merging.rewriting import runtime_call
from verify.auditing.samplers.tracing.symbolic.walk import ACTIVE, current

BY_HASH_SEED = (
    "it may use the hash of a string or an object, or the order of a set of them, which differ "
    "between processes (sort the set, or use hashlib)"
)
_NESTING = {set, frozenset, list, tuple, dict, type({}.values()), type({}.items())}
# Without `key`, these give the same for any order.
_ORDERLESS = {"len", "sorted", "set", "frozenset", "min", "max", "bool", "isinstance"}
_OF_SETS = {name for name in vars(set) if name not in vars(dict) and name[0] != "_"}


def _has_fixed_hash(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_has_fixed_hash, value))
    return isinstance(value, Number | np.bool_)


def is_unordered(value: Any, depth: int = 0) -> bool:
    """Whether it is a set whose order may vary, or has one at most so many levels down."""
    if issubclass(kind := type(value), set | frozenset):
        return len(value) > 1 and not all(map(_has_fixed_hash, value))
    if not depth or not issubclass(kind, list | tuple | dict | MappingView):
        return False
    items = value.values() if issubclass(kind, dict) else value
    is_flat = _NESTING.isdisjoint(map(type, items))
    return not is_flat and any(is_unordered(item, depth - 1) for item in items)


def ordered(value: Any, depth: int = 3) -> Any:
    if ACTIVE.walk and is_unordered(value, depth):
        ACTIVE.walk.refuse(BY_HASH_SEED)
    return value


def fixed_hash(value: Any) -> int:
    """A class's own `__hash__` may hash anything, since a dict does not show the result."""
    if not _has_fixed_hash(value) and sys._getframe(2).f_code.co_name != "__hash__":
        current().refuse(BY_HASH_SEED)
    return hash(value)


@lru_cache(maxsize=4096)
def makes_a_set(code: CodeType) -> bool:
    """By name, with braces that are not just for `in`, or with an operator on a dict's view."""
    steps = [step for inner in codes_in(code) for step in dis.get_instructions(inner)]
    spans = [x.positions for x in steps if x.argrepr in ("-", "&", "|", "^") and x.positions]
    ends = {end for span in spans for end in (span[::2], (span[1], (span[3] or 0) - len("()")))}
    return any(
        (step.argval in ("set", "frozenset") and step.opname != "LOAD_CONST")
        or (
            (step.opname == "BUILD_SET" or type(step.argval) is frozenset)
            and after.opname != "CONTAINS_OP"
        )
        or (
            step.argval in ("keys", "items")
            and (at := step.positions)
            and {at[::2], at[1::2]} & ends
        )
        for step, after in pairwise(steps)
    )


class OrderWatcher(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.For() | ast.comprehension():
                node.iter = _watched(node.iter)
            case ast.Starred(ctx=ast.Load()) | ast.YieldFrom() | ast.FormattedValue():
                node.value = _watched(node.value)
            case ast.Attribute(attr="pop" | "__iter__") | ast.AugAssign(op=ast.Add()):
                node.value = _watched(node.value)
            case ast.Return(value=ast.expr() as value) | ast.Yield(value=ast.expr() as value):
                node.value = _watched(value)
            case ast.Lambda():
                node.body = _watched(node.body)
            case ast.GeneratorExp():
                node.elt = _watched(node.elt)
            case ast.Call(func=ast.Name("map"), args=[ast.Name("set" | "frozenset"), *_]):
                return ast.Call(node.func, [runtime_call("ordered").func, node], [])
            case ast.Assign() if any(type(x) not in _ONE_TARGET for x in node.targets):
                node.value = _watched(node.value)
            case ast.BinOp(op=ast.Mod()):
                node.right = _watched(node.right)
            case ast.Call() if not _is_orderless(node):
                node.args = list(map(_watched, node.args))
                for keyword in node.keywords:
                    keyword.value = _watched(keyword.value)
        return node


_ONE_TARGET = (ast.Name, ast.Attribute)


def _is_orderless(call: ast.Call) -> bool:
    is_named = getattr(call.func, "id", "") in _ORDERLESS and not call.keywords
    return is_named or getattr(call.func, "attr", "") in _OF_SETS


def _watched(node: ast.expr) -> ast.expr:
    return node if isinstance(node, ast.Starred | ast.Constant) else runtime_call("ordered", node)
