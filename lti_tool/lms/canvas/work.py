"""One student's submission to an assignment, for marking."""

from engines.messages import _
from lti_tool.core.documents.written import written_text
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.lms.canvas.client import Client
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.marking import Work, WorkFile
from lti_tool.lms.peer_review import PeerActivity


def read_work(client: Client, activity: PeerActivity, student: str) -> Work:
    # The route for a single submission would need a further scope, and every teacher's consent again.
    listed = (row for page in client.pages(Api.SUBMISSIONS, activity.id) for row in page)
    submission = next((row for row in listed if str(row["user_id"]) == student), None)
    if submission is None:
        raise LmsNotFound(_("Canvas no longer shows this submission."))
    # An attachment's own `url` holds a verifier, which opens the file for anyone.
    page = client.address(f"assignments/{activity.id}/submissions/{student}")
    files = submission.get("attachments") or ()
    return Work(
        written_text(submission.get("body") or "") or submission.get("url") or "",
        tuple(WorkFile(each["display_name"], f"{page}?download={int(each['id'])}") for each in files),
    )
