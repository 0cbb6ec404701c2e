"""Every endpoint that the client can call. The administrator's list of scopes is printed from the same table."""

from enum import Enum

from engines.messages import _
from lti_tool.core.platforms import Platform
from lti_tool.lms.connect import Need

_COURSE = "/api/v1/courses/:course_id"
_NEW_QUIZZES = "/api/quiz/v1/courses/:course_id/quizzes"


class Api(Enum):
    """A scope must spell each placeholder exactly as Canvas's route does. A purpose completes "Needed to …"."""

    ENROLMENTS = "GET", f"{_COURSE}/enrollments", _("read the roster, and each member of staff's role")
    SECTIONS = "GET", f"{_COURSE}/sections", _("keep section-limited staff to their sections")
    PERMISSIONS = "GET", f"{_COURSE}/permissions", _("check that whoever connects may manage grades")
    ASSIGNMENTS = "GET", f"{_COURSE}/assignments", _("find peer-reviewed assignments")
    ASSIGNMENT_GROUPS = "GET", f"{_COURSE}/assignment_groups", _("know whether moderated grades are released")
    SUBMISSIONS = "GET", f"{_COURSE}/assignments/:assignment_id/submissions", _("read grades and quiz attempts")
    PEER_REVIEWS = "GET", f"{_COURSE}/assignments/:assignment_id/peer_reviews", _("tell when reviewing is over")
    RUBRIC = "GET", f"{_COURSE}/rubrics/:id", _("read the reviewers' scores")
    GROUPS = "GET", f"{_COURSE}/groups", _("know whom a group's grade will reach")
    UPDATE_GRADES = "POST", f"{_COURSE}/assignments/:assignment_id/submissions/update_grades", _("publish grades")
    GRADE_HISTORY = "GET", f"{_COURSE}/gradebook_history/feed", _("put back a grade that was entered while ours waited")
    PROGRESS = "GET", "/api/v1/progress/:id", _("wait for grades to be saved and reports to be built")
    QUIZZES = "GET", f"{_COURSE}/quizzes", _("find Classic quizzes and surveys")
    QUESTIONS = "GET", f"{_COURSE}/quizzes/:quiz_id/questions", _("read their questions")
    QUESTION_GROUP = "GET", f"{_COURSE}/quizzes/:quiz_id/groups/:id", _("know what a drawn question is worth")
    QUESTION_GROUPS = "GET", f"{_COURSE}/quizzes/:quiz_id/groups", _("know which banks a quiz draws from")
    BANKS = "GET", "/api/v1/question_banks", _("list question banks")
    BANK_QUESTIONS = "GET", "/api/v1/question_banks/:id/questions", _("read a question bank")
    ORDER_REPORT = "POST", f"{_COURSE}/quizzes/:quiz_id/reports", _("ask for survey and practice-quiz answers")
    REPORT = "GET", f"{_COURSE}/quizzes/:quiz_id/reports/:id", _("collect those answers")
    NEW_QUIZZES = "GET", _NEW_QUIZZES, _("find New Quizzes")
    NEW_QUIZ_ITEMS = "GET", f"{_NEW_QUIZZES}/:assignment_id/items", _("read New Quizzes' questions")
    ORDER_NEW_QUIZ_REPORT = "POST", f"{_NEW_QUIZZES}/:assignment_id/reports", _("read New Quizzes' results")
    DISCUSSIONS = "GET", f"{_COURSE}/discussion_topics", _("list discussions")
    DISCUSSION = "GET", f"{_COURSE}/discussion_topics/:topic_id/view", _("read a discussion that a teacher has ticked")
    GROUP_DISCUSSION = (
        "GET",
        "/api/v1/groups/:group_id/discussion_topics/:topic_id/view",
        _("read a group's discussion"),
    )
    MODULES = "GET", f"{_COURSE}/modules", _("put material in teaching order")
    MODULE_ITEMS = "GET", f"{_COURSE}/modules/:module_id/items", _("read large modules")
    MODULE_OVERRIDES = (
        "GET",
        f"{_COURSE}/modules/:context_module_id/assignment_overrides",
        _("know which modules only some students see"),
    )
    PAGES = "GET", f"{_COURSE}/pages", _("list pages")
    PAGE = "GET", f"{_COURSE}/pages/:url_or_id", _("read a page")
    PAGE_DATES = "GET", f"{_COURSE}/pages/:url_or_id/date_details", _("know which pages only some students see")
    FOLDERS = "GET", f"{_COURSE}/folders", _("know which folders are locked")
    FILES = "GET", f"{_COURSE}/files", _("list files")
    FILE_ADDRESS = "GET", "/api/v1/files/:id/public_url", _("download files and reports")

    def __init__(self, method: str, path: str, purpose: str) -> None:
        self.method, self.path, self.purpose = method, path, purpose

    @property
    def scope(self) -> str:
        return f"url:{self.method}|{self.path}"


OPTIONAL_SETS = (
    (Api.NEW_QUIZZES, Api.NEW_QUIZ_ITEMS, Api.ORDER_NEW_QUIZ_REPORT),
    (Api.GRADE_HISTORY,),
    (Api.DISCUSSIONS, Api.DISCUSSION, Api.GROUP_DISCUSSION),
    (Api.ASSIGNMENT_GROUPS,),
    (Api.MODULE_OVERRIDES,),
    (Api.PAGE_DATES,),
    (Api.BANKS, Api.BANK_QUESTIONS),
    (Api.QUESTION_GROUPS,),
)
"""A self-hosted Canvas has no New Quizzes, an old one lacks other routes, and a key from 0.1.0 lacks some scopes."""
OPTIONAL = frozenset(api for each in OPTIONAL_SETS for api in each)
NEEDS = tuple(Need(api.scope, api.purpose, api in OPTIONAL) for api in Api)

_MODULES = {Api.MODULES, Api.MODULE_ITEMS, Api.MODULE_OVERRIDES}
_REPORTS = {Api.QUIZZES, Api.QUESTIONS, Api.ORDER_REPORT, Api.REPORT, Api.PROGRESS, Api.FILE_ADDRESS}
_ONLY_FOR = {
    "grades": {
        *(Api.SECTIONS, Api.GROUPS, Api.ASSIGNMENTS, Api.ASSIGNMENT_GROUPS, Api.SUBMISSIONS, Api.PEER_REVIEWS),
        *(Api.RUBRIC, Api.UPDATE_GRADES, Api.GRADE_HISTORY, Api.PROGRESS),
    },
    "practice": {
        *(Api.SECTIONS, Api.ASSIGNMENTS, Api.SUBMISSIONS, Api.QUESTION_GROUP, Api.QUESTION_GROUPS, Api.BANKS),
        *(Api.BANK_QUESTIONS, Api.NEW_QUIZZES, Api.NEW_QUIZ_ITEMS, Api.ORDER_NEW_QUIZ_REPORT, *_MODULES, *_REPORTS),
    },
    "concepts": {Api.PAGES, Api.PAGE, Api.PAGE_DATES, Api.FOLDERS, Api.FILES, Api.FILE_ADDRESS, *_MODULES},
    "comments": {Api.SECTIONS, Api.DISCUSSIONS, Api.DISCUSSION, Api.GROUP_DISCUSSION, *_MODULES, *_REPORTS},
}
"""What is not listed, every feature needs."""


def features_needing(name: str) -> tuple[str, ...]:
    return tuple(feature for feature, apis in _ONLY_FOR.items() if any(api.scope == name for api in apis))


def in_use(platform: Platform) -> list[Api]:
    return [api for api in Api if platform.uses(*features_needing(api.scope))]
