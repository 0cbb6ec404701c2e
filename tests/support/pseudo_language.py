"""A language that writes every translated letter in full width, so that what is left in ASCII was not translated."""

import re
from gettext import NullTranslations

import lxml.html

_WIDE = {code: code + 0xFEE0 for code in (*range(ord("A"), ord("Z") + 1), *range(ord("a"), ord("z") + 1))}
_KEPT = re.compile(r"(<code>.*?</code>|<[^>]*>|\{[^}]*\}|&\w+;)")
READ_ALOUD = ("aria-label", "title", "placeholder", "alt", "data-label")


def widened(text):
    return "".join(part if index % 2 else part.translate(_WIDE) for index, part in enumerate(_KEPT.split(text)))


class PseudoTranslations(NullTranslations):
    def gettext(self, message):
        return widened(message)

    def ngettext(self, singular, plural, count):
        return widened(singular if count == 1 else plural)

    def pgettext(self, context, message):
        return widened(message)


def phrases_left(page):
    """The runs of ASCII words that a reader sees or hears, outside code and what says that it has its own language."""
    own = "ancestor-or-self::*[self::code or self::kbd or self::math or self::style or (@lang and not(self::html))]"
    attributes = " | ".join(f"//*[not({own})]/@{name}" for name in READ_ALOUD)
    texts = lxml.html.fromstring(page).xpath(f"//text()[not({own})] | {attributes}")
    return {
        " ".join(run.lower().split()) for text in texts for run in re.findall(r"[A-Za-z]{2,}(?:\s+[A-Za-z]+)*", text)
    }
