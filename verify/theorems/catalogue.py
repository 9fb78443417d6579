"""Read files of statements. The built-in catalogue is the files beside this module."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any

from verify.engine.settings import is_file
from verify.errors import InputError
from verify.storage import decoded, read_bytes

MAX_BYTES = 4 << 20
VERDICTS = ("proved", "supported", "refuted", "undecided")
PROVENANCES = {
    "full text": "compared with the paper's text",
    "summary": "stated in a summary of the paper; the paper's text was not at hand",
    "reconstructed": "checks numerically, but was not compared with the paper's text",
    "corrected": "a correction of the entry before it; not in the paper in this form",
    "derived here": "found with this package, with no claim that it is new",
    "own": "the file's author's own",
}
_TEXT_KEYS = ("id", "claim", "result", "provenance", "verdict", "note", "check")
_KINDS: dict[str, type] = {
    **dict.fromkeys(_TEXT_KEYS, str),
    "given": list,
    "using": list,
    "set": dict,
    "source": dict,
    "tight": bool,
    "rule": bool,
}
_WRITTEN = {
    str: "text in quotes",
    list: "a list in square brackets",
    dict: "a table",
    bool: "true or false, with no quotes",
}


class _Decimal(Decimal):
    """A decimal is the rational that it spells, however long, and is shown as it was written."""

    __repr__ = Decimal.__str__


@dataclass(frozen=True)
class Source:
    authors: str = ""
    title: str = ""
    arxiv: str = ""
    result: str = ""
    provenance: str = "own"

    @property
    def paper(self) -> str:
        parts = [self.authors, self.title, self.arxiv and f"arXiv {self.arxiv}"]
        return ", ".join(filter(None, parts))

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.paper, self.result]))


@dataclass(frozen=True)
class Expected:
    verdict: str
    tight: bool | None = None  # None: either will do


@dataclass(frozen=True)
class Theorem:
    """`check` names a routine of verify.applications, for a result outside the claim language."""

    id: str
    claim: str
    given: tuple[str, ...]
    source: Source
    expected: Expected
    settings: Mapping[str, Any] = field(default_factory=dict)
    note: str = ""
    check: str | None = None
    is_rule: bool = False  # whether the proofs of other entries may apply it
    using: tuple["Theorem", ...] = ()  # those that it names, and a user's rules before it


def load(path: str | PathLike[str]) -> tuple[Theorem, ...]:
    """The statements of a TOML file: an optional [source], then one [[theorem]] for each."""
    return _parsed(decoded(read_bytes(path, MAX_BYTES)), path)


def _parsed(text: str, path: str | PathLike[str]) -> tuple[Theorem, ...]:
    try:
        document = tomllib.loads(text, parse_float=_Decimal)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"'{path}' must be TOML: {error}. Correct it.") from error
    _check_keys(document, {"source": dict, "theorem": list}, f"'{path}'")
    entries = document.get("theorem", [])
    if not entries:
        raise InputError(f"'{path}' has no statement. Add a [[theorem]] with an id and a claim.")
    theorems = tuple(
        _theorem(entry, document.get("source", {}), f"theorem {number} of '{path}'", Path(path))
        for number, entry in enumerate(entries, start=1)
    )
    ids = [theorem.id for theorem in theorems]
    if len(set(ids)) < len(ids):
        twice = next(x for x in ids if ids.count(x) > 1)
        raise InputError(f"The id '{twice}' is used twice in '{path}'. Rename one of them.")
    is_own = Path(path).parent != Path(__file__).parent  # every proof has the built-in rules
    linked: list[Theorem] = []
    for theorem, entry in zip(theorems, entries, strict=True):
        named = entry.get("using", [])
        if unknown := [x for x in named if x not in ids[: len(linked)]]:
            raise InputError(
                f"'{theorem.id}' in '{path}' is using {unknown[0]!r:.60}, which must be the id of "
                "an entry before it. Correct the id, or move that entry up."
            )
        using = (t for t in linked if t.id in named or (t.is_rule and is_own))
        linked.append(replace(theorem, using=tuple(using)))
    return tuple(linked)


def _check_keys(table: Any, kinds: Mapping[str, type], where: str) -> None:
    if not isinstance(table, dict):
        raise InputError(f"The entry for {where} must be a table. Write it under [[theorem]].")
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"Unknown key '{key}' in {where}. The keys are: {', '.join(kinds)}.")
        if not isinstance(value, kinds[key]):
            raise InputError(
                f"{key} = {value!s:.60} in {where} must be {_WRITTEN[kinds[key]]}. Change it."
            )


def _theorem(entry: Any, paper: Mapping[str, Any], where: str, path: Path) -> Theorem:
    _check_keys(entry, _KINDS, where)
    for key in ("id", "claim", "verdict"):
        if key not in entry:
            raise InputError(f"There is no '{key}' in {where}. Add it.")
    citation = entry.get("source", paper)
    _check_keys(citation, dict.fromkeys(("authors", "title", "arxiv", "provenance"), str), where)
    source = Source(**{**citation, **{k: entry[k] for k in ("result", "provenance") if k in entry}})
    for value, allowed in ((entry["verdict"], VERDICTS), (source.provenance, PROVENANCES)):
        if value not in allowed:
            raise InputError(f"'{value}' in {where} must be one of: {', '.join(allowed)}.")
    return Theorem(
        entry["id"],
        " ".join(entry["claim"].split()),
        tuple(entry.get("given", ())),
        source,
        Expected(entry["verdict"], entry.get("tight")),
        _settings(entry.get("set", {}), where, path.parent),
        " ".join(entry.get("note", "").split()),
        entry.get("check"),
        entry.get("rule", False),
    )


def _settings(table: Mapping[str, Any], where: str, folder: Path) -> dict[str, Any]:
    """A file is looked for beside the file of statements, wherever the command is run."""
    if "given" in table:
        raise InputError(f"The table 'set' of {where} cannot fix 'given'. Move it outside.")
    return {name: str(folder / x) if is_file(x) else x for name, x in table.items()}


def _built_in() -> tuple[Theorem, ...]:
    """Each paper's entries together, whichever files they are in."""
    paths = sorted(Path(__file__).parent.glob("*.toml"), key=lambda p: int(p.stem.split("_")[0]))
    entries = [theorem for path in paths for theorem in _parsed(path.read_text("utf-8"), path)]
    papers = list(dict.fromkeys(theorem.source.paper for theorem in entries))
    return tuple(sorted(entries, key=lambda theorem: papers.index(theorem.source.paper)))


THEOREMS = _built_in()
