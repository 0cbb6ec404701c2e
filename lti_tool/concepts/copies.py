"""A copy of a course takes over the teacher's edits from the original."""

from contextlib import suppress

from sqlalchemy import select

from lti_tool.concepts.editing import lock
from lti_tool.concepts.tables import Ruling, Term, map_of, readings_of, rulings_of, terms_of
from lti_tool.courses import Course, Person
from lti_tool.database import db
from lti_tool.lms.connect import connect
from lti_tool.lms.errors import LmsError
from lti_tool.rights import Right

_SAME_MATERIAL = 0.8


def originals(course: Course) -> list[Course]:
    """Those with edits to give, nearest first. None once the copy has edits of its own, which are never replaced."""
    if not course.copied_from or terms_of(course.id):
        return []
    has_edits = select(Term.id).where(Term.course_id == Course.id).exists()
    named = select(Course).where(Course.platform_id == course.platform_id, Course.context_id.in_(course.copied_from))
    return sorted(db.scalars(named.where(has_edits)), key=lambda each: course.copied_from.index(each.context_id))


def inherit(course: Course, teacher: Person) -> None:
    """A launch can claim any course as its original, so the claim alone opens nothing."""
    for original in originals(course):
        if _holds_material_of(course, original) or _may_edit(teacher, original):
            lock(course.id)
            if not terms_of(course.id):
                _copy(original, course)
            return


def _holds_material_of(course: Course, original: Course) -> bool:
    """Nearly all of it, and all that students can't open: then the edits tell nothing of a page that the copy lacks."""
    held = {reading.digest for reading in readings_of(course.id).values()}
    theirs = [reading for reading in readings_of(original.id).values() if reading.characters]
    missing = [reading for reading in theirs if reading.digest not in held]
    is_nearly_all = bool(theirs) and len(theirs) - len(missing) >= _SAME_MATERIAL * len(theirs)
    return is_nearly_all and all(reading.is_open for reading in missing)


def _may_edit(teacher: Person, original: Course) -> bool:
    with suppress(LmsError):
        return {Right.EDIT, Right.HIDDEN} <= {*connect(original).access(teacher.lms_id).rights}
    return False


def _copy(original: Course, course: Course) -> None:
    for term in terms_of(original.id):
        db.add(Term(course_id=course.id, name=term.name, aliases=term.aliases, removed=term.removed))
    for each in rulings_of(original.id, of_removed_too=True):
        db.add(Ruling(course_id=course.id, prerequisite=each.prerequisite, concept=each.concept, needed=each.needed))
    left_out = {(each.title, each.digest) for each in readings_of(original.id).values() if each.left_out}
    for reading in readings_of(course.id).values():
        reading.left_out |= (reading.title, reading.digest) in left_out
    copy, source = map_of(course.id), map_of(original.id)
    copy.method, copy.verdict, copy.inherited_from = source.method, source.verdict, original.title
