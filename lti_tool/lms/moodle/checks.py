"""What `courselens doctor` tries on a Moodle."""

from collections.abc import Iterator

from lti_tool.core.checks import Check
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.platforms import Platform
from lti_tool.lms.connect import Need
from lti_tool.lms.moodle.client import BATCH_FUNCTION, Client
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.errors import VIEW_COURSE, missing_capabilities
from lti_tool.lms.moodle.needs import (
    CAPABILITIES,
    FORMER_NAMES,
    FUNCTIONS,
    PLUGIN_CAPABILITIES,
    PLUGIN_FUNCTIONS,
    features_needing,
)

_TO_SEE_CAPABILITIES = {BATCH_FUNCTION, "core_course_get_courses_by_field", "core_course_search_courses"}
_UPGRADE = "Upgrade the plugin, with the file from “courselens platform moodle-plugin”."


def checks(platform: Platform, course_lms_id: str | None) -> Iterator[Check]:
    def in_use(table: dict[str, Need]) -> dict[str, Need]:
        return {name: need for name, need in table.items() if platform.uses(*features_needing(name))}

    client = Client(platform, read_seconds=30, retries=0)
    try:
        site = client.site_info()
    except LmsError as error:
        yield Check("Web-service token", False, str(error))
        return
    yield Check(f"Web-service token (Moodle {site.get('release', '').partition(' ')[0]}, {site['username']})", True)
    if site.get("userissiteadmin"):
        advice = "The token is a site administrator's. Make one for a service account that has only what is needed."
        yield Check("Least privilege", False, advice, optional=True)
    if platform.uses("concepts"):
        advice = "Files can't be read. Tick “Can download files” in the service's settings."
        yield Check("File downloads", bool(site.get("downloadfiles")), advice, optional=True)

    present = {function["name"] for function in site["functions"]}
    remedy = _UPGRADE if present & set(PLUGIN_FUNCTIONS) else "Add it to the service."
    for name, need in in_use(FUNCTIONS).items():
        yield _check(need, name in present or FORMER_NAMES.get(name) in present, remedy)
    capabilities = in_use(CAPABILITIES)
    if present & set(PLUGIN_FUNCTIONS):
        capabilities |= in_use(PLUGIN_CAPABILITIES)
        yield from (_check(need, name in present, remedy) for name, need in in_use(PLUGIN_FUNCTIONS).items())
    if course_lms_id is None or not present >= _TO_SEE_CAPABILITIES:
        advice = "Not checked. That takes a course (name one with --course) and the functions above."
        yield Check("Capabilities", False, advice, optional=True)
        return
    if not course_lms_id.isdecimal():
        yield Check(
            "Capabilities", False, f"“{course_lms_id}” is no course id. Give the number in the course's address."
        )
        return
    try:
        missing = CourseClient(client, course_lms_id).missing(list(capabilities))
    except LmsError as error:
        yield Check("Capabilities", False, str(error))
        return
    if VIEW_COURSE in missing:
        yield Check(f"Capabilities in course {course_lms_id}", False, str(missing_capabilities(missing)))
        return
    for name, need in capabilities.items():
        yield _check(need, name not in missing, f"Allow it in the service account's role, for course {course_lms_id}.")


def _check(need: Need, passed: bool, remedy: str) -> Check:
    return Check(need.name, passed, f"Needed to {need.purpose}. {remedy}", need.optional)
