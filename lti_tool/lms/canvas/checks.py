"""What `courselens doctor` tries on a Canvas."""

from collections.abc import Iterator

from sqlalchemy import select

from lti_tool.core.checks import Check
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.platforms import Platform
from lti_tool.lms.canvas import permissions, tokens
from lti_tool.lms.canvas.client import CourseClient
from lti_tool.lms.canvas.errors import ConsentExpired, included
from lti_tool.lms.canvas.oauth import offered
from lti_tool.lms.canvas.question_banks import banks_query
from lti_tool.lms.canvas.scopes import OPTIONAL, Api, in_use
from lti_tool.lms.consent import active_grant

_LISTS = (Api.ENROLMENTS, Api.SECTIONS, Api.ASSIGNMENTS, Api.GROUPS, Api.QUIZZES, Api.MODULES, Api.PAGES, Api.FILES)
_OPTIONAL_LISTS = (Api.GRADE_HISTORY, Api.ASSIGNMENT_GROUPS, Api.NEW_QUIZZES, Api.BANKS)


def checks(platform: Platform, course_lms_id: str | None) -> Iterator[Check]:
    try:
        # Canvas judges the key before the token, so a made-up token tests the key without anyone's consent.
        tokens.request_token(platform, grant_type="refresh_token", refresh_token="none")
    except ConsentExpired:
        pass
    except LmsError as error:
        yield Check("API developer key", False, str(error))
        return
    yield Check("API developer key", True)
    try:
        available = offered(platform)
    except LmsError as error:
        yield Check("The key's scopes", False, str(error))
        return
    for api in (each for each in in_use(platform) if each not in available):
        advice = f"Needed to {api.purpose}. If Canvas has it, add it to the key; teachers then connect again."
        yield Check(api.scope, False, advice, optional=True)

    course = db.scalars(select(Course).filter_by(platform_id=platform.id, lms_id=course_lms_id)).first()
    if course is None or active_grant(course) is None:
        advice = "The course's lists were not tried. A teacher must first open CourseLens in the course and connect it."
        yield Check("A teacher's consent", False, advice, optional=True)
        return
    client = CourseClient(course, read_seconds=30, retries=1)
    for api in (each for each in (*_LISTS, *_OPTIONAL_LISTS) if each in available):
        try:
            client.call(api, query={"per_page": 1, **(banks_query(client) if api is Api.BANKS else {})})
        except LmsError as error:
            yield Check(api.scope, False, str(error), api in OPTIONAL)
            if isinstance(error, ConsentExpired):
                return
        else:
            yield Check(api.scope, True)
    if client.permissions:
        yield from permissions.checks(platform, client.permissions)
    if Api.SUBMISSIONS in available:
        yield _includes(client)


def _includes(client: CourseClient) -> Check:
    subject = "Allow Include Parameters"
    try:
        assignments = [each for each in client.rows(Api.ASSIGNMENTS) if each["published"]]
        query = {"include[]": "group", "per_page": 1}
        submissions = client.call(Api.SUBMISSIONS, assignments[0]["id"], query=query) if assignments else []
        if not submissions:
            return Check(subject, False, "Not checked. That takes a published assignment and a student.", optional=True)
        included(submissions[0], "group")
    except LmsError as error:
        return Check(subject, False, str(error))
    return Check(subject, True)
