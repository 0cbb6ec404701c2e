"""What a web-service function is written with: its caller, its errors, and the way to declare one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from flask import Blueprint, current_app
from flask.typing import ResponseReturnValue
from pydantic import BeforeValidator, ConfigDict, validate_call

from sample_lms.moodle.site import SampleMoodle, site
from sample_lms.school.records import Activity, Course, Group, GroupMode, Kind, User

Reply = dict[str, Any]
Declared = TypeVar("Declared", bound=Callable[..., Any])
FUNCTIONS: dict[str, tuple[Callable[..., Any], tuple[str, ...]]] = {}
_TO_VIEW = {"book": "read", "forum": "viewdiscussion"}

# Moodle takes 0 and 1 for a flag, and not the words that Python would send for True and False.
Flag = Annotated[bool, BeforeValidator(lambda value: value if value in (0, 1, "0", "1") else None)]


class MoodleError(Exception):
    def __init__(self, code: str, message: str, exception: str = "core\\exception\\moodle_exception") -> None:
        super().__init__(message)
        self.code, self.exception = code, exception


def invalid_parameter() -> MoodleError:
    message = "Invalid parameter value detected"
    return MoodleError("invalidparameter", message, "core\\exception\\invalid_parameter_exception")


def missing_record() -> MoodleError:
    code = "invalidrecord" if site().series == "4.5" else "invalidrecordunknown"
    return MoodleError(code, "Can't find data record in database.", "dml_missing_record_exception")


def no_permission(to: str, exception: str = "core\\exception\\moodle_exception") -> MoodleError:
    return MoodleError(
        "nopermissions", f"Sorry, but you do not currently have permissions to do that ({to}).", exception
    )


def not_in_group() -> MoodleError:
    return MoodleError("notingroup", "Sorry, but you need to be part of a group to see this page.")


def function(name: str, series: tuple[str, ...] = ("4.5", "5.1")) -> Callable[[Declared], Declared]:
    """Declare a function. It takes a Caller, then Moodle's parameters by their names; any other is refused."""

    def declare(handler: Declared) -> Declared:
        config = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True, defer_build=True)
        FUNCTIONS[name] = validate_call(config=config)(handler), series
        return handler

    return declare


def number(value: float | None, decimals: int = 5) -> float | None:
    """PHP writes a whole number without its point."""
    if value is None:
        return None
    rounded = round(value, decimals)
    return int(rounded) if rounded == int(rounded) else rounded


def fields(value: object, names: str) -> Reply:
    """Fields that hold the same value, for the many settings that the sample site leaves at their defaults."""
    return dict.fromkeys(names.split(), value)


@dataclass(frozen=True)
class Module:
    """A kind of activity."""

    name: str
    plural: str
    purpose: str
    kind: type[Activity]
    view: Callable[[Course, Any], ResponseReturnValue] | None = None
    """Its page, if it has more to show than its description."""
    details: Callable[["Caller", Course, Any], Reply] | None = None
    """What it adds to its entry in the course contents."""
    blueprint: Blueprint | None = None


def module_of(activity: Activity) -> Module:
    modules: Sequence[Module] = current_app.extensions["modules"]
    return next(module for module in modules if isinstance(activity, module.kind))


class Caller:
    """The user whose token came with the request."""

    def __init__(self, moodle: SampleMoodle, user: User, language: str) -> None:
        self.moodle, self.user, self.language = moodle, user, language

    def can(self, capability: str, course: Course) -> bool:
        return self.moodle.allows(self.user, capability, course)

    def require(self, capability: str, course: Course) -> None:
        if not self.can(capability, course):
            raise no_permission(capability, "core\\exception\\required_capability_exception")

    def course(self, course_id: int) -> Course:
        course = self.moodle.school.course(course_id)
        if course is None:
            raise missing_record()
        if not self.moodle.admits(self.user, course):
            raise MoodleError(
                "errorcoursecontextnotvalid",
                f"You cannot execute functions in the course context (course id:{course_id}). "
                "The context error message was: Course or activity not accessible.",
            )
        return course

    def sees(self, course: Course, activity: Activity) -> bool:
        name = module_of(activity).name
        may_view = self.can(f"mod/{name}:{_TO_VIEW.get(name, 'view')}", course)
        return may_view and (activity.visible or self.can("moodle/course:viewhiddenactivities", course))

    def enter(self, course: Course, activity: Activity) -> None:
        if not (self.moodle.admits(self.user, course) and self.sees(course, activity)):
            message = "Course or activity not accessible."
            raise MoodleError("requireloginerror", message, "core\\exception\\require_login_exception")

    def activity(self, kind: type[Kind], activity_id: int) -> tuple[Course, Kind]:
        for course, activity in self.moodle.school.all(kind):
            if activity.id == activity_id:
                self.enter(course, activity)
                return course, activity
        raise missing_record()

    def by_courses(self, kind: type[Kind], course_ids: Sequence[int]) -> tuple[list[tuple[Course, Kind]], list[Reply]]:
        """The activities and the warnings of a `*_by_courses` call. No ids means the caller's own enrolments."""
        school = self.moodle.school
        found, warnings = [], []
        for course_id in course_ids or [course.id for course in school.courses if self.user.id in course.enrolments]:
            course = school.course(course_id)
            if course and self.moodle.admits(self.user, course):
                found += [(course, activity) for activity in course.all(kind) if self.sees(course, activity)]
            else:
                message = "No access rights in course context"
                warnings.append({"item": "course", "itemid": course_id, "warningcode": "1", "message": message})
        return found, warnings

    def other_user(self, user_id: int) -> User:
        user = self.user if user_id == self.user.id else self.moodle.school.users.get(user_id)
        if user is None:
            raise MoodleError("invaliduser", "Invalid user")
        if user.deleted:
            raise MoodleError("userdeleted", "This user account has been deleted")
        return user

    def group_filter(self, course: Course, activity: Activity, group_id: int = 0) -> Callable[[int], bool]:
        """Whose rows a list holds. Without access to all groups, it is silently cut down to one group."""
        sees_all = activity.group_mode == GroupMode.NONE or self.can("moodle/site:accessallgroups", course)
        if sees_all and not group_id:
            return lambda user_id: True
        allowed: list[Group] = course.groups_of(self.user.id, activity)
        if sees_all or activity.group_mode == GroupMode.VISIBLE:
            allowed = [*allowed, *(activity.grouping or course.groups)]
        group = next((group for group in allowed if group_id in (0, group.id)), None)
        if group is None:
            raise not_in_group()
        return lambda user_id: group in course.groups_of(user_id)

    def require_shared_group(self, course: Course, activity: Activity, user_id: int) -> None:
        if activity.group_mode != GroupMode.SEPARATE or self.can("moodle/site:accessallgroups", course):
            return
        if user_id != self.user.id and not {*course.groups_of(user_id, activity)} & {*course.groups_of(self.user.id)}:
            raise not_in_group()
