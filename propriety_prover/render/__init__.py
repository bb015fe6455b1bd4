"""Words and pictures for a proof. Decides nothing.

Each function takes one model or several, as a Report or a bare Decision. The writers are imported only when they
are used, since `propriety check` needs none of them.
"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model.source import InputError
from ..proof.verdict import Decision
from .files import write_whole
from .report import DEFAULT, Report, Style
from .text import headline, reasons, to_text

if TYPE_CHECKING:
    from .outline import Document

__all__ = [
    "Report", "Style", "save", "to_bibtex", "to_figures", "to_html", "to_latex", "to_markdown", "to_notebook",
    "to_pdf", "to_sentence", "to_text",
]  # fmt: skip


def to_latex(*reports: Report | Decision, style: Style = DEFAULT) -> str:
    from .formats.latex import Latex

    return Latex(style).document(_document(reports, style))


def to_markdown(*reports: Report | Decision, style: Style = DEFAULT) -> str:
    from .formats.markdown import Markdown

    return Markdown(style).document(_document(reports, replace(style, pictures=False)))


def to_html(*reports: Report | Decision, style: Style = DEFAULT) -> str:
    from .formats.html import Html

    return Html(style).document(_document(reports, style))


def to_notebook(report: Report | Decision, style: Style = DEFAULT) -> str:
    """HTML for a notebook's output: the verdict and its cause, with the proof folded below."""
    from .formats.html import Html

    decision = _report(report).decision
    lines = [*reasons(decision), *decision.remarks]
    return Html(style).folded(_document((report,), style), decision.verdict, headline(decision), lines)


def to_pdf(*reports: Report | Decision, style: Style = DEFAULT) -> bytes:
    from .formats.pdf import compiled

    return compiled(to_latex(*reports, style=replace(style, fragment=False))).pdf


def to_bibtex(*reports: Report | Decision, style: Style = DEFAULT) -> str:
    """The entries for what the proofs cite, if anything."""
    from .bibliography import works
    from .formats.markdown import Markdown

    writer = Markdown(style)
    writer.body(_document(reports, replace(style, pictures=False)))
    return "\n".join(f"{works()[key].bibtex}\n" for key in sorted(writer.cited))


def to_sentence(report: Report | Decision, style: Style = DEFAULT) -> str:
    """LaTeX for a paper's main text, which refers to the fragment that has the same prefix."""
    from .appendix import notation_of
    from .claims import main_text
    from .formats.latex import Latex

    decision, writer = _report(report).decision, Latex(style)
    writer.notation = notation_of(decision, style)
    pointer = rf" (see Appendix~\ref{{{style.prefix}}})" * (decision.verdict != "undecided")
    return f"{writer.phrase(main_text(decision))}{pointer}."


def to_figures(report: Report | Decision, style: Style = DEFAULT) -> list[Any]:
    """The report's pictures as matplotlib figures."""
    from .appendix import figures, notation_of
    from .formats.markdown import Markdown
    from .pictures.mpl import matplotlib_figure

    writer = Markdown(style)  # whose labels, words with TeX between dollar signs, matplotlib reads too
    writer.notation = notation_of(_report(report).decision, style)
    return [matplotlib_figure(figure.picture, writer.phrase) for figure in figures(_report(report))]


def save(path: str | Path, *reports: Report | Decision, style: Style = DEFAULT) -> list[Path]:
    """Writes the format that the suffix names, and gives the files written.

    A fragment that cites something gets its entries in `<stem>-references.bib` beside it.
    """
    path = Path(path)
    writers = {".tex": to_latex, ".md": to_markdown, ".html": to_html, ".bib": to_bibtex}
    suffix = path.suffix.lower()
    if suffix not in (*writers, ".pdf"):
        raise InputError(
            f"Cannot tell what to write from the name {path.name}.", mend="End it in .tex, .pdf, .md or .html."
        )
    contents = {
        path: to_pdf(*reports, style=style) if suffix == ".pdf" else writers[suffix](*reports, style=style).encode()
    }
    if suffix == ".tex" and style.fragment and (entries := to_bibtex(*reports, style=style)):
        contents[path.with_name(f"{path.stem}-references.bib")] = entries.encode()
    for file, content in contents.items():
        write_whole(file, content)
    return list(contents)


def _report(report: Report | Decision) -> Report:
    return report if isinstance(report, Report) else Report(report)


def _document(reports: tuple[Report | Decision, ...], style: Style) -> "Document":
    from .appendix import appendix

    return appendix([_report(report) for report in reports], style)
