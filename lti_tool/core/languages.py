"""The languages that pages and mail come in, each with a region's way of writing numbers and dates."""

from collections.abc import Sequence
from datetime import date
from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO

from babel import Locale, UnknownLocaleError
from babel.dates import format_date
from babel.lists import format_list
from babel.messages.mofile import write_mo
from babel.numbers import get_decimal_symbol, get_group_symbol

from engines.messages import Language, current_language
from lti_tool.core.locales import catalogues

NAMES = {"en": "English", "zh": "简体中文", "es": "Español"}
_CATALOGUES = {"zh": "zh_Hans", "es": "es"}
# Moodle's plain "en" is British, and a day before its month's name is clear to everyone.
_USUAL = {"en": "en_GB", "zh": "zh_Hans", "es": "es"}


class RegionalLanguage(Language):
    def __init__(self, locale: Locale) -> None:
        self.locale = locale
        self.tag = str(locale).replace("_", "-")
        self.translations = _translations(locale.language)
        self.separators = {ord(","): get_group_symbol(locale), ord("."): get_decimal_symbol(locale)}

    def day(self, day: date) -> str:
        return format_date(day, "long", self.locale)

    def listed(self, items: Sequence[str]) -> str:
        return format_list(items, locale=self.locale)


@cache
def _translations(code: str) -> NullTranslations:
    if code not in _CATALOGUES:
        return NullTranslations()
    compiled = BytesIO()
    write_mo(compiled, catalogues.read(_CATALOGUES[code]))
    return GNUTranslations(BytesIO(compiled.getvalue()))


@lru_cache(maxsize=256)
def language_for(tag: str | None) -> RegionalLanguage:
    """For a tag as an LMS or a browser sends it, such as "zh-cn" or "es_MX". English, if we lack that language."""
    code, *rest = (tag or "").lower().replace("_", "-").split("-")
    code, region = (code, rest[0] if rest else None) if code in NAMES else ("en", None)
    try:
        # Chinese has one catalogue, whose dates must be in its own script.
        locale = Locale(code, region.upper()) if region and region.isalpha() and code != "zh" else None
    except UnknownLocaleError:
        locale = None
    return RegionalLanguage(locale or Locale.parse(_USUAL[code]))


def reader_language() -> RegionalLanguage:
    language = current_language.get()
    return language if isinstance(language, RegionalLanguage) else language_for(None)
