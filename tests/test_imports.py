"""No module imports itself in a circle, even inside a function or by `late`.

The tables of reductions and of methods of proof are left out: an entry may use the other entries.
"""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REGISTRY = "verify.reductions.registry"


def run_time_nodes(node):
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from run_time_nodes(child)


def imported(source, modules, by_name):
    for node in run_time_nodes(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            inner = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in modules else node.module for name in inner)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Call) and by_name:
            named = {arg.value for arg in node.args if isinstance(arg, ast.Constant)}
            yield from named & modules.keys() - {"verify"}


def order(sources):
    graph = {name: set(imported(text, sources, name != REGISTRY)) for name, text in sources.items()}
    return list(TopologicalSorter(graph).static_order())


def test_the_package_has_no_circle():
    sources = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): (
            path.read_text("utf-8")
        )
        for path in (ROOT / "verify").rglob("*.py")
    }
    assert set(order(sources)) >= set(sources)


@pytest.mark.parametrize("back", ["def f():\n    from a import x", "x = late('a', 'x')"])
def test_a_circle_is_found(back):
    with pytest.raises(CycleError):
        order({"a": "import b", "b": back})
