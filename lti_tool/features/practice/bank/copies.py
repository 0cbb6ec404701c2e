"""Bringing the questions of a course into its copy, where every category starts closed."""

from collections import defaultdict
from dataclasses import replace

from sqlalchemy import select, update

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.courses import Course, originals_of
from lti_tool.core.database import db
from lti_tool.core.question_banks.records import Bank, Format, Image, QuizUse
from lti_tool.core.rights import Right
from lti_tool.features.practice.bank.models import Category, HostedImage, HostedQuestion, Membership
from lti_tool.features.practice.bank.records import Change
from lti_tool.lms.connect import connect


def original_of(course: Course) -> Course | None:
    """The nearest course that this one says it was copied from, and that has questions."""
    has_bank = select(HostedQuestion.id).where(HostedQuestion.course_id == Course.id).exists()
    return next(iter(originals_of(course, has_bank)), None)


def read_original(course: Course, teacher: str) -> Bank:
    """A launch can claim any course as its original, so the LMS is asked whether this teacher may edit that one."""
    original = original_of(course)
    if original is None or not {Right.EDIT, Right.HIDDEN} <= {*connect(original).access(teacher).rights}:
        raise UserError(_("Only a teacher who can edit the original course can copy its questions. Upload an export."))
    bank, quizzes = Bank(Format.MOODLE_XML), defaultdict(list)
    rows = select(HostedQuestion, Category).select_from(HostedQuestion).join(Membership).join(Category)
    live = rows.where(Category.course_id == original.id, Category.deleted_at.is_(None))
    for row, category in db.execute(live.order_by(HostedQuestion.id, Category.id)):
        if row.change != Change.MISSING:
            question = replace(row.content, name=row.name, tags=tuple(row.tags), attempt_keys=tuple(row.lms_keys))
            bank.questions.append(replace(question, category=(*category.parents, category.name)))
            if category.is_quiz:
                quizzes[category.name].append(row.fingerprint)
    bank.quizzes = [QuizUse(title, True, tuple(fingerprints)) for title, fingerprints in quizzes.items()]
    images = db.scalars(select(HostedImage).filter_by(course_id=original.id))
    bank.images = {each.name: Image(each.media_type, each.content) for each in images}
    return bank


def inherit_decisions(course: Course) -> None:
    """What was excluded stays so, and a file's name does not become a concept."""
    if (original := original_of(course)) is None:
        return
    excluded = select(HostedQuestion.fingerprint).filter_by(course_id=original.id, excluded=True)
    ours = update(HostedQuestion).filter_by(course_id=course.id)
    db.execute(ours.where(HostedQuestion.fingerprint.in_(db.scalars(excluded).all())).values(excluded=True))
    unsorted = db.scalars(select(Category.name).filter_by(course_id=original.id, is_topic=False, is_quiz=False)).all()
    db.execute(
        update(Category).filter_by(course_id=course.id).where(Category.name.in_(unsorted)).values(is_topic=False)
    )
