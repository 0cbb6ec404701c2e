"""A Moodle question's key. Attempts carry no id, so the key is a hash of the question as Moodle shows it."""

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engines.questions.records import Control, Variant
from lti_tool.core.documents.html import html_text
from lti_tool.core.question_banks.maths import FORMULA
from lti_tool.core.question_banks.sanitising import RAW_GAP

# What differs from one student to the next: their response, its feedback, and labels that hold the question's number.
_PERSONAL = (
    "script, input, select, textarea, button, .accesshide, .visually-hidden, .sr-only, .subquestion, .feedbackspan, "
    ".feedbacktrigger, .answer, .outcome, .validationerror, .icon, .im-controls"
)
_CHOICES = {"multichoice": "[data-region=answer-label] .flex-fill", "match": ".answer td.text"}
# Any other type may put different numbers into each student's copy.
_FIXED_TEXT = {
    *("multichoice", "truefalse", "shortanswer", "numerical", "essay", "match", "multianswer", "ordering"),
    *("gapselect", "ddwtos", "ddimageortext", "ddmarker", "coderunner"),
}
_NUMBER = re.compile(r"[-−]?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?")
# Moodle's default emoticons, by their icons. The filter is on by default, and turns char(n) into char and a thumb.
_EMOTICONS = {
    "smiley": (":)", ":-)"),
    "biggrin": (":-D",),
    "wink": (";-)",),
    "mixed": (":-/",),
    "thoughtful": ("V-.",),
    "tongueout": (":-P", ":-p"),
    "cool": ("B-)",),
    "approve": ("^-)",),
    "wideeyes": ("8-)",),
    "clown": (":o)",),
    "sad": (":(", ":-("),
    "shy": ("8-.",),
    "blush": (":-I",),
    "kiss": (":-X",),
    "surprise": ("8-o",),
    "blackeye": ("P-|",),
    "angry": ("8-[", "(grr)"),
    "dead": ("xx-P",),
    "sleepy": ("|-.",),
    "evil": ("}-]",),
    "heart": ("(h)", "(heart)"),
    "yes": ("(y)",),
    "no": ("(n)",),
    "martin": ("(martin)",),
    "egg": ("( )",),
}
_ICONS = {text: icon for icon, texts in _EMOTICONS.items() for text in texts}
_EMOTICON = "|".join(map(re.escape, _ICONS))
_SPARED = r'<pre\b.*?</pre>|<span[^<>]+class="nolink.*?</span>|<[a-zA-Z][^<>]*>'
# MathJax's filter, where it is on, keeps the emoticons out of formulas.
_FILTERS = [re.compile(f"{_SPARED}|{also}{_EMOTICON}", re.DOTALL) for also in ("", f"{FORMULA.pattern}|")]
# Every student's attempt repeats the same stems and choices.
_text = lru_cache(maxsize=1024)(html_text)


class Identity(NamedTuple):
    text: str
    key: str
    former_key: str
    """What 0.1.0 made of it, which lost the emoticons' text. Mostly the same as `key`."""


def identify(kind: str, formulation: LexborNode) -> Identity:
    if formulation.css_first("img.emoticon") is None:
        text, key = _identify(kind, formulation)
        return Identity(text, key, key)
    former = _identify(kind, _parsed(formulation.html or ""))[1]
    for image in formulation.css("img.emoticon"):
        icon = re.split("/|%2F", image.attributes.get("src") or "")[-1].partition(".")[0]
        image.replace_with(_EMOTICONS.get(icon, ("",))[0])
    return Identity(*_identify(kind, formulation), former)


def attempt_keys(kind: str, variant: Variant) -> Iterator[str]:
    """For a question not yet sanitised: its keys under each setting of the filters that change its text."""
    html = _as_moodle_shows(kind, variant)
    pages = [html]
    if re.search(_EMOTICON, html):
        pages += [each.sub(_as_icon, html) for each in _FILTERS]
    for page in dict.fromkeys(pages):
        yield from identify(kind, _parsed(page))[1:]


def _identify(kind: str, formulation: LexborNode) -> tuple[str, str]:
    """Choices and pictures tell apart questions that share a stem, such as “Which is true?”."""
    choices = formulation.css(_CHOICES[kind]) if kind in _CHOICES else []
    parts = sorted(" ".join([_text(choice.html or ""), *_pictures(choice)]) for choice in choices)
    stem = formulation.css_first(".qtext") or formulation
    for node in reversed(stem.css(_PERSONAL)):
        node.decompose(recursive=False)
    text = _text(stem.html or "").replace("\0", "")
    if kind not in _FIXED_TEXT:
        text = _NUMBER.sub("…", text)
    identity = " ".join(" | ".join([kind, text, *_pictures(stem), *parts]).split())
    return text, hashlib.sha256(identity.encode()).hexdigest()[:20]


def _pictures(node: LexborNode) -> list[str]:
    """File names only: the rest of an address holds the attempt's id."""
    sources = (each.attributes.get("src") or "" for each in node.css("img:not(.icon), source"))
    return [source.partition("?")[0].rpartition("/")[2] for source in sources]


def _parsed(html: str) -> LexborNode:
    body = LexborHTMLParser(f"<body>{html}").body
    assert body
    return body


def _as_icon(found: re.Match[str]) -> str:
    return f'<img class="icon emoticon" src="s/{_ICONS[found[0]]}">' if found[0] in _ICONS else found[0]


def _as_moodle_shows(kind: str, variant: Variant) -> str:
    def control(gap: re.Match[str]) -> str:
        is_list = variant.parts[int(gap[1])].control in (Control.RADIO, Control.CHECKBOXES)
        if kind == "multianswer":
            return '<fieldset class="answer"></fieldset>' if is_list else "<input>"
        units = variant.parts[0].units
        return " " if kind in ("gapselect", "ddwtos") or (units and units.chosen) else "<input>"

    html = f'<div class="qtext">{RAW_GAP.sub(control, variant.stem)}</div>'
    if kind == "multichoice":
        choice = '<div data-region="answer-label"><div class="flex-fill">{}</div></div>'
        html += "".join(choice.format(each.html) for each in variant.parts[0].answers)
    elif kind == "match":
        html += "".join(f'<table class="answer"><td class="text">{each.label}</td></table>' for each in variant.parts)
    return html
