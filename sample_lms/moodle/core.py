"""Functions about the site, a course's contents, its people and its groups."""

import json
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from sample_lms.moodle.api import Caller, MoodleError, Reply, fields, function, missing_record, module_of
from sample_lms.moodle.rest import functions_of
from sample_lms.moodle.roles import role_record
from sample_lms.school.records import Activity, Course, Enrolment, Group, GroupMode

GROUP_MODES = {GroupMode.NONE: 0, GroupMode.SEPARATE: 1, GroupMode.VISIBLE: 2}
SEES_EMAIL = ("moodle/site:viewuseridentity", "moodle/course:useremail")


class Option(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    name: str
    value: str


class CourseCapabilities(BaseModel, extra="forbid"):
    courseid: int
    capabilities: list[str]


def _chosen(options: Sequence[Option]) -> dict[str, str]:
    return {option.name: option.value for option in options if option.value not in ("", "0")}


@function("core_webservice_get_site_info")
def get_site_info(caller: Caller, /) -> Reply:
    moodle, user = caller.moodle, caller.user
    return {
        "sitename": moodle.school.name,
        "username": user.username,
        "firstname": user.given_name,
        "lastname": user.family_name,
        "fullname": user.name,
        "lang": "en",
        "userid": user.id,
        "siteurl": moodle.url,
        "functions": [{"name": name, "version": moodle.version} for name in functions_of(moodle)],
        "downloadfiles": int(moodle.downloads_on),
        "release": moodle.release,
        "version": moodle.version,
        "userprivateaccesskey": "not-to-be-stored",
        "theme": "boost",
        "advancedfeatures": [{"name": "usetags", "value": 1}],
        **fields("", "userpictureurl mobilecssurl"),
        **fields("gregorian", "sitecalendartype usercalendartype"),
        **fields(False, "userissiteadmin usercanmanageownfiles"),
        **fields(0, "uploadfiles userquota usermaxuploadfilesize limitconcurrentlogins policyagreed"),
        **fields(1, "siteid userhomepage"),
    }


@function("core_course_get_courses_by_field")
def get_courses_by_field(caller: Caller, /, field: Literal["id"], value: int) -> Reply:
    course = caller.moodle.school.course(value)
    # The second part is only for those who may enter the course.
    inner = {
        "format": "topics",
        **fields("", "idnumber lang theme calendartype"),
        **fields([], "filters courseformatoptions"),
        **fields(1, "showgrades visible"),
        **fields(0, "groupmode groupmodeforce defaultgroupingid startdate enddate timecreated timemodified cacherev"),
        **fields(0, "newsitems maxbytes showreports enablecompletion completionnotify marker legacyfiles requested"),
    }
    listed = [{**_course(course), **(inner if caller.moodle.admits(caller.user, course) else {})}] if course else []
    return {"courses": listed, "warnings": []}


@function("core_course_search_courses")
def search_courses(
    caller: Caller,
    /,
    criterianame: Literal["search"],
    criteriavalue: str,
    page: int = 0,
    perpage: int = 0,
    requiredcapabilities: Sequence[str] = (),
) -> Reply:
    found = [
        _course(course)
        for course in caller.moodle.school.courses
        if all(word in f"{course.title} {course.code}".lower() for word in criteriavalue.lower().split())
        and all(
            caller.can(capability, course) for capability in ("moodle/category:viewcourselist", *requiredcapabilities)
        )
    ]
    return {"total": len(found), "courses": found[page * perpage :][: perpage or None], "warnings": []}


def _course(course: Course) -> Reply:
    return {
        "id": course.id,
        "shortname": course.code,
        "enrollmentmethods": ["manual"],
        **fields(course.title, "fullname displayname"),
        **fields("", "courseimage categoryname summary"),
        **fields([], "summaryfiles overviewfiles contacts"),
        **fields(True, "showactivitydates showcompletionconditions"),
        **fields(1, "categoryid sortorder summaryformat"),
    }


@function("core_course_get_contents")
def get_contents(caller: Caller, /, courseid: int, options: Sequence[Option] = ()) -> list[Reply]:
    course = caller.course(courseid)
    chosen = _chosen(options)
    entries = [
        (each.section, _entry(caller, course, each, chosen)) for each in course.activities if caller.sees(course, each)
    ]
    wanted = [
        (section, entry)
        for section, entry in entries
        if chosen.get("modname") in (None, entry["modname"]) and chosen.get("cmid") in (None, str(entry["id"]))
    ]
    return [
        {
            "id": course.id * 100 + place,
            "name": name,
            "visible": 1,
            "summary": course.summaries.get(place, ""),
            "summaryformat": 1,
            "section": place,
            "hiddenbynumsections": 0,
            "uservisible": True,
            "component": None,
            "itemid": None,
            "modules": [entry for section, entry in wanted if section == place and "excludemodules" not in chosen],
        }
        for place, name in enumerate(course.sections)
    ]


@function("core_courseformat_get_state")
def get_state(caller: Caller, /, courseid: int) -> str:
    """The course page's outline, cut down to the one thing that the contents do not say. It is JSON inside JSON."""
    course = caller.course(courseid)
    sections = [
        {"id": str(course.id * 100 + place), "visible": True, "hasrestrictions": place in course.restricted_sections}
        for place in range(len(course.sections))
    ]
    return json.dumps({"section": sections})


def _entry(caller: Caller, course: Course, activity: Activity, chosen: dict[str, str]) -> Reply:
    module = module_of(activity)
    return {
        "id": activity.module_id,
        "url": f"{caller.moodle.url}/mod/{module.name}/view.php?id={activity.module_id}",
        "name": activity.title,
        "instance": activity.id,
        "contextid": activity.module_id,
        "visible": int(activity.visible),
        "uservisible": True,
        "visibleoncoursepage": 1,
        "modicon": f"{caller.moodle.url}/theme/image.php/boost/{module.name}/1/monologo",
        "modname": module.name,
        "purpose": module.purpose,
        "branded": False,
        "modplural": module.plural,
        "availability": json.dumps(activity.restriction) if activity.restriction else None,
        "indent": 0,
        "onclick": "",
        "afterlink": None,
        "customdata": '""',
        "noviewlink": False,
        "candisplay": True,
        "completion": 0,
        "downloadcontent": 1,
        "dates": [],
        "groupmode": GROUP_MODES[activity.group_mode],
        **(module.details(caller, course, activity) if module.details and "excludecontents" not in chosen else {}),
    }


def _module(caller: Caller, module_id: int) -> tuple[Course, Activity]:
    for course, activity in caller.moodle.school.all(Activity):
        if activity.module_id == module_id:
            caller.enter(course, activity)
            return course, activity
    raise missing_record()


@function("core_enrol_get_enrolled_users")
def get_enrolled_users(caller: Caller, /, courseid: int, options: Sequence[Option] = ()) -> list[Reply]:
    return _enrolled(caller, caller.course(courseid), _chosen(options))


@function("core_enrol_get_enrolled_users_with_capability")
def get_enrolled_users_with_capability(
    caller: Caller, /, coursecapabilities: list[CourseCapabilities], options: Sequence[Option] = ()
) -> list[Reply]:
    return [
        {
            "courseid": asked.courseid,
            "capability": capability,
            "users": _enrolled(
                caller, caller.course(asked.courseid), {**_chosen(options), "withcapability": capability}
            ),
        }
        for asked in coursecapabilities
        for capability in asked.capabilities
    ]


def _enrolled(caller: Caller, course: Course, chosen: dict[str, str]) -> list[Reply]:
    caller.require("moodle/course:viewparticipants", course)
    enrolments = [each for each in course.enrolments.values() if not each.user.deleted]
    if capability := chosen.get("withcapability"):
        caller.require("moodle/role:review", course)
        enrolments = [each for each in enrolments if caller.moodle.allows(each.user, capability, course)]
    if "onlyactive" in chosen or "onlysuspended" in chosen:
        caller.require("moodle/course:enrolreview", course)
        enrolments = [each for each in enrolments if each.suspended == ("onlysuspended" in chosen)]
    if "groupid" in chosen:
        enrolments = [each for each in enrolments if any(str(group.id) == chosen["groupid"] for group in each.groups)]
    first = int(chosen.get("limitfrom", 0))
    enrolments = enrolments[first:][: int(chosen.get("limitnumber", len(enrolments)))]
    if not caller.can("moodle/user:viewdetails", course):
        enrolments = [each for each in enrolments if each.user is caller.user]
    users = [_user(caller, course, each) for each in enrolments]
    if "userfields" not in chosen:
        return users
    wanted = {"id", "fullname", *chosen["userfields"].split(",")}
    return [{name: value for name, value in user.items() if name in wanted} for user in users]


def _user(caller: Caller, course: Course, enrolment: Enrolment) -> Reply:
    user = enrolment.user
    record: Reply = {"id": user.id, "firstname": user.given_name, "lastname": user.family_name, "fullname": user.name}
    if caller.language == "zh_cn":
        record["fullname"] = user.family_name + user.given_name
    record |= fields(0, "firstaccess lastaccess lastcourseaccess") | fields("", "profileimageurl profileimageurlsmall")
    record["enrolledcourses"] = [{"id": course.id, "fullname": course.title, "shortname": course.code}]
    record["roles"] = [role_record(enrolment.role)]
    if enrolment.groups:
        record["groups"] = [_group(group) for group in enrolment.groups]
    if user is caller.user or any(caller.can(name, course) for name in SEES_EMAIL):
        record["email"] = user.email
    if user is caller.user or caller.can("moodle/user:viewalldetails", course):
        record |= {"username": user.username, "idnumber": user.number, "department": "", "preferences": []}
    return record


def _group(group: Group) -> Reply:
    return {"id": group.id, "name": group.name, "description": "", "descriptionformat": 0}


@function("core_group_get_activity_allowed_groups")
def get_activity_allowed_groups(caller: Caller, /, cmid: int, userid: int = 0) -> Reply:
    course, activity = _module(caller, cmid)
    user = caller.other_user(userid or caller.user.id)
    if user is not caller.user and not caller.can("moodle/course:managegroups", course):
        raise MoodleError("accessdenied", "Access denied")
    sees_all = caller.moodle.allows(user, "moodle/site:accessallgroups", course)
    groups = course.groups_of(user.id, activity)
    if sees_all or activity.group_mode == GroupMode.VISIBLE:
        groups = course.groups if activity.grouping is None else activity.grouping
    listed = [{**_group(group), "idnumber": "", "courseid": course.id} for group in groups]
    return {"groups": listed, "canaccessallgroups": sees_all, "warnings": []}
