"""No module imports itself in a circle, even inside a function."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run_time_nodes(node):
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from run_time_nodes(child)


def imported(source, modules):
    for node in run_time_nodes(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            inner = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in modules else node.module for name in inner)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def order(sources):
    graph = {name: set(imported(source, sources)) for name, source in sources.items()}
    return list(TopologicalSorter(graph).static_order())


def test_the_package_has_no_circle():
    sources = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): (
            path.read_text("utf-8")
        )
        for path in (ROOT / "verify").rglob("*.py")
    }
    assert set(order(sources)) >= set(sources)


def test_a_circle_is_found():
    with pytest.raises(CycleError):
        order({"a": "import b", "b": "def late():\n    from a import x"})
