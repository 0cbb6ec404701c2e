"""Bringing the stored material up to date with the LMS."""

import logging
from codecs import BOM_UTF8
from collections.abc import Sequence

from sqlalchemy import delete

from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.reader import MAX_BYTES, document_text, is_readable
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.features.concepts.models import Reading, digest_of, readings_of
from lti_tool.lms.connect import connect
from lti_tool.lms.material import Item, Kind

log = logging.getLogger(__name__)

_QUICK_BYTES, _QUICK_FILES = 20 * 2**20, 100


class _ReaderFailed(Exception):
    """The cause may be the file, or may pass."""


class Pull:
    """Starts by storing the list, so that what was hidden or deleted counts at once, however long the files take."""

    def __init__(self, course: Course) -> None:
        self._material = connect(course).material
        items = self._material.items()
        self._readings = _store_list(course.id, items)
        self._changed = [item for item in items if item.version != self._readings[item.id].version]

    @property
    def is_large(self) -> bool:
        files = [item for item in self._changed if item.kind != Kind.PAGE and not _obstacle(item)]
        return len(files) > _QUICK_FILES or sum(item.size for item in files) > _QUICK_BYTES

    def read_changed(self, progress: Progress) -> None:
        """Each is committed as it is read, so a pull that is cut short goes on from there."""
        for done, item in enumerate(self._changed):
            progress("Reading the material", done / len(self._changed))
            text, problem, version = "", None, item.version or None
            try:
                text = self._text(item)
            except Unreadable as error:
                problem = str(error)
            except (LmsError, _ReaderFailed) as error:
                if isinstance(error, LmsUnavailable):
                    # One broken file must not hold up the rest. If the LMS itself is down, this raises.
                    self._material.items()
                problem, version = str(error), None
            reading = self._readings[item.id]
            reading.text, reading.characters, reading.digest = text, len(text), digest_of(text)
            reading.problem, reading.version = problem, version
            db.commit()

    def _text(self, item: Item) -> str:
        if cause := _obstacle(item):
            raise Unreadable(cause, _name(item))
        data = self._material.content(item, MAX_BYTES)
        if data is None:
            raise Unreadable(Cause.TOO_LARGE, _name(item))
        try:
            if item.kind == Kind.FILE:
                text = document_text(item.file_name, data)
            else:
                # The mark outranks any encoding that was pasted into the page along with its text.
                text = document_text("page.html", BOM_UTF8 + data)
        except Unreadable as error:
            raise Unreadable(error.cause, _name(item)) from None
        except Exception:  # Each format's library raises its own kinds.
            log.exception("A reader failed on an item of the material")
            raise _ReaderFailed(f"{_name(item)} could not be read, and will be tried again. Save it anew.") from None
        return text.replace("\0", "")


def _name(item: Item) -> str:
    return item.file_name or f"This {item.kind}"


def _obstacle(item: Item) -> Cause | None:
    """What can be told without a download."""
    if item.kind == Kind.FILE and not is_readable(item.file_name):
        return Cause.UNSUPPORTED
    return Cause.TOO_LARGE if item.size > MAX_BYTES else None


def _store_list(course_id: int, items: Sequence[Item]) -> dict[str, Reading]:
    gone, readings = readings_of(course_id), {}
    for position, item in enumerate(items):
        reading = gone.pop(item.id) if item.id in gone else Reading(course_id=course_id, lms_id=item.id)
        readings[item.id] = reading
        reading.position, reading.kind, reading.title = position, item.kind, item.title
        reading.url, reading.audience = item.url, item.audience
        db.add(reading)
    db.execute(delete(Reading).where(Reading.id.in_([reading.id for reading in gone.values()])))
    db.commit()
    return readings
