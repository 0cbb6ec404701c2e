"""What the features need from an LMS, for one course."""

from typing import Protocol

from lti_tool.core.roster import Access, Member
from lti_tool.lms.forums import Forums
from lti_tool.lms.marking import Work
from lti_tool.lms.material import Material
from lti_tool.lms.peer_review import PeerActivity, PeerReviews
from lti_tool.lms.question_banks import QuestionBanks
from lti_tool.lms.quizzes import Quizzes
from lti_tool.lms.surveys import Surveys


class Lms(Protocol):
    def access(self, user_id: str) -> Access:
        """What the LMS lets this person do in the course. A page waits for it, so it must be quick."""

    def enrolled(self) -> set[str]:
        """The ids of all whose enrolment is active. A page waits for this too."""

    def handed_in(self, activity: PeerActivity, student: str) -> Work:
        """One student's work. A page waits for this too."""

    def roster(self) -> list[Member]:
        """Everyone enrolled, suspended enrolments included."""

    def message_url(self, user_id: str, name: str) -> str:
        """The page on which a member of staff writes to this person. Nothing is asked of the LMS."""

    @property
    def peer_reviews(self) -> PeerReviews: ...

    @property
    def quizzes(self) -> Quizzes: ...

    @property
    def question_banks(self) -> QuestionBanks: ...

    @property
    def surveys(self) -> Surveys: ...

    @property
    def forums(self) -> Forums: ...

    @property
    def material(self) -> Material: ...
