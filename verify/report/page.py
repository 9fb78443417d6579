"""One HTML page for a catalogue, with its certificates beside it. It needs no network."""

import base64
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup
from matplotlib.axes import Axes

from verify import __version__
from verify.checker.certificate import FORMAT
from verify.errors import InputError
from verify.parallel import Jobs
from verify.progress import progress
from verify.report import canvas
from verify.report.claim_plots import plot_claim
from verify.report.paper_figures import FIGURES, PaperFigure
from verify.results.latex import to_latex
from verify.results.layout import verdict_text
from verify.results.notation.prose import with_formulas
from verify.saving import check_writable, write_json, write_text
from verify.storage import read_bytes
from verify.terminal import visible
from verify.theorems.catalogue import PROVENANCES, THEOREMS, Theorem
from verify.theorems.run import Outcome, run_theorems

# What a refutation may be said to show, given where the statement came from.
_FINDINGS = {
    "full text": "As printed in the copy that was checked, this statement is false.",
    "summary": "As a summary words it, this statement is false. The paper's own text was not "
    "at hand, so the fault may be the summary's.",
    "reconstructed": "This reconstructed statement is false. It was not compared with the "
    "paper's text, so nothing follows about the paper.",
}
_MOST_CLAIM_FIGURES = 40
_LARGEST_FILE = 1 << 30


@dataclass(frozen=True)
class Entry:
    outcome: Outcome
    anchor: str
    certificate: dict[str, Any] | None

    @property
    def finding(self) -> str:
        return _FINDINGS[self.outcome.theorem.source.provenance]


def write_report(
    folder: str | PathLike[str], theorems: Sequence[Theorem] = THEOREMS, jobs: Jobs = 1
) -> list[Outcome]:
    """Verify the entries, and write index.html and certificates/ into the folder."""
    page, anchors = Path(folder) / "index.html", _anchors(theorems)
    paths = [Path(folder) / "certificates" / f"{anchor}.json" for anchor in anchors]
    _prepare(page, paths)
    figures, drawn = (FIGURES, 0) if theorems is THEOREMS else ([], _MOST_CLAIM_FIGURES)
    # A claim's figure needs its evidence, which other processes do not send back.
    outcomes = run_theorems(theorems[:drawn]) + run_theorems(theorems[drawn:], jobs)
    entries = list(map(_entry, outcomes, anchors))
    html = _render(entries, figures, entries[:drawn])
    write_text(page, visible(html))
    for entry, path in zip(entries, paths, strict=True):
        if entry.certificate:
            write_json(path, entry.certificate)
    return outcomes


def _prepare(page: Path, certificates: Sequence[Path]) -> None:
    """Make the folders. Only an earlier report and its certificates may be written over."""
    is_report = _holds(page, "<title>privacy-verify report</title>")
    own = {page: is_report} | {x: is_report and _holds(x, f'"{FORMAT}"') for x in certificates}
    for path in own:
        if os.path.exists(path) and not own[path]:
            raise InputError(
                f"'{path}' is not part of an earlier report, and would be lost. Move it, or choose "
                "another folder."
            )
    try:
        (page.parent / "certificates").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot create '{page.parent}': {error.strerror}. Choose another folder."
        ) from error
    for path in own:
        check_writable(path)


def _holds(path: Path, mark: str) -> bool:
    return os.path.isfile(path) and mark.encode() in read_bytes(path, _LARGEST_FILE)


def _anchors(theorems: Sequence[Theorem]) -> list[str]:
    anchors: dict[str, None] = {}
    for theorem in theorems:
        anchor = re.sub(r"[^a-z0-9]+", "-", theorem.id.lower())[:80].strip("-") or "entry"
        while anchor in anchors:
            anchor += f"-{len(anchors)}"
        anchors[anchor] = None
    return list(anchors)


def _entry(outcome: Outcome, anchor: str) -> Entry:
    is_settled = outcome.result.verdict != "undecided"
    certificate = getattr(outcome.result, "certificate", None) if is_settled else None
    return Entry(outcome, anchor, certificate)


def _mathml(latex: str) -> Markup:
    return Markup(convert(r"\displaystyle " + latex))


def _prose(words: str) -> Markup:
    """Markup.join escapes the words."""
    parts = with_formulas(words)
    return Markup().join(x if isinstance(x, str) else Markup(convert(to_latex(x))) for x in parts)


def _image(draw: Callable[[Axes], object]) -> str:
    axes = canvas.new_axes()
    with canvas.paper_style():
        draw(axes)
    return "data:image/svg+xml;base64," + base64.b64encode(canvas.render(axes, "svg")).decode()


def _claim_image(entry: Entry) -> str | None:
    evidence = getattr(entry.outcome.result, "evidence", None)
    if evidence and any(question.coordinates for question in evidence.questions):
        with suppress(InputError):
            return _image(lambda axes: plot_claim(evidence, axes, {}, {}))
    return None


def _corrections(entries: Sequence[Entry]) -> list[tuple[Entry, Entry | None]]:
    """Each refuted entry of a paper, with the corrected one that follows it."""
    return [
        (entry, after if after and after.outcome.theorem.source.provenance == "corrected" else None)
        for entry, after in zip(entries, [*entries[1:], None], strict=True)
        if entry.outcome.result.verdict == "refuted"
        and entry.outcome.theorem.source.provenance in _FINDINGS
    ]


def _render(
    entries: Sequence[Entry], figures: Sequence[PaperFigure], drawn: Sequence[Entry]
) -> str:
    images, paper_images = {}, []
    with progress("figures", len(figures) + len(drawn)) as advance:
        for figure in figures:
            paper_images.append((figure, _image(figure.draw)))
            advance(1)
        for entry in drawn:
            images[entry.anchor] = _claim_image(entry)
            advance(1)
    templates = Environment(
        loader=PackageLoader("verify.report", "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {"mathml": _mathml, "latex": to_latex, "prose": _prose}
    templates.globals["verdict_text"] = verdict_text
    used = {entry.outcome.theorem.source.provenance for entry in entries}
    papers = groupby(entries, key=lambda entry: entry.outcome.theorem.source.paper)
    return templates.get_template("page.html").render(
        entries=entries,
        papers=[list(group) for _, group in papers],
        corrections=_corrections(entries),
        figures=paper_images,
        images=images,
        provenances={label: text for label, text in PROVENANCES.items() if label in used},
        version=__version__,
    )
