"""The comments in a Workshop's assessments."""

from collections.abc import Collection
from datetime import datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from engines.messages import _
from engines.progress import Progress
from lti_tool.core.documents.written import written_text
from lti_tool.lms.feedback import OVERALL, AssignedReview, Authorship, PeerFeedback, ReviewComment
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.criteria import comments_in, criterion_names
from lti_tool.lms.moodle.errors import CallFailure
from lti_tool.lms.moodle.phases import Phase
from lti_tool.lms.moodle.work import PLAIN_FORMATS
from lti_tool.lms.moodle.workshop import Record, Workshop
from lti_tool.lms.peer_review import PeerActivity

_CLOCKS_DIFFER_BY = timedelta(minutes=2)


def has_new_reviews(course: CourseClient, activity: PeerActivity, since: datetime) -> bool:
    # With separate groups, Moodle's query names a column that does not exist, and fails.
    if activity.groups is not None:
        return True
    module = int(parse_qs(urlsplit(activity.url).query)["id"][0])
    asked = {"contextlevel": "module", "id": module, "since": int((since - _CLOCKS_DIFFER_BY).timestamp())}
    (reply,) = course.client.attempt([Call("core_course_check_updates", {"courseid": course.id, "tocheck": [asked]})])
    # A service that was set up for an earlier version lacks the function.
    if isinstance(reply, CallFailure) or reply["warnings"]:
        return True
    return any(update["name"] == "userassessments" for each in reply["instances"] for update in each["updates"])


def read_feedback(
    course: CourseClient, activity: PeerActivity, progress: Progress, known: Collection[str]
) -> PeerFeedback:
    workshop = Workshop.read(course, activity.id)
    authors = [Authorship(str(each["authorid"]), str(each["id"]), workshop.url(each)) for each in workshop.submissions]
    if workshop.phase < Phase.ASSESSMENT and not known:
        return PeerFeedback(authors)
    assessments: list[Record] = []
    for done, (author, received) in enumerate(zip(authors, workshop.assessments(), strict=True), 1):
        assessments += (each for each in received if str(each["reviewerid"]) != author.student)
        progress(_("Reading reviews"), done / len(authors))

    unknown = [each for each in assessments if (revision := _revision(workshop, each)) and revision not in known]
    comments = {each["id"]: _overall(workshop, each) for each in unknown}
    names: dict[str, str] = {}
    # A rubric has no box for comments under its criteria. In the other forms, they take a call for each review.
    if workshop.settings["strategy"] != "rubric":
        for done, (assessment, form) in enumerate(zip(unknown, workshop.forms(unknown), strict=True), 1):
            names = names or criterion_names(form)
            comments[assessment["id"]] = comments_in(form) + comments[assessment["id"]]
            progress(_("Reading comments"), done / len(unknown))
    return PeerFeedback(authors, [_review(workshop, each, comments.get(each["id"])) for each in assessments], names)


def _revision(workshop: Workshop, assessment: Record) -> str:
    if assessment.get("grade") is None:
        return ""
    # Its time is saved in whole seconds, and before its overall comment is.
    changing = assessment["timemodified"], assessment["grade"], len(assessment.get("feedbackauthor") or "")
    return " ".join(map(str, (assessment["id"], *changing, workshop.settings["overallfeedbackmode"])))


def _overall(workshop: Workshop, assessment: Record) -> tuple[ReviewComment, ...]:
    # Turning overall feedback off hides what was written before.
    stored = (assessment.get("feedbackauthor") or "") if workshop.settings["overallfeedbackmode"] else ""
    text = stored.strip() if assessment.get("feedbackauthorformat") in PLAIN_FORMATS else written_text(stored)
    return (ReviewComment(OVERALL, text),) if text else ()


def _review(workshop: Workshop, assessment: Record, comments: tuple[ReviewComment, ...] | None) -> AssignedReview:
    submission, reviewer = str(assessment["submissionid"]), str(assessment["reviewerid"])
    if assessment.get("grade") is None:
        return AssignedReview(submission, reviewer, finished=False)
    percent = None if workshop.settings["strategy"] == "comments" else float(assessment["grade"])
    has_files = bool(assessment.get("feedbackattachmentfiles") or assessment.get("feedbackcontentfiles"))
    return AssignedReview(submission, reviewer, True, percent, comments, has_files, _revision(workshop, assessment))
