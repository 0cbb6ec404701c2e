"""Peer reviewers' comments: in the rubric, and on the submission, where anyone else may have commented too."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from engines.messages import _
from engines.progress import Progress
from lti_tool.lms.canvas import review_period, rubrics
from lti_tool.lms.canvas.client import Client, Record
from lti_tool.lms.canvas.errors import included
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.canvas.submissions import shared_work_ids, submissions_of
from lti_tool.lms.feedback import OVERALL, AssignedReview, Authorship, PeerFeedback, ReviewComment


def read_feedback(client: Client, assignment: Record, progress: Progress) -> PeerFeedback:
    if assignment.get("anonymize_students") or not assignment["published"]:
        return PeerFeedback()
    requests = client.rows(Api.PEER_REVIEWS, assignment["id"])
    if not requests:
        return PeerFeedback()
    progress(_("Reading comments"), 0)
    rows = list(submissions_of(client, assignment["id"], "group", "submission_comments").values())
    progress(_("Reading reviews"), 0.5)
    assessments = rubrics.assessments_of(client, assignment) if assignment.get("rubric") else []
    work_ids = shared_work_ids(assignment, rows)
    members = defaultdict(list)
    for row in rows:
        members[work_ids[str(row["id"])]].append(row)

    finished: dict[tuple[str, str], bool] = defaultdict(bool)
    for each in requests:
        if work := work_ids.get(str(each["asset_id"])):
            finished[work, str(each["assessor_id"])] |= each["workflow_state"] == "completed"
    filled = _peer_assessments(assessments, work_ids)
    finished |= dict.fromkeys(filled, True)
    scored = rubrics.reviews(assignment, assessments, work_ids)
    percents = {(each.submission, each.reviewer): each.percent for each in scored}
    reviews = []
    for (work, reviewer), done in finished.items():
        overall, has_files = _submission_comments(members[work], reviewer)
        comments = _rubric_comments(filled.get((work, reviewer), {})) + overall
        reviews.append(AssignedReview(work, reviewer, done, percents.get((work, reviewer)), comments, has_files))

    reviewed, owing = {each.submission for each in reviews}, {each.reviewer for each in reviews if not each.finished}
    authors = [
        Authorship(
            str(row["user_id"]),
            work,
            client.address(f"assignments/{assignment['id']}/submissions/{row['user_id']}"),
            # Canvas's newer assignment page keeps feedback from a student who has reviews left to write.
            withheld=_is_unposted(assignment, row) or str(row["user_id"]) in owing,
        )
        for row in rows
        if (work := work_ids[str(row["id"])]) in reviewed or row.get("submitted_at")
    ]
    names = {str(each["id"]): each.get("description") or _("Criterion") for each in assignment.get("rubric") or ()}
    on_request = review_period.is_on_request(assignment)
    return PeerFeedback(authors, reviews, names, int(assignment.get("peer_review_count") or 0) if on_request else 0)


def _peer_assessments(assessments: Sequence[Record], work_ids: Mapping[str, str]) -> dict[tuple[str, str], Record]:
    """A group's is copied to every member's submission."""
    return {
        (work, str(each["assessor_id"])): each
        for each in assessments
        if each["assessment_type"] == "peer_review" and (work := work_ids.get(str(each["artifact_id"])))
    }


def _rubric_comments(assessment: Record) -> tuple[ReviewComment, ...]:
    return tuple(
        ReviewComment(str(each["criterion_id"]), text)
        for each in assessment.get("data") or ()
        if (text := (each.get("comments") or "").strip())
    )


def _submission_comments(members: Sequence[Record], reviewer: str) -> tuple[tuple[ReviewComment, ...], bool]:
    """What this reviewer wrote on the members' submissions, and whether they added a file or a recording."""
    readers, has_files = defaultdict(set), False
    for row in members:
        for each in sorted(included(row, "submission_comments"), key=lambda each: int(each["id"])):
            if str(each.get("author_id")) == reviewer and not each.get("draft"):
                readers[(each.get("comment") or "").strip()].add(row["id"])
                has_files |= bool(each.get("attachments") or each.get("media_comment"))
    comments = (ReviewComment(OVERALL, text, len(ids) < len(members)) for text, ids in readers.items() if text)
    return tuple(comments), has_files


def _is_unposted(assignment: Record, row: Record) -> bool:
    graded = row.get("score") is not None or row.get("excused")
    return bool(assignment.get("post_manually") or graded) and not row.get("posted_at")
