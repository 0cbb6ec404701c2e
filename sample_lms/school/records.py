"""People, courses and activities."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count
from typing import TypeVar

from sample_lms.school.gradebook import Column

TEACHER, ASSISTANT, STUDENT = "teacher", "assistant", "student"


@dataclass(eq=False)
class User:
    id: int
    given_name: str
    family_name: str
    deleted: bool = False
    language: str = "en"

    @property
    def name(self) -> str:
        return f"{self.given_name} {self.family_name}"

    @property
    def username(self) -> str:
        return f"u{self.id}"

    @property
    def email(self) -> str:
        return f"{self.username}@example.edu"

    @property
    def number(self) -> str:
        return f"S{self.id:07}"


@dataclass(eq=False)
class Group:
    id: int
    name: str


@dataclass(eq=False)
class Enrolment:
    user: User
    role: str
    """TEACHER, ASSISTANT, STUDENT, or the name of a role that the school made itself."""
    groups: list[Group] = field(default_factory=list)
    suspended: bool = False


class GroupMode(StrEnum):
    NONE = "none"
    SEPARATE = "separate"
    VISIBLE = "visible"


@dataclass(eq=False, kw_only=True)
class Activity:
    id: int
    module_id: int
    """The id of its place on the course page, which addresses use."""
    title: str
    section: int = 0
    description: str = ""
    visible: bool = True
    group_mode: GroupMode = GroupMode.NONE
    grouping: list[Group] | None = None
    """The groups that divide it, if not all of the course's."""
    restriction: dict[str, object] | None = None
    """Who may open it, and when: a tree of conditions, as Moodle writes them."""


@dataclass(eq=False, kw_only=True)
class ToolLink(Activity):
    client_id: str
    url: str
    custom: dict[str, str] = field(default_factory=dict)


Kind = TypeVar("Kind", bound=Activity)


@dataclass(eq=False)
class Course:
    id: int
    title: str
    code: str
    sections: list[str] = field(default_factory=lambda: ["General"])
    summaries: dict[int, str] = field(default_factory=dict)
    """The text at the head of a section, by its place."""
    restricted_sections: set[int] = field(default_factory=set)
    enrolments: dict[int, Enrolment] = field(default_factory=dict)
    """By user id."""
    groups: list[Group] = field(default_factory=list)
    activities: list[Activity] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    copied_from: list[int] = field(default_factory=list)

    def enrol(self, user: User, role: str, *groups: Group) -> Enrolment:
        self.enrolments[user.id] = Enrolment(user, role, list(groups))
        return self.enrolments[user.id]

    def users(self, role: str, suspended: bool = False) -> list[User]:
        return [each.user for each in self.enrolments.values() if (each.role, each.suspended) == (role, suspended)]

    @property
    def teacher(self) -> User:
        return self.users(TEACHER)[0]

    @property
    def assistant(self) -> User:
        return self.users(ASSISTANT)[0]

    @property
    def students(self) -> list[User]:
        """Those whose enrolment is active."""
        return self.users(STUDENT)

    def groups_of(self, user_id: int, activity: Activity | None = None) -> list[Group]:
        groups = self.enrolments[user_id].groups if user_id in self.enrolments else []
        grouping = activity.grouping if activity else None
        return [group for group in groups if grouping is None or group in grouping]

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [activity for activity in self.activities if isinstance(activity, kind)]

    def columns_of(self, activity: Activity) -> list[Column]:
        return [column for column in self.columns if column.activity_id == activity.id]

    def remove(self, activity: Activity) -> None:
        self.activities.remove(activity)
        self.columns = [column for column in self.columns if column.activity_id != activity.id]


@dataclass(eq=False)
class School:
    name: str = "Sample University"
    users: dict[int, User] = field(default_factory=dict)
    courses: list[Course] = field(default_factory=list)
    other_lms_urls: dict[str, str] = field(default_factory=dict)
    """The addresses of copies of this school in other LMSs, by their names."""
    _ids: Iterator[int] = field(default_factory=lambda: count(101))

    def new_id(self) -> int:
        """No two things share an id, so a client that takes one kind of id for another finds nothing."""
        return next(self._ids)

    def add_user(self, given_name: str, family_name: str) -> User:
        user = User(self.new_id(), given_name, family_name)
        self.users[user.id] = user
        return user

    def course(self, course_id: int) -> Course | None:
        return next((course for course in self.courses if course.id == course_id), None)

    def all(self, kind: type[Kind]) -> list[tuple[Course, Kind]]:
        return [(course, activity) for course in self.courses for activity in course.all(kind)]

    def with_course(self, kind: type[Kind], module_id: int | None) -> tuple[Course, Kind] | None:
        return next((found for found in self.all(kind) if found[1].module_id == module_id), None)
