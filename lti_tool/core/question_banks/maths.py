"""TeX as MathML, which browsers show without a script."""

import re
from html import escape, unescape

from math_core import LatexError, LatexToMathML

from lti_tool.core.question_banks.limits import MAX_TEX
from lti_tool.core.question_banks.records import BrokenQuestion, Cause

# Moodle's and Canvas's delimiters. Single dollars are money.
FORMULA = re.compile(
    rf"\\\((?P<inline>.{{1,{MAX_TEX}}}?)\\\)|\\\[(?P<block>.{{1,{MAX_TEX}}}?)\\\]|\$\$(?P<dollars>.{{1,{MAX_TEX}}}?)\$\$",
    re.DOTALL,
)
_OUTSIDE_CODE = re.compile(
    rf"<(?P<code>pre|code|script|style|math|svg)\b.*?(?:</(?P=code)>|\Z)|<[a-zA-Z][^<>]*>|{FORMULA.pattern}",
    re.DOTALL | re.IGNORECASE,
)
# What an editor puts into a formula. Anything else that looks like a tag is an inequality.
_TAG = re.compile(r"</?(?:br|p|div|span|font|em|strong)(?:\s+[\w-]+=[^<>]*|\s*/)?>|</[biu]>|<[biu]>(?=.*</[biu]>)")
# MathJax knows these, and the converter does not.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\begin\{eqnarray\*?\}", r"\\begin{array}{rcl}"),
        (r"\\end\{eqnarray\*?\}", r"\\end{array}"),
        (r"\\(begin|end)\{(?:split|align\*?)\}", r"\\\1{aligned}"),
        (r"\\(begin|end)\{gather\*?\}", r"\\\1{gathered}"),
        (r"\\(?:begin|end)\{(?:equation\*?|displaymath)\}", ""),
        (r"\\(?:tiny|scriptsize|footnotesize|small|normalsize|[Ll]arge|LARGE|[Hh]uge|nonumber)(?![a-zA-Z])", ""),
        (r"\\require\{\w+\}", ""),
        (r"(?<!\\)\\$", ""),
        (r"\\[mh]box(?![a-zA-Z])", r"\\text"),
        (r"\\text\{([^{}$]*)\$([^$]*)\$([^{}$]*)\}", r"\\text{\1}{\2}\\text{\3}"),
        (r"(?<!\\)%(?![^\n]*\n)", r"\\%"),
    )
]
_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False, macros={"euro": "€", "degree": "°"})


def with_maths(html: str) -> str:
    return _OUTSIDE_CODE.sub(_converted, html) if "\\" in html or "$$" in html else html


def mathml(tex: str, block: bool = False) -> str:
    """Not yet sanitised. `alttext` keeps the TeX, for plain text."""
    source = tex = tex.replace("\xa0", " ").strip()
    # The converter recurses, and a crash would take the whole bank with it.
    if len(tex) > MAX_TEX or _depth(tex) > 50:
        raise BrokenQuestion(Cause.TOO_LARGE, tex)
    for pattern, replacement in _REWRITES:
        tex = pattern.sub(replacement, tex)
    if "\\\\" in tex and not re.search(r"\\begin|\\substack", tex):
        rows = "aligned" if "&" in tex else "gathered"
        tex = f"\\begin{{{rows}}}{tex}\\end{{{rows}}}"
    try:
        converted = _CONVERTER.convert_with_local_state(tex, displaystyle=block)
    except LatexError:
        raise BrokenQuestion(Cause.BAD_MATHS, source) from None
    return converted.replace("<math", f'<math alttext="{escape(source)}"', 1)


def _converted(found: re.Match[str]) -> str:
    source = found["inline"] or found["block"] or found["dollars"]
    if source is None:
        return found[0]
    # The tags follow the formula, so that those around it still pair up.
    tags = "".join(each for each in _TAG.findall(source) if not each.startswith("<br"))
    return mathml(unescape(_TAG.sub(" ", source)), block=not found["inline"]) + tags


def _depth(tex: str) -> int:
    depth = deepest = 0
    for mark in re.findall(r"[{}]|\\left|\\right", tex):
        depth += 1 if mark in ("{", "\\left") else -1
        deepest = max(deepest, depth)
    return deepest
