"""The start of a question, or a response, for a list. Formulas are drawn as the player draws them."""

import re

from markupsafe import Markup, escape

from engines.questions.records import Control, Html, Question
from lti_tool.core.question_banks.maths import FORMULA
from lti_tool.core.question_banks.records import BrokenQuestion
from lti_tool.core.question_banks.sanitising import Sanitiser, no_files, plain_text
from lti_tool.features.practice.widget_content import excerpt

_MATHML = re.compile(r"<math\b.*?</math>", re.DOTALL)
# A noncharacter stands for each formula while the text is flattened and shortened.
_PLACE = "\ufdd2"
_BETWEEN_OPTIONS = "; ", r" \+ ", " → "
_TYPED = (Control.TEXT, Control.NUMBER)


def excerpt_with_maths(question: Question) -> Markup:
    stem = question.variants[0].stem
    return _on_one_line(stem) if "<math" in stem else escape(excerpt(question.text))


def text_with_maths(text: str) -> Markup:
    """For a question that we do not host, whose text still has its TeX between delimiters."""
    if FORMULA.search(text):
        try:
            return _on_one_line(Sanitiser(no_files).clean(str(escape(text))))
        except BrokenQuestion:
            pass
    return escape(excerpt(text))


def response_with_maths(response: str, question: Question) -> Markup:
    """A stored response has the plain texts of the options that were chosen."""
    parts = (part for variant in question.variants for part in variant.parts if part.control not in _TYPED)
    drawn = {each.text: each.html for part in parts for each in part.answers if each.text and "<math" in each.html}
    if not drawn:
        return escape(response)
    options = "|".join(map(re.escape, sorted(drawn, key=len, reverse=True)))
    after, before = ("|".join(f"(?{side}{each})" for each in _BETWEEN_OPTIONS) for side in ("<=", "="))
    pieces = re.split(f"(?:^|{after})({options})(?:$|{before})", response)
    return Markup().join(_on_one_line(drawn[each]) if place % 2 else each for place, each in enumerate(pieces))


def _on_one_line(html: Html) -> Markup:
    html = html.replace(_PLACE, "")
    first, *rest = excerpt(plain_text(_MATHML.sub(_PLACE, html))).split(_PLACE)
    inline = (Markup(each.replace(' display="block"', "", 1)) for each in _MATHML.findall(html))
    line = escape(first) + Markup().join(formula + text for formula, text in zip(inline, rest, strict=False))
    return Markup('<span class="question-html excerpt">{}</span>').format(line)
