"""Moodle's standard roles and their capabilities, as far as a tool can meet them."""

from sample_lms.school.records import ASSISTANT, STUDENT, TEACHER

_ROLES = {TEACHER: (3, "editingteacher"), ASSISTANT: (4, "teacher"), STUDENT: (5, "student")}


def role_record(role: str) -> dict[str, object]:
    role_id, short_name = _ROLES.get(role, (9, role))
    return {"roleid": role_id, "name": "", "shortname": short_name, "sortorder": 0}


def _capabilities(names: dict[str, str]) -> frozenset[str]:
    return frozenset(f"{component}:{name}" for component, listed in names.items() for name in listed.split())


_MEMBER = _capabilities(
    {
        "moodle/category": "viewcourselist",
        "moodle/course": "viewparticipants",
        "moodle/user": "viewdetails",
        "moodle/question": "flag",
        "gradereport/user": "view",
        "mod/workshop": "view viewpublishedsubmissions viewauthorpublished viewauthornames",
        "mod/quiz": "view",
        "mod/feedback": "view",
        "mod/forum": "viewdiscussion",
        "mod/book": "read",
        "mod/label": "view",
        "mod/page": "view",
        "mod/resource": "view",
        "mod/folder": "view",
        "mod/lti": "view",
    }
)
_STUDENT = _MEMBER | _capabilities(
    {"moodle/grade": "view", "mod/workshop": "submit peerassess", "mod/quiz": "attempt", "mod/feedback": "complete"}
)
_ASSISTANT = _MEMBER | _capabilities(
    {
        "moodle/course": "viewhiddenactivities viewhiddencourses ignoreavailabilityrestrictions",
        "moodle/site": "viewuseridentity viewfullnames",
        "moodle/role": "review",
        "moodle/grade": "viewall viewhidden",
        "mod/workshop": "switchphase manageexamples allocate publishsubmissions viewreviewernames viewallsubmissions "
        "viewallassessments overridegrades ignoredeadlines deletesubmissions exportsubmissions",
        "mod/quiz": "viewreports preview grade",
        "mod/feedback": "viewreports viewanalysepage",
        "mod/forum": "viewqandawithoutposting readprivatereplies",
        "mod/lti": "manage",
    }
)
_TEACHER = _ASSISTANT | _capabilities(
    {
        "moodle/course": "update manageactivities managegroups enrolreview viewhiddensections viewsuspendedusers "
        "useremail",
        "moodle/site": "accessallgroups",
        "moodle/grade": "edit manage",
        "moodle/question": "viewall",
        "mod/workshop": "addinstance editdimensions",
        "mod/quiz": "manage",
        "mod/feedback": "edititems",
        "mod/book": "viewhiddenchapters",
        "mod/lti": "addinstance",
    }
)
ROLE_CAPABILITIES = {STUDENT: _STUDENT, ASSISTANT: _ASSISTANT, TEACHER: _TEACHER}

# A service account that is enrolled nowhere. It can't publish submissions or weight reviews, which is the safer set-up.
SERVICE_CAPABILITIES = _MEMBER | _capabilities(
    {
        "webservice/rest": "use",
        "mod/forum": "viewqandawithoutposting readprivatereplies",
        "moodle/course": "view enrolreview viewhiddencourses viewhiddenactivities viewhiddensections viewhiddengroups "
        "ignoreavailabilityrestrictions useremail",
        "moodle/user": "viewalldetails",
        "moodle/site": "accessallgroups",
        "moodle/role": "review",
        "moodle/grade": "viewall viewhidden",
        "mod/workshop": "viewreviewernames viewallsubmissions viewallassessments overridegrades",
        "mod/quiz": "viewreports viewoverrides preview",
        "mod/book": "viewhiddenchapters",
        "report/progress": "view",
        "mod/feedback": "viewreports",
    }
)
PLUGIN_CAPABILITIES = _capabilities(
    {"local/courselens": "viewrights closeworkshop correctgrade viewgradesetup readquestions"}
)
