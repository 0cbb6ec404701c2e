"""The start of a hosted question, for a list."""

import re

from markupsafe import Markup, escape

from engines.questions.records import Question
from lti_tool.core.question_banks.sanitising import plain_text
from lti_tool.features.practice.widget_content import excerpt

_FORMULA = re.compile(r"<math\b.*?</math>", re.DOTALL)
# A noncharacter stands for each formula while the text is flattened and shortened.
_PLACE = "\ufdd2"


def excerpt_with_maths(question: Question) -> Markup:
    stem = question.variants[0].stem.replace(_PLACE, "")
    if not (formulas := _FORMULA.findall(stem)):
        return escape(excerpt(question.text))
    first, *rest = excerpt(plain_text(_FORMULA.sub(_PLACE, stem))).split(_PLACE)
    inline = (Markup(each.replace(' display="block"', "", 1)) for each in formulas)
    return escape(first) + Markup().join(formula + text for formula, text in zip(inline, rest, strict=False))
