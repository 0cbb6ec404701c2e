"""Markdown as HTML, with its dialects: R Markdown, Quarto, MyST, MkDocs, and the text cells of a notebook."""

import json
import re
from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.formulas import inline_tex
from lti_tool.core.documents.marks import OMITTED

_FRONT_MATTER = re.compile(r"\A\s*--- *\n((?:#.*\n|\n)*[\w-]+ ?:(?s:.*?))\n(?:---|\.\.\.) *(?:\n|\Z)")
_TITLE = re.compile(r"""^title: *["']?([^|>\n].*?)["']? *$""", re.MULTILINE)
_LAYOUT = re.compile(
    r"""
      ^[\ >*+-]*:::.* | ^[\ >]*:[a-z][\w-]*:(?:\ .*)?$    # a fenced div's edges and options
    | ^(?:class|name|layout|count|template|exclude|background-\w+):\ .* | ^(?:--|\?\?\?)\ *$    # remark slides
    | ^\([\w-]+\)=$ | ^\[TOC\]$ | ^\\(?:newpage|pagebreak|clearpage)
    | \{\{[<%][^{}\n]*\}\} | \{%[^{}\n]*%\}              # shortcodes and template tags
    | \{(?::?\ ?[.\#][A-Za-z]|(?:width|height|fig-\w+|target|style)=)[^{}\n]*\} | \{-\}          # attributes
    | \ ?\[-?@[^\[\]\n]*\] | \[\^[\w-]+\]:?              # citations and footnotes' keys
    """,
    re.MULTILINE | re.VERBOSE,
)
_SPAN = re.compile(r"(?<!!)\[([^\[\]\n]*)\](?=\{[.#])")
_REMARK_CLASS = re.compile(r"(?<![A-Za-z0-9)\]])(?:\.[a-z][\w-]{0,30}){1,5}\[((?:[^\[\]]|\[[^\[\]]*\])*+)\]")
_PROSE_DIRECTIVE = re.compile(r"\{(note|tip|hint|important|warning|admonition|seealso|margin|sidebar|prf:\w+)\}")
_COMPUTED = re.compile(r"r |\{\w+\} ")


def markdown_html(source: str) -> str:
    """Of the front matter only the title stays, and only if the text does not open with a heading."""
    front = _FRONT_MATTER.match(source)
    html = _rendered(source[front.end() :] if front else source)
    title = front and not re.match(r"\s*<h\d", html) and _TITLE.search(front[1])
    return f"<h1>{escape(title[1])}</h1>{html}" if title else html


def r_markdown_html(source: str) -> str:
    """Here three dashes part slides, and make no heading of the line above."""
    front = _FRONT_MATTER.match(source)
    start = front.end() if front else 0
    return markdown_html(source[:start] + re.sub(r"(?m)^--- *$", "", source[start:]))


def notebook_html(source: str) -> str:
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(source)["cells"] if cell["cell_type"] == "markdown"]
    except (ValueError, KeyError, TypeError):
        raise Unreadable(Cause.CORRUPT) from None
    return "\n".join(map(markdown_html, cells)).encode(errors="replace").decode()


def _rendered(source: str) -> str:
    source = _LAYOUT.sub("", _SPAN.sub(r"\1", source))
    for _ in range(4):  # Classes nest.
        source = _REMARK_CLASS.sub(r"\1", source)
    html: str = _parser().render(source)
    return html


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins import admon, amsmath, deflist, dollarmath, myst_role, texmath

    parser = MarkdownIt().enable(["table", "strikethrough"])
    parser.use(texmath.texmath_plugin, delimiters="brackets").use(amsmath.amsmath_plugin)
    parser.use(dollarmath.dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.use(admon.admon_plugin).use(deflist.deflist_plugin).use(myst_role.myst_role_plugin)
    for kind in ("math_block", "math_block_label", "math_block_eqno", "amsmath"):
        parser.add_render_rule(kind, lambda *_: "<hr>")
    for kind in ("math_inline", "math_inline_double", "code_inline", "myst_role", "fence"):
        parser.add_render_rule(kind, _render)
    return parser


def _render(renderer: object, tokens: Sequence[Any], index: int, *_: object) -> str:
    token = tokens[index]
    role, text = token.meta.get("name", ""), token.content
    if token.type == "fence":
        return _rendered(text) if _PROSE_DIRECTIVE.match(token.info) else "<hr>"
    if token.type.startswith("math") or role == "math":
        return escape(inline_tex(text))
    if role.startswith("cite") or (not role and _COMPUTED.match(text)):
        return OMITTED
    tag = "dfn" if role == "term" else "code"
    return f"<{tag}>{escape(text.partition(' <')[0] if role else text)}</{tag}>"
