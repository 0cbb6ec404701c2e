"""One sample Moodle: a school, and the settings that an administrator would control."""

import secrets
from dataclasses import dataclass, field

from flask import current_app

from sample_lms.lti import LtiPlatform, Tool
from sample_lms.moodle.roles import PLUGIN_CAPABILITIES, ROLE_CAPABILITIES, SERVICE_CAPABILITIES
from sample_lms.school.records import Course, School, ToolLink, User
from sample_lms.traffic import Traffic

RELEASES = {"5.1": ("5.1.6 (Build: 20260810)", "2025100606"), "4.5": ("4.5.6 (Build: 20250811)", "2024100706")}
SERVICE_USER = User(3, "Service", "Account")
ADMINISTRATOR = User(2, "Site", "Administrator")


@dataclass(eq=False)
class SampleMoodle:
    school: School
    url: str
    series: str = "5.1"
    lti: LtiPlatform = field(default_factory=LtiPlatform)
    traffic: Traffic = field(default_factory=Traffic)

    token: str = field(default_factory=lambda: secrets.token_hex(16))
    """The service account's web-service token."""
    tokens: dict[str, User] = field(default_factory=dict)
    expired_tokens: set[str] = field(default_factory=set)
    registration_tokens: set[str] = field(default_factory=set)
    web_services_on: bool = True
    downloads_on: bool = True
    missing_functions: set[str] = field(default_factory=set)
    capabilities: set[str] = field(default_factory=lambda: set(SERVICE_CAPABILITIES))
    """The service account's."""
    closed_courses: set[int] = field(default_factory=set)
    """Courses outside the category where the service account has its role."""
    role_capabilities: dict[str, set[str]] = field(
        default_factory=lambda: {role: set(capabilities) for role, capabilities in ROLE_CAPABILITIES.items()}
    )
    has_plugin: bool = False
    """Whether local_courselens is installed."""
    prohibited: set[tuple[int, int, str]] = field(default_factory=set)
    """A module's id, a user's id and a capability that they lack there. Only the plugin can tell."""

    def __post_init__(self) -> None:
        self.tokens[self.token] = SERVICE_USER

    @property
    def release(self) -> str:
        return RELEASES[self.series][0]

    @property
    def version(self) -> str:
        return RELEASES[self.series][1]

    def install_plugin(self) -> None:
        self.has_plugin = True
        self.capabilities |= PLUGIN_CAPABILITIES

    def token_for(self, user: User) -> str:
        token = secrets.token_hex(16)
        self.tokens[token] = user
        return token

    def allows(self, user: User, capability: str, course: Course) -> bool:
        if user is SERVICE_USER:
            return capability in self.capabilities and course.id not in self.closed_courses
        enrolment = course.enrolments.get(user.id)
        granted = self.role_capabilities.get(enrolment.role, ()) if enrolment else ()
        return user is ADMINISTRATOR or capability in granted

    def admits(self, user: User, course: Course) -> bool:
        enrolment = course.enrolments.get(user.id)
        return bool(enrolment and not enrolment.suspended) or self.allows(user, "moodle/course:view", course)

    @property
    def tool(self) -> Tool:
        """The tool that was activated last."""
        return [tool for tool in self.lti.tools.values() if tool.active][-1]

    def link(self, course: Course) -> ToolLink:
        """The course's first link to the tool, added as a teacher would if there is none."""
        for link in course.all(ToolLink):
            if link.client_id == self.tool.client_id:
                return link
        return self.add_link(course, self.tool, self.tool.name, self.tool.launch_url)

    def launch_address(self, course: Course, user: User, link: ToolLink | None = None) -> str:
        """What the tool's frame opens."""
        return f"{self.url}/mod/lti/launch.php?id={(link or self.link(course)).module_id}&user={user.id}"

    def add_link(self, course: Course, tool: Tool, title: str, url: str) -> ToolLink:
        new_id = self.school.new_id
        link = ToolLink(id=new_id(), module_id=new_id(), title=title, client_id=tool.client_id, url=url)
        course.activities.append(link)
        return link


def site() -> SampleMoodle:
    moodle: SampleMoodle = current_app.extensions["moodle"]
    return moodle
