"""Text that Moodle's multi-language filters would show in the reader's language."""

import re

_SPAN = r"""<span(?=[^<>]*\bmultilang\b)[^<>]*\slang=["']([\w-]+)["'][^<>]*>((?:(?!</span>).)*)</span>"""
_BRACES = r"\{mlang\s+([\w, -]+)\}((?:(?!\{mlang).)*)\{mlang\}"
_ONE = re.compile(f"{_SPAN}|{_BRACES}", re.DOTALL)
_RUN = re.compile(rf"(?:{_ONE.pattern})(?:\s*(?:{_ONE.pattern}))*", re.DOTALL)


def languages_in(html: str) -> list[str]:
    runs = _RUN.finditer(html) if "lang" in html else ()
    return [code for run in runs for code in _choices(run[0]) if code != "other"]


def in_language(html: str, language: str) -> str:
    """Each run of translations gives the language, its parent, English, or else its first."""

    def choose(run: re.Match[str]) -> str:
        choices = _choices(run[0])
        wanted = language, language.split("_")[0], "other", "en", *choices
        return next(choices[each] for each in wanted if each in choices)

    return _RUN.sub(choose, html) if "lang" in html else html


def _choices(run: str) -> dict[str, str]:
    return {
        code.strip().lower().replace("-", "_"): text + braced_text
        for codes, text, braced_codes, braced_text in _ONE.findall(run)
        for code in (codes + braced_codes).split(",")
    }
