"""When a course is copied in the LMS, the copy inherits the teacher's edits from the original."""

from sqlalchemy import select

from lti_tool.core.courses import Course, Person, originals_of
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.core.rights import Right
from lti_tool.features.concepts.editing import lock
from lti_tool.features.concepts.models import (
    CourseDocument,
    EditedConcept,
    StoredAnswer,
    documents_of,
    edited_concepts_of,
    map_of,
    stored_answers_of,
)
from lti_tool.lms.connect import connect

_MIN_SHARED_MATERIAL = 0.8


def originals(course: Course) -> list[Course]:
    """The courses that this one was copied from and that have edits, nearest first. Empty once it has its own."""
    if not course.copied_from or _has_own_edits(course):
        return []
    has_edits = select(EditedConcept.id).where(EditedConcept.course_id == Course.id).exists()
    leaves_out = (
        select(CourseDocument.id).where(CourseDocument.course_id == Course.id, CourseDocument.left_out).exists()
    )
    return originals_of(course, has_edits | leaves_out)


def inherit(course: Course, teacher: Person) -> None:
    """A launch can claim any course as its original, so the claim alone gives no access."""
    for original in originals(course):
        if _has_material_of(course, original) or _may_edit(teacher, original):
            lock(course.id)
            if not _has_own_edits(course):
                _copy(original, course)
            return


def _has_own_edits(course: Course) -> bool:
    return bool(edited_concepts_of(course.id)) or map_of(course.id).inherited_from is not None


def _has_material_of(course: Course, original: Course) -> bool:
    """Whether the copy has most of the original's documents, and all that are hidden, so the edits reveal nothing."""
    held = {document.digest for document in documents_of(course.id).values()}
    theirs = [document for document in documents_of(original.id).values() if document.characters]
    missing = [document for document in theirs if document.digest not in held]
    is_nearly_all = bool(theirs) and len(theirs) - len(missing) >= _MIN_SHARED_MATERIAL * len(theirs)
    return is_nearly_all and all(document.is_open for document in missing)


def _may_edit(teacher: Person, original: Course) -> bool:
    try:
        return {Right.EDIT, Right.HIDDEN} <= {*connect(original).access(teacher.lms_id).rights}
    except LmsUnavailable:
        # Going on would draw the map without the edits, and after the first answer they could not be inherited.
        raise
    except LmsError:
        return False


def _copy(original: Course, course: Course) -> None:
    for edited in edited_concepts_of(original.id):
        db.add(
            EditedConcept(
                course_id=course.id,
                name=edited.name,
                aliases=edited.aliases,
                removed=edited.removed,
                added=edited.added,
                core=edited.core,
            )
        )
    for each in stored_answers_of(original.id, include_removed=True):
        db.add(
            StoredAnswer(course_id=course.id, prerequisite=each.prerequisite, concept=each.concept, needed=each.needed)
        )
    theirs = documents_of(original.id).values()
    left_out = {(each.title, each.digest) for each in theirs if each.left_out}
    # A syllabus gets new dates in the copy, so a title is enough where no page in use shares it.
    titles = {title for title, _ in left_out} - {each.title for each in theirs if not each.left_out}
    for document in documents_of(course.id).values():
        document.left_out |= document.title in titles or (document.title, document.digest) in left_out
    copy, source = map_of(course.id), map_of(original.id)
    copy.method, copy.verdict, copy.inherited_from = source.method, source.verdict, original.title
    copy.drafts_links = source.drafts_links
