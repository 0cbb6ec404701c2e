"""Numbers and times, as a sentence wants them."""

from datetime import UTC, datetime


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def number(value: float | None, decimals: int = 1) -> str:
    """Rounded, without trailing zeros."""
    return "–" if value is None else f"{round(value, decimals) + 0:.10g}"


def ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"
