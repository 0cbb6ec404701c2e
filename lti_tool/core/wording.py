"""Numbers and times, as a sentence wants them."""

from datetime import UTC, date, datetime, timedelta

from babel.dates import format_skeleton, format_timedelta

from engines.messages import _, current_language
from lti_tool.core.languages import reader_language


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """For the command line, which is in English. Pages take whole sentences from `ngettext`."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def number(value: float | None, decimals: int = 1) -> str:
    """Rounded, without trailing zeros."""
    return "–" if value is None else formatted(round(value, decimals) + 0, ".10g")


def formatted(value: float, spec: str = ",") -> str:
    """As `format` gives it, with the reader's decimal point and digit grouping."""
    return format(value, spec).translate(current_language.get().separators)


def day(value: date, skeleton: str = "yMMMMd") -> str:
    """The skeleton is CLDR's: "MMMMd" leaves out the year."""
    return format_skeleton(skeleton, value, locale=reader_language().locale)


def ago(moment: datetime) -> str:
    age = datetime.now(UTC) - moment
    for unit in (timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)):
        if age >= unit:
            return format_timedelta(
                -(age // unit) * unit, add_direction=True, threshold=1, locale=reader_language().locale
            )
    return _("just now")
