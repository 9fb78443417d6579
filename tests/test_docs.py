"""Run the manual: every `console` command with its output, and every `python` block."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from verify.language.vocabulary import CLASSES, QUANTITIES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    known = {*CLASSES, *QUANTITIES}
    yield
    for table in (CLASSES, QUANTITIES):  # a page may define words of its own
        for word in table.keys() - known:
            del table[word]


def matches(shown, printed):
    """`...` stands for anything, and white space for any white space."""
    parts = (r"\s+".join(map(re.escape, part.split())) for part in shown.split("..."))
    return re.fullmatch(".*?".join(parts), printed.strip(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, folder, capsys):
    from verify.cli.main import main

    namespace = {}
    for kind, body in BLOCK.findall(page.read_text()):
        if kind == "python":
            exec(compile(body, page.name, "exec"), namespace)
            continue
        for session in re.split(r"^\$ ", body.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, _, shown = session.partition("\n")
            program, *words = shlex.split(command)
            assert program == "verify"
            capsys.readouterr()
            code = main(words)
            printed = "".join(capsys.readouterr())
            assert matches(shown, printed) if shown.strip() else code in (0, 1), printed


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", BLOCK.sub("", page.read_text()))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


SCRIPTS = [path for path in (ROOT / "examples").glob("*.py") if not path.name.startswith("test_")]


@pytest.mark.parametrize("script", sorted(SCRIPTS), ids=lambda script: script.name)
def test_example(script, folder):
    subprocess.run([sys.executable, script], check=True, capture_output=True)
