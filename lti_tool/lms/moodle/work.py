"""One student's submission to a Workshop, for marking."""

from engines.messages import _
from lti_tool.core.documents.written import written_text
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.lms.marking import Work, WorkFile
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.peer_review import PeerActivity

PLAIN_FORMATS = (2, 4)
"""Plain text and Markdown."""


def read_work(course: CourseClient, activity: PeerActivity, student: str) -> Work:
    call = Call("mod_workshop_get_submissions", {"workshopid": int(activity.id), "userid": int(student)}, raw=True)
    (reply,) = course.fetch([call])
    submission = next((each for each in reply["submissions"] if str(each["authorid"]) == student), None)
    if submission is None:
        raise LmsNotFound(_("Moodle no longer shows this submission."))
    content = submission.get("content") or ""
    files = [*(submission.get("attachmentfiles") or ()), *(submission.get("contentfiles") or ())]
    return Work(
        content if submission.get("contentformat") in PLAIN_FORMATS else written_text(content),
        tuple(WorkFile(each["filename"], _for_browser(course, each["fileurl"])) for each in files),
    )


def _for_browser(course: CourseClient, url: str) -> str:
    """The web service's address for a file needs our token. The same path without `webservice` needs a session."""
    return f"{course.client.site_url}/pluginfile.php{url.partition('/pluginfile.php')[2]}"
