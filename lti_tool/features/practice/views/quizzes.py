"""Which quizzes and uploads are for practice."""

from flask import request
from flask.typing import ResponseReturnValue

from engines.messages import _
from lti_tool.features.practice import deleted_uploads, jobs
from lti_tool.features.practice.bank.holds import update_holds
from lti_tool.features.practice.classroom import Classroom
from lti_tool.features.practice.permissions import access_counts
from lti_tool.features.practice.views.common import blueprint, for_editors, for_teachers, page
from lti_tool.features.practice.views.uploads import MAX_TITLE
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back


@blueprint.get("/quizzes")
@for_teachers
def quizzes() -> str:
    classroom = Classroom(current_person())
    sources, students = list(classroom.sources.values()), classroom.students()
    open_to, released_to = access_counts(sources, [student.id for student in students])
    return page(
        "quizzes",
        sources=sources,
        students=len(students),
        without_problems=sum(not student.suggestion_count for student in students),
        open_to=open_to,
        released_to=released_to,
        max_title=MAX_TITLE,
        deleted=deleted_uploads.deleted_uploads_of(current_course().id),
        kept_days=deleted_uploads.KEPT_FOR.days,
    )


@blueprint.post("/quizzes")
@for_editors
def mark_quizzes() -> ResponseReturnValue:
    listed, practice, vouched = (request.form.getlist(name, int) for name in ("listed", "practice", "vouched"))
    for source in Classroom(current_person()).sources.values():
        if source.id in listed:
            source.practice, source.restriction_met = (
                source.id in practice,
                bool(source.details.unchecked_restriction) and source.id in vouched,
            )
    update_holds(current_course().id)
    jobs.refit(current_course().id)
    # A quiz that nobody has attempted has yet to be previewed.
    jobs.refresh.enqueue(current_course().id)
    return back(_("Saved."))
