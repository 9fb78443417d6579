"""Find a function's source, check that it is the code that runs, and compile its rewriting."""

import ast
import dis
import linecache
import sys
import warnings
from functools import lru_cache, reduce
from types import CodeType, FunctionType
from typing import Any, TypeAlias

from verify.auditing.samplers.tracing.bytecode import codes_in

Rewriters: TypeAlias = tuple[Any, ...]  # classes of ast.NodeTransformer, applied in turn
_FIRST_TAG = 1_000_000
# How a method is loaded depends on whether its module's import was compiled along with it.
_INCIDENTAL = ("LOAD_METHOD", "LOAD_ATTR", "PUSH_NULL", "EXTENDED_ARG", "NOP", "RESUME")


def rewritten(function: FunctionType, rewriters: Rewriters) -> CodeType | None:
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    if not text and code.co_filename == "<string>" and "-c" in sys.orig_argv[:-1]:
        text = sys.orig_argv[sys.orig_argv.index("-c") + 1]
    for original, new in _versions(text, code.co_filename, rewriters):
        is_placed = original.co_firstlineno == code.co_firstlineno
        if is_placed and new.co_freevars == code.co_freevars and _gist(original) == _gist(code):
            return new
    return None


def _gist(code: CodeType) -> list[Any]:
    def argument(instruction: dis.Instruction) -> Any:
        value = instruction.argval
        is_jump = instruction.opcode in dis.hasjrel
        target = sum(offset < value for offset in offsets) if is_jump else repr(value)
        return _gist(value) if isinstance(value, CodeType) else target

    instructions = list(dis.get_instructions(code))
    kept = [x for x in instructions if x.opname not in _INCIDENTAL]
    offsets = [instruction.offset for instruction in kept]
    attributes = [x.argval for x in instructions if x.opname in _INCIDENTAL[:2]]
    arguments = code.co_argcount, code.co_kwonlyargcount, code.co_varnames
    return [code.co_name, arguments, attributes, *((x.opname, argument(x)) for x in kept)]


@lru_cache(maxsize=64)
def _versions(text: str, filename: str, rewriters: Rewriters) -> list[tuple[CodeType, CodeType]]:
    """Each function's code and its rewriting. A line number of its own pairs them up."""
    try:
        with warnings.catch_warnings(action="ignore"):
            plain, tagged = _compiled(ast.parse(text), filename), _compiled(_tagged(text), filename)
            tree = reduce(lambda old, kind: kind().visit(old), rewriters, _tagged(text))
            new = _compiled(tree, filename)
    except (SyntaxError, ValueError, RecursionError):
        return []
    by_tag = {(code.co_name, code.co_firstlineno): code for code in new}
    pairs = zip(plain, tagged, strict=True) if len(plain) == len(tagged) else ()
    found = ((code, by_tag.get((twin.co_name, twin.co_firstlineno))) for code, twin in pairs)
    return [(code, twin) for code, twin in found if twin and twin.co_firstlineno >= _FIRST_TAG]


def _tagged(text: str) -> ast.Module:
    tree = ast.parse(text)
    functions = [x for x in ast.walk(tree) if isinstance(x, ast.FunctionDef | ast.Lambda)]
    for tag, function in enumerate(functions, _FIRST_TAG):
        for node in (function, *getattr(function, "decorator_list", ())[:1]):
            node.lineno = node.end_lineno = tag
            node.col_offset = node.end_col_offset = 0
    return tree


def _compiled(tree: Any, filename: str) -> list[CodeType]:
    for node in ast.walk(tree):  # what the rewriting adds must not inherit a tag
        if "lineno" in node._attributes and not hasattr(node, "lineno"):
            node.lineno = node.end_lineno = 1  # type: ignore[attr-defined]
            node.col_offset = node.end_col_offset = 0  # type: ignore[attr-defined]
    return list(codes_in(compile(tree, filename, "exec", dont_inherit=True)))
