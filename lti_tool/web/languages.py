"""The language of each request, and gettext for the templates."""

from typing import Any

from flask import Flask, request, session
from markupsafe import Markup

from engines.messages import ENGLISH, Source, current_language
from lti_tool.core import wording
from lti_tool.core.languages import NAMES, language_for, reader_language


def use_language(tag: str | None) -> None:
    """For the rest of this request."""
    current_language.set(language_for(tag))


def _choose() -> None:
    """Before a launch, and after its visit has ended, only the browser can say."""
    if visit := getattr(session, "visit", None):
        use_language(visit.person.language)
    else:
        use_language(next((tag for tag in request.accept_languages.values() if tag[:2].lower() in NAMES), None))


def _forget(error: BaseException | None) -> None:
    current_language.set(ENGLISH)


def _markup(source: Source, values: dict[str, Any]) -> Markup:
    """A template's own sentence may hold tags. Its values are escaped."""
    return Markup(current_language.get().word(source, values, escaped=True))


def install(app: Flask) -> None:
    app.before_request(_choose)
    app.teardown_request(_forget)
    app.jinja_env.globals.update(
        _=lambda text, /, **values: _markup(Source(text), values),
        ngettext=lambda one, many, count, /, **values: _markup(Source(one, many), {"count": count, **values}),
        pgettext=lambda context, text, /, **values: _markup(Source(text, context=context), values),
        language=reader_language,
        LANGUAGES=NAMES,
    )
    app.jinja_env.filters.update(ago=wording.ago, number=wording.number, formatted=wording.formatted, day=wording.day)
