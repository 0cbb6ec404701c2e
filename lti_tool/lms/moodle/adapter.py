"""A Moodle course, as an `Lms`."""

from functools import cached_property
from urllib.parse import urlencode

from lti_tool.core.courses import Course
from lti_tool.core.http import PAGE_SECONDS
from lti_tool.core.roster import Access, Member
from lti_tool.lms.connect import Credential
from lti_tool.lms.forums import Forums
from lti_tool.lms.interface import Lms
from lti_tool.lms.marking import Work
from lti_tool.lms.material import Material
from lti_tool.lms.moodle.checks import checks
from lti_tool.lms.moodle.client import Client
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.feedback import SURVEY_CONDITION, Feedbacks
from lti_tool.lms.moodle.forums import MoodleForums
from lti_tool.lms.moodle.material import MoodleMaterial
from lti_tool.lms.moodle.needs import NEEDS, features_needing
from lti_tool.lms.moodle.peer_reviews import Workshops
from lti_tool.lms.moodle.people import People
from lti_tool.lms.moodle.question_banks import MoodleBanks
from lti_tool.lms.moodle.quizzes import MoodleQuizzes
from lti_tool.lms.moodle.work import read_work
from lti_tool.lms.peer_review import PeerActivity, PeerReviews
from lti_tool.lms.question_banks import NoQuestionBanks, QuestionBanks
from lti_tool.lms.quizzes import Quizzes
from lti_tool.lms.surveys import Surveys

__all__ = ["CREDENTIAL", "NEEDS", "SURVEY_CONDITION", "authorizer", "checks", "connect", "features_needing"]

CREDENTIAL = Credential("Web-service token", "token")


class Moodle:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._client = CourseClient(Client(course.platform), course.lms_id, course.title)

    def access(self, user_id: str) -> Access:
        return self._impatient_people().access(user_id)

    def enrolled(self) -> set[str]:
        return self._impatient_people().enrolled()

    def handed_in(self, activity: PeerActivity, student: str) -> Work:
        return read_work(self._impatient_client(), activity, student)

    def _impatient_people(self) -> People:
        return People(self._impatient_client(), self._course.platform.role_rights)

    def _impatient_client(self) -> CourseClient:
        course = self._course
        return CourseClient(Client(course.platform, PAGE_SECONDS, retries=1), course.lms_id, course.title)

    def roster(self) -> list[Member]:
        return People(self._client, self._course.platform.role_rights).roster()

    def message_url(self, user_id: str, name: str) -> str:
        return f"{self._client.client.site_url}/message/index.php?{urlencode({'id': user_id})}"

    @cached_property
    def peer_reviews(self) -> PeerReviews:
        return Workshops(self._course, self._client)

    @cached_property
    def quizzes(self) -> Quizzes:
        return MoodleQuizzes(self._client)

    @cached_property
    def question_banks(self) -> QuestionBanks:
        """Moodle's own services list neither a bank's categories nor what a quiz draws from. Its plugin does."""
        # A page asks whether there are any, and must not wait. Only the plugin tells of rights in an activity.
        return MoodleBanks(self._client) if self._course.platform.tells_activity_rights else NoQuestionBanks()

    @cached_property
    def surveys(self) -> Surveys:
        return Feedbacks(self._client)

    @cached_property
    def forums(self) -> Forums:
        return MoodleForums(self._client)

    @cached_property
    def material(self) -> Material:
        return MoodleMaterial(self._client)


def connect(course: Course) -> Lms:
    return Moodle(course)


def authorizer(course: Course) -> None:
    """Moodle is read with a service account, so no teacher is asked."""
