"""Which quizzes are for practice, and uploads from an online judge."""

from flask import abort, request
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from lti_tool.core.database import db
from lti_tool.features.practice import jobs, wording
from lti_tool.features.practice.classroom import Classroom
from lti_tool.features.practice.models import PendingUpload, practice_of
from lti_tool.features.practice.permissions import access_by_student
from lti_tool.features.practice.views.common import blueprint, for_editors, for_teachers, page
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, text_field

MAX_TITLE = 100


@blueprint.get("/quizzes")
@for_teachers
def quizzes() -> str:
    classroom = Classroom(current_person())
    sources, students = list(classroom.sources.values()), classroom.students()
    access = access_by_student(sources)
    theirs = [access[student.id] for student in students]
    return page(
        "quizzes",
        sources=sources,
        students=len(students),
        without_problems=sum(not student.suggestion_count for student in students),
        open_to={source.id: sum(source.id in each.open for each in theirs) for source in sources},
        released_to={source.id: sum(source.id in each.released for each in theirs) for source in sources},
        max_title=MAX_TITLE,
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
    jobs.refit(current_course().id)
    # A quiz that nobody has attempted has yet to be previewed.
    jobs.refresh.enqueue(current_course().id)
    return back("Saved.")


@blueprint.post("/uploads")
@for_editors
def upload() -> ResponseReturnValue:
    course, title = current_course(), text_field("title", "The name", MAX_TITLE)
    log, problems, match_by = request.files.get("log"), request.files.get("problems"), request.form.get("match_by")
    if not (title and log and problems and match_by in wording.MATCH_BY):
        raise UserError("Give a name, the log, the list of problems, and how the log names students.")
    practice_of(course.id).upload_error = None
    pending = PendingUpload(course_id=course.id, title=title, match_by=match_by, practice="practice" in request.form)
    pending.log_name, pending.problems_name = (str(file.filename).replace("\0", "") for file in (log, problems))
    pending.log, pending.problems = log.read(), problems.read()
    db.add(pending)
    db.flush()
    jobs.import_upload.enqueue(course.id, upload=pending.id)
    return back()


@blueprint.post("/uploads/<int:source_id>/delete")
@for_editors
def delete_upload(source_id: int) -> ResponseReturnValue:
    source = Classroom(current_person()).sources.get(source_id)
    if source is None or source.upload is None:
        abort(404)
    db.delete(source)
    jobs.refit(source.course_id)
    return back(f"“{source.details.title}” is deleted.")
