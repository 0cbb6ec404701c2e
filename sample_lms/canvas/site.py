"""One sample Canvas: a school, and the settings that an administrator would control."""

import hashlib
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import RLock
from urllib.parse import urlencode
from uuid import NAMESPACE_URL, uuid5

from flask import current_app

from sample_lms.canvas.records import (
    ApiKey,
    Attachment,
    BackgroundJob,
    ItemSettings,
    QuestionBank,
    Report,
    Token,
    secret,
)
from sample_lms.canvas.roles import ROLES, TEST_STUDENT
from sample_lms.lti import LtiPlatform, Tool
from sample_lms.school.peer_work import PeerAssignment
from sample_lms.school.records import ASSISTANT, Course, Enrolment, Group, School, ToolLink, User
from sample_lms.server import HOST
from sample_lms.traffic import Traffic

ISSUER = "https://canvas.instructure.com"


@dataclass(eq=False)
class SampleCanvas:
    """A course's groups are its sections, and a suspended enrolment is an inactive one."""

    school: School
    url: str
    lti: LtiPlatform = field(default_factory=LtiPlatform)
    traffic: Traffic = field(default_factory=Traffic)
    api_key: ApiKey = field(init=False)

    signed_in: User | None = None
    """In place of a login: whoever opened the tool last."""
    tokens: list[Token] = field(default_factory=list)
    codes: dict[str, tuple[Token, str]] = field(default_factory=dict)
    """Each with the address that it was sent to."""
    registration_tokens: set[str] = field(default_factory=set)
    unavailable: set[str] = field(default_factory=set)
    """The client ids of apps that are installed, and not yet available in any course."""
    clock_offset: float = 0
    """How many seconds its clock is ahead when it checks a deep-linking reply."""

    permissions: dict[str, set[str]] = field(
        default_factory=lambda: {name: set(role.permissions) for name, role in ROLES.items()}
    )
    section_limited: set[int] = field(default_factory=set)
    denial_status: int = 403
    """401 where a feature flag is off."""
    throttled: list[int] = field(default_factory=list)
    """The statuses with which the next requests are turned away."""
    most_per_page: int = 100
    repeats_rows: bool = False
    """Each page starts with the last row of the one before, as happens when sort keys tie."""
    most_module_items: int = 100
    job_wait: int = 0
    """How many API requests pass before a job is done."""
    report_language: str = "en"
    new_quizzes_status: int | None = None
    """With which that service fails, while the rest works. A self-hosted Canvas gives 404."""
    new_quiz_reports_hang: bool = False
    lacks_question_banks: bool = False
    """Their API came in 2026."""
    question_banks: list[QuestionBank] = field(default_factory=list)
    downloads_take_scoped_tokens: bool = False

    jobs: dict[int, BackgroundJob] = field(default_factory=dict)
    reports: dict[tuple[int, bool], Report] = field(default_factory=dict)
    """By quiz, and whether every attempt is in it."""
    generated_files: dict[int, Attachment] = field(default_factory=dict)
    lock: RLock = field(default_factory=RLock)
    _terms: dict[int, ItemSettings] = field(default_factory=dict)
    _ids: dict[Hashable, int] = field(default_factory=dict)
    _adopted: set[Course] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.api_key = ApiKey(self.new_client_id())
        self.adopt_courses()

    def adopt_courses(self) -> None:
        """Give each new course a Test Student, keep its assistants to their sections, and enter existing grades."""
        for course in [course for course in self.school.courses if course not in self._adopted]:
            self._adopted.add(course)
            course.enrol(self.school.add_user("Test", "Student"), TEST_STUDENT, *course.groups)
            self.section_limited |= {user.id for user in course.users(ASSISTANT)}
            for assignment in course.all(PeerAssignment):
                column = course.columns_of(assignment)[0]
                for work in assignment.submissions:
                    if work.override is not None:
                        mark = column.mark(work.author_id)
                        mark.sent, mark.changed_at = work.override * column.maximum / 100, work.handed_in_at
                        self.terms(assignment.id).graders[work.author_id] = course.teacher.id

    def new_client_id(self) -> str:
        return str(10**13 + self.school.new_id())

    def install(self, tool: Tool) -> None:
        tool.client_id, tool.deployment_id = self.new_client_id(), f"{self.school.new_id()}:{secret()}"
        self.lti.tools[tool.client_id] = tool

    def id_of(self, *thing: Hashable) -> int:
        """A lasting id for something that has none in the school's records."""
        if thing not in self._ids:
            self._ids[thing] = self.school.new_id()
        return self._ids[thing]

    def terms(self, record_id: int) -> ItemSettings:
        """Those of an activity, or of a column that stands alone."""
        return self._terms.setdefault(record_id, ItemSettings())

    def sub(self, user: User) -> str:
        return str(uuid5(NAMESPACE_URL, f"{self.url}/users/{user.id}"))

    def opaque_id(self, record: Course | User | ToolLink) -> str:
        """A course's id in LTI, and a user's in LTI 1.1."""
        return hashlib.sha256(f"{self.url} {record.id}".encode()).hexdigest()[:40]

    def allows(self, user: User, permission: str, course: Course) -> bool:
        enrolment = course.enrolments.get(user.id)
        return bool(enrolment and not enrolment.suspended and permission in self.permissions[enrolment.role])

    def sections(self, course: Course, user: User) -> list[Group]:
        """Everyone is in at least one."""
        return course.groups_of(user.id) or course.groups[:1] or [Group(self.id_of("section", course), course.title)]

    def seen_by(self, user: User, course: Course) -> list[Enrolment]:
        everyone = list(course.enrolments.values())
        if user.id not in self.section_limited:
            return everyone
        own = {section.id for section in self.sections(course, user)}
        return [each for each in everyone if any(section.id in own for section in self.sections(course, each.user))]

    def token_for(self, user: User) -> Token:
        """As if they had consented to every scope of the key."""
        self.tokens.append(Token(user, frozenset(self.api_key.scopes or ())))
        return self.tokens[-1]

    def queue(self, tag: str, work: Callable[[BackgroundJob], None]) -> BackgroundJob:
        job = BackgroundJob(self.school.new_id(), tag, work, self.job_wait)
        self.jobs[job.id] = job
        return job

    def advance_jobs(self) -> None:
        for job in [job for job in self.jobs.values() if job.state in ("queued", "running")]:
            job.wait -= 1
            job.state = "running" if job.wait >= 0 else "completed"
            if job.wait < 0:
                job.work(job)
            job.updated_at = time.time()

    @property
    def storage_url(self) -> str:
        """Files come from another host."""
        return self.url.replace(HOST, "localhost")

    @property
    def tool(self) -> Tool:
        """The tool that was turned on last."""
        return [tool for tool in self.lti.tools.values() if tool.active][-1]

    def launch_address(self, course: Course, user: User, link: ToolLink | None = None) -> str:
        """What the tool's frame opens: a module item, or else the entry in the course's navigation."""
        query = urlencode({"user": user.id, **({"item": link.id} if link else {})})
        return f"{self.url}/courses/{course.id}/external_tools/launch?{query}"


def site() -> SampleCanvas:
    canvas: SampleCanvas = current_app.extensions["canvas"]
    return canvas
