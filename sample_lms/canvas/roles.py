"""Canvas's course roles, with their default permissions."""

from dataclasses import dataclass

from sample_lms.lti import MEMBERSHIP
from sample_lms.school.records import ASSISTANT, STUDENT, TEACHER

DESIGNER, OBSERVER, TEST_STUDENT = "designer", "observer", "test student"
VOCABULARY = "http://purl.imsglobal.org/vocab/"


@dataclass(frozen=True)
class Role:
    enrolment: str
    lti: tuple[str, ...]
    permissions: frozenset[str]


_MEMBER = frozenset({"read", "read_roster"})
_AUTHOR = _MEMBER | {"read_as_admin", "manage_assignments", "manage_rubrics", "manage_content", "read_question_banks"}
_GRADER = _AUTHOR | {"manage_grades", "view_all_grades"}
_INSTRUCTOR, _LEARNER = MEMBERSHIP + "Instructor", MEMBERSHIP + "Learner"

ROLES = {
    TEACHER: Role("TeacherEnrollment", (_INSTRUCTOR,), _GRADER | {"read_sis"}),
    ASSISTANT: Role(
        "TaEnrollment", (_INSTRUCTOR, VOCABULARY + "lis/v2/membership/Instructor#TeachingAssistant"), _GRADER
    ),
    DESIGNER: Role("DesignerEnrollment", (MEMBERSHIP + "ContentDeveloper",), _AUTHOR),
    STUDENT: Role("StudentEnrollment", (_LEARNER,), _MEMBER),
    OBSERVER: Role("ObserverEnrollment", (MEMBERSHIP + "Mentor",), frozenset({"read"})),
    TEST_STUDENT: Role("StudentViewEnrollment", (_LEARNER, VOCABULARY + "lti/system/person#TestUser"), _MEMBER),
}
