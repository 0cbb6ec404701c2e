"""Assignments and submissions in the REST API, and grading in bulk."""

from flask import Response, request

from sample_lms.canvas import attempts, reviews
from sample_lms.canvas.api import (
    COURSE,
    Caller,
    deny,
    endpoint,
    fail,
    find,
    is_true,
    moment,
    paged,
    parameters,
    progress_json,
)
from sample_lms.canvas.gradebook import Assignment, assignments, quiz_type
from sample_lms.canvas.records import BackgroundJob, Reply
from sample_lms.canvas.roles import TEST_STUDENT
from sample_lms.canvas.site import site
from sample_lms.school.gradebook import Mark
from sample_lms.school.peer_work import PeerAssignment
from sample_lms.school.quizzes import Quiz
from sample_lms.school.records import STUDENT
from sample_lms.school.surveys import Survey

SUBMISSIONS = f"{COURSE}/assignments/:assignment_id/submissions"


def _assignment(caller: Caller, assignment: Assignment) -> Reply:
    activity, terms, course = assignment.activity, assignment.terms, caller.course
    reply: Reply = {
        "id": assignment.id,
        "course_id": course.id,
        "name": assignment.title,
        "description": activity.description if activity else None,
        "html_url": f"{site().url}/courses/{course.id}/assignments/{assignment.id}",
        "points_possible": float(assignment.column.maximum),
        "grading_type": terms.grading_type,
        "published": assignment.published,
        "workflow_state": "published" if assignment.published else "unpublished",
        "assignment_group_id": site().id_of("assignment group", course.id),
        "submission_types": ["external_tool"],
        "peer_reviews": isinstance(activity, PeerAssignment),
        "group_category_id": site().id_of("group set", assignment.id) if terms.teams else None,
        "grade_group_students_individually": False,
        "omit_from_final_grade": not assignment.column.weight,
        "post_manually": terms.post_manually,
        "muted": any(mark.hidden for mark in assignment.column.marks.values()),
        **dict.fromkeys(("due_at", "lock_at", "unlock_at")),
        "moderated_grading": terms.moderated,
        **dict.fromkeys(("anonymous_grading", "anonymize_students"), False),
        **dict.fromkeys(("only_visible_to_overrides", "has_overrides", "in_closed_grading_period"), False),
    }
    if isinstance(activity, PeerAssignment):
        due = max((work.handed_in_at for work in activity.submissions), default=None)
        reply |= {"submission_types": ["online_text_entry"], "due_at": moment(due), "anonymous_peer_reviews": True}
        reply |= reviews.rubric_fields(activity)
        if terms.reviews_on_request:
            reply |= {"peer_review_count": terms.reviews_on_request, "peer_review_submission_required": True}
            if "peer_review" in caller.includes:
                reply["peer_review_sub_assignment"] = {"due_at": moment(terms.reviews_due), "overrides": []}
    elif isinstance(activity, Quiz | Survey):
        reply |= {"due_at": moment(activity.closes), "lock_at": moment(activity.closes)}
        if quiz_type(activity) == "new":
            reply["is_quiz_lti_assignment"] = True
        else:
            reply |= {"submission_types": ["online_quiz"], "quiz_id": activity.id, "is_quiz_assignment": True}
    return reply | terms.overrides


def _visible(caller: Caller) -> list[Assignment]:
    return [each for each in assignments(caller.course) if each.published or caller.can("read_as_admin")]


@endpoint("GET", f"{COURSE}/assignments")
def list_assignments(caller: Caller) -> Response:
    return paged([_assignment(caller, each) for each in _visible(caller)])


@endpoint("GET", f"{COURSE}/assignment_groups")
def list_assignment_groups(caller: Caller) -> Response:
    """No other route says whether moderated grades are released."""
    listed = [
        _assignment(caller, each)
        | ({"grades_published": each.terms.grades_published} if "grades_published" in caller.includes else {})
        for each in _visible(caller)
    ]
    group = {"id": site().id_of("assignment group", caller.course.id), "name": "Assignments"}
    return paged([group | ({"assignments": listed} if "assignments" in caller.includes else {})])


@endpoint("GET", f"{COURSE}/gradebook_history/feed", "manage_grades")
def grade_history(caller: Caller) -> Response:
    """Newest first. A version's id is its submission's."""
    only = request.args.get("assignment_id", type=int)
    return paged(
        [
            version | {"id": each.submission_id(version["user_id"]), "graded_at": moment(version["graded_at"])}
            for each in assignments(caller.course)
            if only in (None, each.id)
            for version in reversed(each.terms.versions)
        ]
    )


@endpoint("GET", f"{COURSE}/assignments/:id")
def show_assignment(caller: Caller, assignment_id: int) -> Reply:
    return _assignment(caller, find(_visible(caller), assignment_id))


def _grade(assignment: Assignment, points: float | None) -> str | None:
    if points is None:
        return None
    if assignment.terms.grading_type == "pass_fail":
        return "complete" if points else "incomplete"
    percent = assignment.terms.grading_type == "percent"
    return f"{round(100 * points / assignment.column.maximum, 2):g}%" if percent else f"{points:g}"


def _submission(caller: Caller, assignment: Assignment, user_id: int) -> Reply:
    terms, work, mark = assignment.terms, assignment.work_of(user_id), assignment.column.marks.get(user_id, Mark())
    score, excused = assignment.score(user_id), user_id in terms.excused
    entered, graded = None if excused else mark.points, excused or score is not None
    reply: Reply = {
        "id": assignment.submission_id(user_id),
        "assignment_id": assignment.id,
        "user_id": user_id,
        "workflow_state": "graded" if graded else "submitted" if work else "unsubmitted",
        "submission_type": "online_text_entry" if work else None,
        "body": work.text if work else None,
        "attempt": 1 if work else terms.tool_attempts[user_id] or None,
        "submitted_at": moment(work.handed_in_at if work else None),
        "score": None if score is None else float(score),
        "grade": _grade(assignment, score),
        "entered_score": None if entered is None else float(entered),
        "entered_grade": _grade(assignment, entered),
        "points_deducted": assignment.deducted(user_id),
        "late": user_id in terms.late_percent,
        "missing": False,
        "excused": excused or (False if graded else None),
        "grader_id": terms.graders.get(user_id),
        "graded_at": moment(mark.changed_at),
        "posted_at": None if mark.hidden else moment(mark.changed_at),
        "grade_matches_current_submission": True,
    }
    if isinstance(assignment.activity, Quiz):
        reply |= attempts.submission_fields(assignment.activity, user_id)
    if "submission_history" in caller.includes:
        reply["submission_history"] = attempts.history(assignment.activity, dict(reply)) or [dict(reply)]
    if "group" in caller.includes:
        team = assignment.team_of(user_id) if work else None
        reply["group"] = {"id": team and site().id_of("team", assignment.id, team), "name": team}
    if "submission_comments" in caller.includes:
        reply["submission_comments"] = reviews.comments(assignment, user_id)
    return reply


def _students(caller: Caller, inactive: bool = False) -> list[int]:
    seen = site().seen_by(caller.user, caller.course)
    return [each.user.id for each in seen if each.role in (STUDENT, TEST_STUDENT) and (inactive or not each.suspended)]


@endpoint("GET", SUBMISSIONS, "view_all_grades")
def list_submissions(caller: Caller, assignment_id: int) -> Response:
    """Test Student is listed, and inactive students are not."""
    assignment = find(assignments(caller.course), assignment_id)
    return paged(_students(caller), lambda page: [_submission(caller, assignment, each) for each in page])


def _points(assignment: Assignment, posted: object) -> float | None:
    """Raises ValueError for a grade that the assignment does not take."""
    text, maximum = "" if posted is None else str(posted).strip(), assignment.column.maximum
    if not text:
        return None
    words = {"pass": maximum, "complete": maximum, "fail": 0, "incomplete": 0}
    if assignment.terms.grading_type in ("letter_grade", "gpa_scale"):
        words |= {name: percent * maximum / 100 for name, percent in assignment.terms.scheme.items()}
    if text in words:
        return words[text]
    points = float(text[:-1]) * maximum / 100 if text.endswith("%") else float(text)
    if assignment.terms.grading_type == "pass_fail" and points not in (0, maximum):
        raise ValueError(text)
    return points


@endpoint("POST", f"{SUBMISSIONS}/update_grades", "manage_grades")
def update_grades(caller: Caller, assignment_id: int) -> Reply:
    """Not atomic: whoever can be graded is, even if the job ends as failed."""
    assignment, grades = find(assignments(caller.course), assignment_id), parameters().get("grade_data")
    if not grades:
        fail(400, "'grade_data' parameter required")
    unreleased = assignment.terms.moderated and not assignment.terms.grades_published
    if unreleased or not assignment.published:
        deny()
    students = {str(each) for each in _students(caller, inactive=True)}

    def work(job: BackgroundJob) -> None:
        for user_id, asked in grades.items():
            if user_id not in students:
                continue
            if asked.keys() & {"posted_grade", "excuse"}:
                try:
                    points = _points(assignment, asked.get("posted_grade"))
                except ValueError:
                    job.state, job.message = "failed", "Unexpected error, ID: unknown"
                    return
                assignment.grade(int(user_id), points, caller.user.id, is_true(asked.get("excuse")))
            if asked.get("text_comment"):
                assignment.terms.comments[int(user_id)].append(asked["text_comment"])
        if unknown := ", ".join(f"'{each}'" for each in grades if each not in students):
            job.state, job.message = "failed", f"Couldn't find User(s) with API ids {unknown}"

    return progress_json(site().queue("submissions_update", work))
