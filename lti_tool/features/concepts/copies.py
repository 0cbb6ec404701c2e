"""A copy of a course takes over the teacher's edits from the original."""

from sqlalchemy import select

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.core.rights import Right
from lti_tool.features.concepts.editing import lock
from lti_tool.features.concepts.models import Reading, Ruling, Term, map_of, readings_of, rulings_of, terms_of
from lti_tool.lms.connect import connect

_SAME_MATERIAL = 0.8


def originals(course: Course) -> list[Course]:
    """Those with edits to give, nearest first. None once the copy has edits of its own, which are never replaced."""
    if not course.copied_from or _is_settled(course):
        return []
    has_edits = select(Term.id).where(Term.course_id == Course.id).exists()
    leaves_out = select(Reading.id).where(Reading.course_id == Course.id, Reading.left_out).exists()
    named = select(Course).where(Course.platform_id == course.platform_id, Course.context_id.in_(course.copied_from))
    found = db.scalars(named.where(has_edits | leaves_out))
    return sorted(found, key=lambda each: course.copied_from.index(each.context_id))


def inherit(course: Course, teacher: Person) -> None:
    """A launch can claim any course as its original, so the claim alone opens nothing."""
    for original in originals(course):
        if _holds_material_of(course, original) or _may_edit(teacher, original):
            lock(course.id)
            if not _is_settled(course):
                _copy(original, course)
            return


def _is_settled(course: Course) -> bool:
    return bool(terms_of(course.id)) or map_of(course.id).inherited_from is not None


def _holds_material_of(course: Course, original: Course) -> bool:
    """Nearly all of it, and all that students can't open: then the edits tell nothing of a page that the copy lacks."""
    held = {reading.digest for reading in readings_of(course.id).values()}
    theirs = [reading for reading in readings_of(original.id).values() if reading.characters]
    missing = [reading for reading in theirs if reading.digest not in held]
    is_nearly_all = bool(theirs) and len(theirs) - len(missing) >= _SAME_MATERIAL * len(theirs)
    return is_nearly_all and all(reading.is_open for reading in missing)


def _may_edit(teacher: Person, original: Course) -> bool:
    try:
        return {Right.EDIT, Right.HIDDEN} <= {*connect(original).access(teacher.lms_id).rights}
    except LmsUnavailable:
        # To go on would draw the map without the edits, and the first answer would then shut them out for good.
        raise
    except LmsError:
        return False


def _copy(original: Course, course: Course) -> None:
    for term in terms_of(original.id):
        db.add(Term(course_id=course.id, name=term.name, aliases=term.aliases, removed=term.removed, added=term.added))
    for each in rulings_of(original.id, of_removed_too=True):
        db.add(Ruling(course_id=course.id, prerequisite=each.prerequisite, concept=each.concept, needed=each.needed))
    theirs = readings_of(original.id).values()
    left_out = {(each.title, each.digest) for each in theirs if each.left_out}
    # A syllabus gets new dates in the copy, so a title is enough where no page in use shares it.
    titles = {title for title, _ in left_out} - {each.title for each in theirs if not each.left_out}
    for reading in readings_of(course.id).values():
        reading.left_out |= reading.title in titles or (reading.title, reading.digest) in left_out
    copy, source = map_of(course.id), map_of(original.id)
    copy.method, copy.verdict, copy.inherited_from = source.method, source.verdict, original.title
