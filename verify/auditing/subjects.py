"""Find the mechanism that `module:callable(arguments)` names."""

import ast
import inspect
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.storage import refuse_reserved

MAX_CHARACTERS = 100_000
_NAME = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_REFERENCE = re.compile(rf"\s*(.+\.py|{_NAME}):({_NAME})\s*(\(.*)?", re.DOTALL)


def is_reference(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(text[:MAX_CHARACTERS])) and not os.path.exists(text)


def resolve(text: str) -> Any:
    """The named object, or what it returns for the literal arguments in brackets."""
    if len(text) > MAX_CHARACTERS or not (match := _REFERENCE.fullmatch(text)):
        raise InputError(f"'{text[:60]}' must be module:name or module:name(arguments). Change it.")
    module, name, call = match.groups()
    arguments = _arguments(call) if call else None
    with _users_code(f"Importing '{module}'"):
        found = _attribute(_import(module), name, module)
    if arguments is None:
        return found
    with _users_code(f"Calling {name}{call[:60]}"):
        return found(*arguments[0], **arguments[1])


def needs_arguments(function: Any) -> bool:
    try:
        inspect.signature(function).bind()
    except (TypeError, ValueError):
        return True
    return False


def built_by(function: Any) -> Any:
    with _users_code(f"Calling {getattr(function, '__name__', 'the function')}()"):
        return function()


@contextmanager
def _users_code(action: str) -> Iterator[None]:
    """Its errors are bad input. An exit must not pass for one of this command's own."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{action} raised {type(error).__name__}: {error}. Check the name and the code."
        ) from error


def _import(module: str) -> Any:
    """The current folder comes first, and stays on the path for imports that come later."""
    folder = str(Path(module).resolve().parent) if module.endswith(".py") else os.getcwd()
    if sys.path[:1] != [folder]:
        sys.path.insert(0, folder)
    name = Path(module).stem if module.endswith(".py") else module
    if module.endswith(".py") and not os.path.isfile(module):
        raise InputError(f"There is no file '{module}'. Check the path.")
    PathFinder.invalidate_caches()
    local = Path(folder, f"{name}.py")
    refuse_reserved(local)
    loaded = getattr(sys.modules.get(name), "__file__", None)
    if local.is_file() and name in sys.modules and not (loaded and Path(loaded) == local):
        spec = spec_from_file_location(name, local)  # the name is taken by another module
        assert spec
        assert spec.loader
        spec.loader.exec_module(shadowed := module_from_spec(spec))
        return shadowed
    return import_module(name)


def _attribute(loaded: Any, name: str, module: str) -> Any:
    try:
        return reduce(getattr, name.split("."), loaded)
    except AttributeError:
        import difflib

        close = difflib.get_close_matches(name, dir(loaded), n=1)
        place = getattr(loaded, "__file__", None) or "it"
        hint = f"Did you mean '{close[0]}'?" if close else f"Check the names in {place}."
        raise InputError(f"The module '{module}' has no '{name}'. {hint}") from None


def _arguments(call: str) -> tuple[list[Any], dict[str, Any]]:
    try:
        node = ast.parse(f"f{call}", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        node = None
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        raise InputError(f"'{call[:60]}' must be one list of arguments, as in (k=5, eps=1).")
    if len({keyword.arg for keyword in node.keywords} - {None}) < len(node.keywords):
        raise InputError(f"'{call[:60]}' must name each argument once, as in (k=5, eps=1).")
    keywords = {str(keyword.arg): _literal(keyword.value) for keyword in node.keywords}
    return list(map(_literal, node.args)), keywords


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, OverflowError, RecursionError):
        text = ast.unparse(node)[:60]
        raise InputError(
            f"The argument {text} is not a literal, and arguments are never executed. Write a "
            f"number, a list or a string. The named mechanisms take a formula in quotes: '{text}'."
        ) from None
