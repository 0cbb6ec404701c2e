"""Bringing the stored material up to date with the LMS."""

import logging
from codecs import BOM_UTF8
from collections.abc import Sequence

from sqlalchemy import delete

from engines.messages import _
from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.reader import MAX_BYTES, READER_VERSION, document_text, is_readable
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.features.concepts.models import CourseDocument, digest_of, documents_of, map_of
from lti_tool.lms.connect import connect
from lti_tool.lms.material import Item, MaterialKind

log = logging.getLogger(__name__)

_QUICK_BYTES, _QUICK_FILES = 20 * 2**20, 100
_DOWNLOADED = (MaterialKind.CHAPTER, MaterialKind.FILE)


class _ReaderFailed(Exception):
    """The cause may be the file, or may pass."""


class MaterialPull:
    """Starts by storing the list, so that what was hidden or deleted counts at once, however long the files take."""

    def __init__(self, course: Course) -> None:
        self._material = connect(course).material
        items = self._material.items()
        self._documents = _store_list(course.id, items)
        self._changed = [item for item in items if _version(item) != self._documents[item.id].version]

    @property
    def is_large(self) -> bool:
        files = [item for item in self._changed if item.kind in _DOWNLOADED and not _known_problem(item)]
        return len(files) > _QUICK_FILES or sum(item.size for item in files) > _QUICK_BYTES

    def read_changed(self, progress: Progress) -> None:
        """Each is committed as it is read, so a pull that is cut short goes on from there."""
        for done, item in enumerate(self._changed):
            progress(_("Reading the material"), done / len(self._changed))
            text, problem, version = "", None, _version(item) if item.version else None
            try:
                text = self._text(item)
            except Unreadable as error:
                # Text on the course page is often just a banner or a link.
                problem = None if (item.kind, error.cause) == (MaterialKind.TEXT, Cause.EMPTY) else str(error)
            except (LmsError, _ReaderFailed) as error:
                if isinstance(error, LmsUnavailable):
                    # One broken file must not hold up the rest. If the LMS itself is down, this raises.
                    self._material.items()
                problem, version = str(error), None
            document = self._documents[item.id]
            is_new = not document.digest
            document.text, document.characters, document.digest = text, len(text), digest_of(text)
            if is_new:
                _leave_out_again(document)
            document.problem, document.version = problem, version
            db.commit()

    def _text(self, item: Item) -> str:
        if cause := _known_problem(item):
            raise Unreadable(cause, _name(item))
        data = self._material.content(item, MAX_BYTES)
        if data is None:
            raise Unreadable(Cause.TOO_LARGE, _name(item))
        try:
            if item.kind == MaterialKind.FILE:
                text = document_text(item.file_name, data)
            else:
                # The byte order mark outranks any encoding that was pasted into the page along with its text.
                text = document_text("page.html", BOM_UTF8 + data)
        except Unreadable as error:
            raise Unreadable(error.cause, _name(item)) from None
        except Exception:  # Each format's library raises its own kinds.
            log.exception("A reader failed on an item of the material")
            raise _ReaderFailed(
                _("{name} could not be read, and will be tried again. Save it anew.", name=_name(item))
            ) from None
        return text.replace("\0", "")


def _version(item: Item) -> str:
    return f"{item.version} reader {READER_VERSION}"


def _name(item: Item) -> str:
    return item.file_name or _("“{title}”", title=item.title)


def _known_problem(item: Item) -> Cause | None:
    """Why the item cannot be read, if that is known without a download."""
    if item.kind == MaterialKind.FILE and not is_readable(item.file_name):
        return Cause.UNSUPPORTED
    return Cause.TOO_LARGE if item.size > MAX_BYTES else None


def _store_list(course_id: int, items: Sequence[Item]) -> dict[str, CourseDocument]:
    gone, documents = documents_of(course_id), {}
    for position, item in enumerate(items):
        document = gone.pop(item.id) if item.id in gone else CourseDocument(course_id=course_id, lms_id=item.id)
        documents[item.id] = document
        document.position, document.kind, document.title = position, item.kind, item.title
        document.url, document.audience, document.section = item.url, item.audience, item.section
        db.add(document)
    if absent := {each.lms_id: digest_of(each.title, each.digest) for each in gone.values() if each.left_out}:
        stored = map_of(course_id)
        stored.absent_left_out = (stored.absent_left_out or {}) | absent
    db.execute(delete(CourseDocument).where(CourseDocument.id.in_([document.id for document in gone.values()])))
    db.commit()
    return documents


def _leave_out_again(document: CourseDocument) -> None:
    """A page that is restored from the recycle bin has a new id, and is known by its title and text."""
    stored, digest = map_of(document.course_id), digest_of(document.title, document.digest)
    absent = stored.absent_left_out or {}
    earlier = next((lms_id for lms_id, its in absent.items() if lms_id == document.lms_id or its == digest), None)
    if earlier is not None:
        document.left_out = True
        stored.absent_left_out = {lms_id: its for lms_id, its in absent.items() if lms_id != earlier}
