"""LaTeX as marked text. Nothing is typeset, and no other file is read."""

import re
from typing import Any

from pylatexenc import latexwalker
from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from lti_tool.core.documents.formulas import inline_tex
from lti_tool.core.documents.marks import OMITTED, heading, inline_code, term


def _signatures(*groups: tuple[str, str]) -> dict[str, str]:
    return {name: arguments for names, arguments in groups for name in names.split()}


_HEADINGS = _signatures(
    ("title part chapter section subsection subsubsection paragraph frametitle framesubtitle", "*[{")
)
_TERMS = _signatures(("emph textbf textit textsl alert term keyword gls Gls glspl", "{"))
_CODE = _signatures(("texttt code", "{"))
_LAST_ARGUMENT = _signatures(
    ("href textcolor colorbox", "{{"), ("caption footnote", "[{"), ("multicolumn", "{{{"), ("mbox textsc textsf", "{")
)
_REFERENCES = _signatures(("ref eqref autoref cref Cref pageref url citet textcite", "{"))
_LEFT_OUT = _signatures(
    ("label index cite citep parencite author date institute thanks includegraphics vspace hspace", "*[{"),
    ("input include lstinputlisting verbatiminput bibliography bibliographystyle color column", "[{"),
    (
        "documentclass usepackage usetheme pagestyle thispagestyle pagenumbering theoremstyle lstset lhead chead rhead",
        "[{",
    ),
    ("setlength addtolength setcounter addtocounter rule inputminted markboth", "[{{"),
    ("definecolor addcontentsline", "{{{"),
    ("newcommand renewcommand providecommand", "*{[[{"),
    ("newenvironment renewenvironment", "*{[[{{"),
    ("newtheorem", "*{[{["),
    ("maketitle today", ""),
)
_ENVIRONMENTS = _signatures(
    ("frame itemize enumerate description figure table columns", "["),
    ("tabular longtable minipage column multicols block alertblock exampleblock", "[{"),
    ("tabularx wrapfigure", "{{"),
)
_NOT_PROSE = re.compile(
    r"\\begin\{((?:[Vv]erbatim|semiverbatim|lstlisting|minted|alltt|code|Shaded|comment|algorithmic|tikzpicture"
    r"|picture|thebibliography|equation|align|alignat|flalign|eqnarray|gather|multline|displaymath)\*?)\}"
    r".*?\\end\{\1\}|(?<!\\)%[^\n]*\n?[ \t]*",
    re.DOTALL,
)
_VERBATIM = re.compile(r"\\(?:verb\*?|lstinline)(?:([^\w\s{}\[])(.*?)\1|(?![A-Za-z]))")
_OVERLAY = re.compile(r"(?<=[a-z}])<[\d+][\d+,|-]*>")
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_GLOSSARY_ENTRY = re.compile(rf"\\newglossaryentry\s*\{{[^{{}}]*+\}}\s*({_GROUP})")
_FIELD = re.compile(rf"(\w+)\s*=\s*((?:{_GROUP}|[^,{{}}])*+)")
_FRAME_TITLE = re.compile(r"(\\begin\{frame\}(?:\[[^\]\n]*\])?)[ \t]*(?=\{)")
_OLD_STYLE = re.compile(r"\{\\(em|it|bf|itshape|bfseries|tt)\b\s*")
_SECTION = re.compile(r"(?m)^(?=\\(?:chapter|(?:sub)*section)\b|\\begin\{frame\})")
_TITLE = re.compile(r"\\title\b(?:\[[^\]]*\])?\{(?:[^{}]|\{[^{}]*\})*+\}")


def latex_text(source: str) -> str:
    source = _VERBATIM.sub(lambda match: re.sub(r"[\\{}%$&#_~]", _escaped, inline_code(match[2] or "")), source)
    source = _NOT_PROSE.sub(lambda match: "\n\n" if match[1] or source.startswith("\n", match.end()) else "", source)
    preamble, _, body = source.partition(r"\end{document}")[0].rpartition(r"\begin{document}")
    body = _FRAME_TITLE.sub(r"\1\\frametitle", _OVERLAY.sub("", "".join(_TITLE.findall(preamble)[:1]) + body))
    body = _GLOSSARY_ENTRY.sub(_glossary_entry, body)
    body = _OLD_STYLE.sub(lambda match: r"\texttt{" if match[1] == "tt" else r"\emph{", body)
    known = _HEADINGS | _TERMS | _CODE | _LAST_ARGUMENT | _REFERENCES | _LEFT_OUT
    context = latexwalker.get_default_latex_context_db()
    context.add_context_category(
        "course",
        macros=[MacroSpec(*each) for each in known.items()],
        environments=[EnvironmentSpec(*each) for each in _ENVIRONMENTS.items()],
        prepend=True,
    )
    # Taken one by one, so that a brace which is never closed costs one section at most.
    return "\n".join(_Converter().latex_to_text(section, latex_context=context) for section in _SECTION.split(body))


def _glossary_entry(match: re.Match[str]) -> str:
    fields = dict(_FIELD.findall(match[1]))
    return f"\n\n\\term{{{fields.get('name', '').strip()}}}\n\n{fields.get('description', '')}\n\n"


def _escaped(match: re.Match[str]) -> str:
    return " " if match[0] in "\\~" else f"\\{match[0]}"


class _Converter(LatexNodes2Text):
    def chars_node_to_text(self, node: Any, textcol: int = 0) -> str:
        return "\n".join(paragraph.replace("\n", " ") for paragraph in re.split(r"\n\s*\n", node.chars))

    def math_node_to_text(self, node: Any) -> str:
        return (
            inline_tex(node.latex_verbatim()[len(node.delimiters[0]) : -len(node.delimiters[1])])
            if (node.displaytype == "inline")
            else "\n"
        )

    def specials_node_to_text(self, node: Any) -> str:
        return "\n" if node.specials_chars == "&" else str(super().specials_node_to_text(node))

    def environment_node_to_text(self, node: Any) -> str:
        title = term(self._last_argument(node)) if node.environmentname.endswith("block") else ""
        return f"\n{title}\n{self.nodelist_to_text(node.nodelist)}\n"

    def macro_node_to_text(self, node: Any) -> str:
        name = node.macroname
        if name in _LEFT_OUT:
            return ""
        if name in _REFERENCES:
            return OMITTED
        if name in _HEADINGS:
            return heading(self._last_argument(node))
        if name in _TERMS:
            return term(self._last_argument(node))
        if name in _CODE:
            return inline_code(self._last_argument(node))
        if name in _LAST_ARGUMENT:
            return f" ({self._last_argument(node)})" if name == "footnote" else self._last_argument(node)
        if name in ("item", "question", "par"):
            return f"\n{term(self._last_argument(node))} "
        try:
            return str(super().macro_node_to_text(node))
        except (AttributeError, IndexError, KeyError, TypeError):  # The command lacks an argument.
            return ""

    def _last_argument(self, node: Any) -> str:
        arguments = node.nodeargd.argnlist if node.nodeargd else None
        last = arguments[-1] if arguments else None
        return str(self.nodelist_to_text(getattr(last, "nodelist", [last]))) if last else ""
