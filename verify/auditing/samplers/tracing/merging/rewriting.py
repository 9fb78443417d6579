"""Rewrite a module's syntax tree so that its conditions and loops go through branches.py.

An `if` whose sides only assign, append and return becomes, when its condition is random, two
closures that both run. Everything else keeps its meaning, and a real condition runs as written.
"""

import ast
from copy import deepcopy
from typing import Any

RUNTIME = "__verify__"
SIMPLE = "__verify_simple__"  # an attribute name that marks code which is safe to run on both sides
_MOST_NESTED = 4
_IMPURE = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await, ast.Starred, ast.Lambda)
_LOOPS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def runtime_call(name: str, *arguments: Any) -> ast.Call:
    function = ast.Attribute(ast.Name(RUNTIME, ast.Load()), name, ast.Load())
    return ast.Call(
        function, [x if isinstance(x, ast.expr) else ast.Constant(x) for x in arguments], []
    )


def _thunk(body: ast.expr) -> ast.Lambda:
    return ast.Lambda(ast.arguments([], [], None, [], [], None, []), body)


def _is_pure(node: ast.AST | None) -> bool:
    parts = list(ast.walk(node)) if node else []
    uses_frame = any(isinstance(x, ast.Name) and x.id in ("super", "locals", "vars") for x in parts)
    return not uses_frame and not any(isinstance(x, (*_IMPURE, *_LOOPS)) for x in parts)


def _is_append(node: ast.stmt) -> bool:
    call = node.value if isinstance(node, ast.Expr) else None
    return isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "append"


def _is_simple(block: list[ast.stmt], leaving: Any = (), depth: int = 0) -> bool:
    """Whether all that it changes can be recorded and undone."""

    def is_simple(node: ast.stmt) -> bool:
        if isinstance(node, ast.If):
            sides = (_is_simple(side, leaving, depth + 1) for side in (node.body, node.orelse))
            return depth < _MOST_NESTED and _is_pure(node.test) and all(sides)
        if isinstance(node, ast.Assign | ast.AugAssign):
            [target, *others] = node.targets if isinstance(node, ast.Assign) else [node.target]
            return not others and _is_recorded(target) and _is_pure(node)
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_allowed = isinstance(node, (ast.Pass, ast.Raise, leaving)) or _is_append(node) or is_text
        return is_allowed and _is_pure(node)

    return all(map(is_simple, block))


def _is_recorded(target: ast.expr) -> bool:
    if isinstance(target, ast.Subscript):
        return not any(isinstance(x, ast.Slice) for x in ast.walk(target.slice))
    return isinstance(target, ast.Name)


def _leaves(node: ast.AST, leaving: Any) -> bool:
    return any(isinstance(x, leaving) for x in ast.walk(node))


def _with_rest_inside(block: list[ast.stmt], leaving: Any) -> list[ast.stmt]:
    """Move what follows an early `return` or `continue` into the sides of its `if`."""
    for i, node in enumerate(block):
        if isinstance(node, leaving):
            return block[: i + 1] if leaving is ast.Return else block[:i] or [ast.Pass()]
        if isinstance(node, ast.If) and _leaves(node, leaving):
            if len(block) - i > 8 or not _is_simple(block[i:], leaving):
                return block[: i + 1] + _with_rest_inside(block[i + 1 :], leaving)
            sides = [side + deepcopy(block[i + 1 :]) for side in (node.body, node.orelse)]
            node.body, node.orelse = (_with_rest_inside(side, leaving) for side in sides)
            node.is_last = True  # type: ignore[attr-defined]
            return block[: i + 1]
    return block


class Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self._shared: list[bool] = []  # for each open function: whether it sets others' names

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        is_shared = _leaves(node, (ast.Global, ast.Nonlocal, ast.Yield, ast.YieldFrom))
        is_simple = _is_simple(node.body, ast.Return)
        node.body = _with_rest_inside(node.body, ast.Return)
        self._shared.append(is_shared)
        node.body = self._block(node.body)
        self._shared.pop()
        if is_simple:
            node.body.append(
                ast.If(ast.Constant(False), [ast.Expr(ast.Name(SIMPLE, ast.Load()))], [])
            )
        else:
            node.body.insert(0, ast.Expr(runtime_call("unrecorded")))
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        is_simple = _is_pure(node.body)
        self._shared.append(False)
        node.body = self.visit(node.body)
        self._shared.pop()
        if is_simple:
            node.body = ast.IfExp(ast.Constant(True), node.body, ast.Name(SIMPLE, ast.Load()))
        else:
            node.body = ast.BoolOp(ast.Or(), [runtime_call("unrecorded"), node.body])
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """Its methods are rewritten, and its own statements are not."""
        shared, self._shared = self._shared, []
        node.body = self._block(node.body)
        self._shared = shared
        return node

    def visit(self, node: ast.AST) -> Any:
        is_scope = isinstance(node, ast.FunctionDef | ast.Lambda | ast.ClassDef)
        if isinstance(node, ast.AsyncFunctionDef):
            return node
        return super().visit(node) if self._shared or is_scope else self.generic_visit(node)

    def _block(self, block: list[ast.stmt]) -> list[ast.stmt]:
        return self.generic_visit(ast.Module(block, [])).body  # type: ignore[attr-defined]

    def visit_For(self, node: ast.For) -> ast.AST:
        node.body = _with_rest_inside(node.body, ast.Continue)
        return self.generic_visit(node)

    def visit_While(self, node: ast.While) -> list[ast.AST]:
        self.generic_visit(node)
        name = f"__loop_{node.lineno}__"
        node.body.insert(0, ast.Expr(runtime_call("enter", ast.Name(name, ast.Load()))))
        return [ast.Assign([ast.Name(name, ast.Store())], ast.List([], ast.Load())), node]

    def visit_If(self, node: ast.If) -> Any:
        returns = _leaves(node, ast.Return) and hasattr(node, "is_last")
        is_simple = _is_simple([node], ast.Return if returns else ())
        stored = [x for x in ast.walk(node) if isinstance(getattr(x, "ctx", None), ast.Store)]
        names = sorted({x.id for x in stored if isinstance(x, ast.Name)})
        self.generic_visit(node)
        if self._shared[-1] or not is_simple:
            return node
        merged = ast.parse(_MERGED.format("return " * returns, _site(node))).body
        merged[0].value = node.test  # type: ignore[attr-defined]
        test: Any = merged[1]
        for closure, side in zip(test.body, (node.body, node.orelse), strict=False):
            closure.body = [*[ast.Nonlocal(names)] * bool(names), *deepcopy(side), ast.Pass()]
        test.orelse[0].body, test.orelse[0].orelse = node.body, node.orelse
        return merged

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        is_pure = _is_pure(node.body) and _is_pure(node.orelse)
        self.generic_visit(node)
        sides = _thunk(node.body), _thunk(node.orelse)
        return runtime_call("either", node.test, *sides, _site(node)) if is_pure else node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        is_pure = all(map(_is_pure, node.values[1:]))
        self.generic_visit(node)
        result = node.values[-1]
        for value in reversed(node.values[:-1]):
            result = runtime_call(
                "junction", value, _thunk(result), isinstance(node.op, ast.And), _site(node)
            )
        return result if is_pure else node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        return runtime_call("negation", node.operand) if isinstance(node.op, ast.Not) else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if any(isinstance(op, ast.Is | ast.IsNot) for op in node.ops):
            sides = node.left, *node.comparators
            if not any(isinstance(x, ast.Constant) and x.value is None for x in sides):
                node.left = runtime_call("identity", node.left)
                node.comparators = [runtime_call("identity", side) for side in node.comparators]
        if isinstance(node.ops[-1], ast.In | ast.NotIn):
            node.comparators[-1] = runtime_call("unspent", node.comparators[-1])
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        node.slice = _as_subscript(node.slice)
        if isinstance(node.ctx, ast.Load):
            node.value = runtime_call("unspent", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(getattr(node.func, "value", None), "id", "") != RUNTIME:
            node.func = runtime_call("callee", node.func)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        [target, *others] = node.targets
        if others or not isinstance(target, ast.Subscript) or not _is_recorded(target):
            return node
        return ast.Expr(runtime_call("store", node.value, target.value, target.slice))

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        is_pure = _is_pure(node.value)  # as written, since the rewriting adds lambdas
        self.generic_visit(node)
        target, name = node.target, type(node.op).__name__
        if isinstance(target, ast.Name):
            old = ast.Name(target.id, ast.Load())
            return ast.Assign([target], runtime_call("updated", name, old, node.value))
        if isinstance(target, ast.Subscript) and _is_recorded(target) and is_pure:
            return ast.Expr(
                runtime_call("update", name, target.value, target.slice, _thunk(node.value))
            )
        return node


def _as_subscript(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Tuple):
        return ast.Tuple(list(map(_as_subscript, node.elts)), ast.Load())
    is_fixed = isinstance(node, ast.Slice | ast.Starred | ast.Constant)
    return node if is_fixed else runtime_call("subscript", node)


def _site(node: Any) -> int:
    return hash((getattr(node, "lineno", 0), getattr(node, "col_offset", 0))) or 1


_MERGED = f"""
__condition__ = ...
if {RUNTIME}.can_merge(__condition__, {{1}}):
    def __then__(): ...
    def __otherwise__(): ...
    {{0}}{RUNTIME}.merged(__condition__, __then__, __otherwise__, {{1}})
elif __condition__:
    ...
"""
