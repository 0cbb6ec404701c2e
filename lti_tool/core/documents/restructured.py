"""reStructuredText as marked text. No other file is read, whatever a directive asks for."""

import re
from typing import Any

from lti_tool.core.documents.formulas import inline_tex
from lti_tool.core.documents.marks import heading, inline_code, term

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "syntax_highlight": "none",
    "report_level": 5,
    "halt_level": 5,
}
_LEFT_OUT = (
    "literal_block doctest_block math_block comment system_message docinfo field_list substitution_definition "
    "decoration image raw label footnote_reference citation_reference citation"
)
# Sphinx's directives that hold prose. Docutils drops any that it does not know.
_CONTAINER = re.compile(r"(?m)^( *\.\. )(?:glossary|seealso|only|definition|theorem)::.*(?:\n +:\w+:.*)*")
_ROLE = re.compile(r":([\w:-]+):`[~!]?([^`<]*)[^`]*`")


def restructured_text(source: str) -> str:
    from docutils.core import publish_doctree

    return _text(publish_doctree(_CONTAINER.sub(r"\1container::", source), settings_overrides=_SETTINGS))


def _text(node: Any) -> str:
    kind = node.tagname
    if kind == "#text":
        return " ".join(node.astext().split("\n"))
    if kind in _LEFT_OUT.split():
        return ""
    text = "".join(map(_text, node.children))
    match kind:
        case "title" | "subtitle" | "rubric":
            return heading(text)
        case "term":
            return f"\n{term(text)}\n"
        case "emphasis" | "strong":
            return term(text)
        case "literal":
            return inline_code(text)
        case "math":
            return inline_tex(text)
        case "problematic" if role := _ROLE.fullmatch(text):
            return term(role[2]) if role[1] in ("term", "dfn") else inline_code(role[2].strip())
        case "paragraph" | "line" | "caption" | "attribution" | "classifier":
            return f"\n{text}\n"
    return text
