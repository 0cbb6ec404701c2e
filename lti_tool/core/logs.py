"""Logs, as one JSON object a line, with no student text and no token."""

import json
import logging
import traceback
from datetime import UTC, datetime


class JsonLines(logging.Formatter):
    """Further fields go in `extra={"fields": {...}}`, and hold only ids, counts and our own words."""

    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.startswith(("lti_tool", "engines"))
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            # A library fills its messages with addresses and values, so only their pattern is kept.
            "message": record.getMessage() if ours else str(record.msg)[:200],
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message often quotes the data that caused it.
            line["error"] = type(error).__name__
            line["stack"] = [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(error.__traceback__)]
        return json.dumps(line)


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("lti_tool").setLevel(level.upper())
