"""A Canvas course, as an `Lms`."""

from urllib.parse import urlencode

from lti_tool.core.courses import Course
from lti_tool.core.http import PAGE_SECONDS
from lti_tool.core.roster import Access, Member
from lti_tool.lms.canvas import people, permissions
from lti_tool.lms.canvas.catalogue import Catalogue
from lti_tool.lms.canvas.checks import checks
from lti_tool.lms.canvas.client import CourseClient
from lti_tool.lms.canvas.forums import CanvasForums
from lti_tool.lms.canvas.material import CanvasMaterial
from lti_tool.lms.canvas.oauth import OAuth
from lti_tool.lms.canvas.peer_reviews import Assignments
from lti_tool.lms.canvas.question_banks import CanvasQuestionBanks
from lti_tool.lms.canvas.quizzes import CanvasQuizzes
from lti_tool.lms.canvas.scopes import NEEDS, features_needing
from lti_tool.lms.canvas.surveys import CanvasSurveys
from lti_tool.lms.canvas.work import read_work
from lti_tool.lms.connect import Credential
from lti_tool.lms.consent import Authorizer
from lti_tool.lms.interface import Lms
from lti_tool.lms.marking import Work
from lti_tool.lms.peer_review import PeerActivity

__all__ = ["CREDENTIAL", "NEEDS", "SURVEY_CONDITION", "authorizer", "checks", "connect", "features_needing"]

CREDENTIAL = Credential("API key", "api-key")
SURVEY_CONDITION = None
"""Canvas gives permissions for a whole course, and those can be asked about."""


class Canvas:
    def __init__(self, course: Course) -> None:
        self._client = client = CourseClient(course)
        catalogue = Catalogue(client)
        self.peer_reviews = Assignments(client, catalogue)
        self.quizzes = CanvasQuizzes(client, catalogue)
        self.question_banks = CanvasQuestionBanks(client)
        self.surveys = CanvasSurveys(client, catalogue)
        self.forums = CanvasForums(client, catalogue)
        self.material = CanvasMaterial(client)

    def access(self, user_id: str) -> Access:
        return people.access(self._impatient_client(), user_id)

    def enrolled(self) -> set[str]:
        return people.enrolled(self._impatient_client())

    def handed_in(self, activity: PeerActivity, student: str) -> Work:
        return read_work(self._impatient_client(), activity, student)

    def _impatient_client(self) -> CourseClient:
        return CourseClient(self._client.course, read_seconds=PAGE_SECONDS, retries=1)

    def roster(self) -> list[Member]:
        members = people.roster(self._client)
        permissions.update_notice(self._client.course, self._client.permissions)
        return members

    def message_url(self, user_id: str, name: str) -> str:
        """The Inbox fills in a recipient only if it is given their name too."""
        course = self._client.course
        query = urlencode({"context_id": f"course_{course.lms_id}", "user_id": user_id, "user_name": name})
        return f"{course.platform.site_url}/conversations?{query}"


def connect(course: Course) -> Lms:
    return Canvas(course)


def authorizer(course: Course) -> Authorizer:
    return OAuth(course)
