"""An assignment's submissions, and the grades that they hold."""

from collections import defaultdict

from lti_tool.lms.canvas.client import Client, Record, by_id
from lti_tool.lms.canvas.errors import included
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.peer_review import GradebookEntry, is_close

UNUSED_FIELDS = ("body", "preview_url", "attachments", "discussion_entries")


def submissions_of(client: Client, assignment_id: object, *includes: str) -> dict[str, Record]:
    """The assignment's submissions, by student id."""
    query = {"include[]": includes, "exclude_response_fields[]": UNUSED_FIELDS}
    return by_id(client.rows(Api.SUBMISSIONS, assignment_id, query=query), "user_id")


def grades_together(assignment: Record) -> bool:
    return bool(assignment.get("group_category_id")) and not assignment.get("grade_group_students_individually")


def shared_work_ids(assignment: Record, rows: list[Record]) -> dict[str, str]:
    """Members who are graded together share the id of the oldest of their submissions."""
    together = defaultdict(list)
    for row in rows:
        group = (included(row, "group") or {}).get("id") if grades_together(assignment) else None
        together[group, None if group else row["id"]].append(str(row["id"]))
    return {each: min(ids, key=int) for ids in together.values() for each in ids}


def entered_points(submission: Record) -> float | None:
    """Before any late penalty, which Canvas takes off whatever grade is entered."""
    points: float | None = submission.get("entered_score", submission.get("score"))
    return points


def holds(submission: Record, points: float | None) -> bool:
    return not submission.get("excused") and is_close(entered_points(submission), points)


def entered_percent(submission: Record, max_points: float | None) -> float | None:
    return _percent(entered_points(submission), max_points)


def gradebook_entry(submission: Record, max_points: float | None) -> GradebookEntry:
    excused = bool(submission.get("excused"))
    percent = None if excused else _percent(submission.get("score"), max_points)
    penalty = 0.0 if percent is None else (entered_percent(submission, max_points) or 0.0) - percent
    hidden = not submission.get("posted_at")
    return GradebookEntry(percent, overridden=excused, hidden=hidden, penalty=penalty, excused=excused)


def _percent(points: float | None, max_points: float | None) -> float | None:
    return None if points is None or not max_points else 100 * points / max_points
