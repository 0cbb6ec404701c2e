"""When an assignment's reviewing is over."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from lti_tool.core.clock import believed_now
from lti_tool.lms.canvas.client import Client, Record, seconds
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.canvas.submissions import submissions_of

REVIEWING_TIME = timedelta(days=14)
"""Where reviews have no due date, stragglers are awaited for this long after the reviews were due to start."""


def deadline(assignment: Record) -> datetime | None:
    """The latest of the reviews' own due dates, which only "Peer Review Allocation and Grading" gives them."""
    reviewing = assignment.get("peer_review_sub_assignment") or {}
    latest = max(seconds(each.get("due_at")) or 0 for each in (reviewing, *(reviewing.get("overrides") or ())))
    return datetime.fromtimestamp(latest, UTC) if latest else None


def is_over(client: Client, assignment: Record) -> bool:
    requests = client.rows(Api.PEER_REVIEWS, assignment["id"])
    start = max(seconds(assignment.get(key)) or 0 for key in ("due_at", "peer_reviews_assign_at"))
    moment = believed_now().timestamp()
    if not requests or moment < start:
        return False
    due = deadline(assignment)
    end = due.timestamp() if due else start + REVIEWING_TIME.total_seconds() if start else float("inf")
    if moment > end:
        return True
    if any(each["workflow_state"] != "completed" for each in requests):
        return False
    return not is_on_request(assignment) or _all_have_reviewed(client, assignment, requests)


def is_on_request(assignment: Record) -> bool:
    """Canvas then assigns a student's reviews only when they ask, so the list holds only the early reviewers'."""
    return "peer_review_submission_required" in assignment or bool(assignment.get("peer_review_sub_assignment"))


def _all_have_reviewed(client: Client, assignment: Record, requests: list[Record]) -> bool:
    if not (wanted := assignment.get("peer_review_count")):
        return False
    # The submissions include Test Student's, and the enrolments include those who are not given the assignment.
    enrolments = client.rows(Api.ENROLMENTS, query={"type[]": "StudentEnrollment", "state[]": "active"})
    given = {key for key, each in submissions_of(client, assignment["id"]).items() if not each.get("excused")}
    students = given & {str(each["user_id"]) for each in enrolments}
    done = Counter(str(each["assessor_id"]) for each in requests)
    return bool(students) and all(done[student] >= wanted for student in students)
