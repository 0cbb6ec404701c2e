"""Alphabetical order in the reader's language: keys for `sorted`."""

import re
from functools import cache, lru_cache

from lti_tool.core.languages import reader_language
from lti_tool.core.spelling import plain

_HAN = re.compile("[\u3400-\u9fff]")
# As family names, these are not read in their usual way.
_FAMILY_NAMES = {
    "曾": "zeng1",
    "单": "shan4",
    "仇": "qiu2",
    "解": "xie4",
    "区": "ou1",
    "查": "zha1",
    "朴": "piao2",
    "翟": "zhai2",
    "乐": "yue4",
    "覃": "qin2",
    "缪": "miao4",
}


def alphabetical(text: str) -> str:
    """Case and accents are ignored, Chinese goes by pinyin, and in Spanish ñ is a letter after n."""
    return text.lower() if text.isascii() else _key(text, reader_language().locale.language)


def by_name(name: str) -> str:
    """For a person's name."""
    if reading := _FAMILY_NAMES.get(name[:1]):
        return f"{reading}{name[0]}{alphabetical(name[1:])}"
    return alphabetical(name)


@lru_cache(maxsize=20_000)
def _key(text: str, language: str) -> str:
    if language == "es":
        text = text.lower().replace("ñ", "n~")
    return _HAN.sub(lambda found: _spelled(found[0]), plain(text))


@cache
def _spelled(character: str) -> str:
    """The character follows its sound, so that all who share a family name stand together."""
    # Its dictionary is large, and most sites never need it.
    from pypinyin import Style, lazy_pinyin

    return f"{lazy_pinyin(character, Style.TONE3)[0]}{character}"
