"""The user report: every gradebook column as one student has it, with its weight in the course total."""

from html import escape

from sample_lms.moodle.api import Caller, MoodleError, Reply, function, module_of, number
from sample_lms.school.gradebook import Column, Mark, course_total
from sample_lms.school.records import Course, User

CATEGORY = 1


@function("gradereport_user_get_grade_items")
def get_grade_items(caller: Caller, /, courseid: int, userid: int = 0, groupid: int = 0) -> Reply:
    course = caller.course(courseid)
    caller.require("gradereport/user:view", course)
    if not userid:
        caller.require("moodle/grade:viewall", course)
    elif userid != caller.user.id and not caller.can("moodle/grade:viewall", course):
        raise MoodleError("nopermissiontoviewgrades", "Cannot view grades.")
    users = [caller.other_user(userid)] if userid else course.students
    if groupid and not userid:
        users = [user for user in users if any(group.id == groupid for group in course.groups_of(user.id))]
    sources = {column: _source(caller, course, column) for column in course.columns}
    return {"usergrades": [_report(caller, course, user, sources) for user in users], "warnings": []}


@function("gradereport_user_get_grades_table")
def get_grades_table(caller: Caller, /, courseid: int, userid: int = 0, groupid: int = 0) -> Reply:
    """The same report as HTML. It alone says how the total is added up."""
    reports = get_grade_items(caller, courseid, userid, groupid)["usergrades"]
    tables = [
        {
            **{key: report[key] for key in ("courseid", "userid", "userfullname", "maxdepth")},
            "tabledata": [_table_row(item, report["userid"]) for item in report["gradeitems"]],
        }
        for report in reports
    ]
    return {"tables": tables, "warnings": []}


def _table_row(item: Reply, user_id: int) -> Reply:
    total = '<div class="courseitem"><img class="icon itemicon" alt="Natural" title="Natural" />Course total</div>'
    content = total if item["itemtype"] == "course" else f'<div class="item">{escape(item["itemname"])}</div>'
    name = {"class": "column-itemname", "colspan": 1, "content": content, "id": f"row_{item['id']}_{user_id}"}
    return {"itemname": name, "parentcategories": [CATEGORY]}


def _source(caller: Caller, course: Course, column: Column) -> Reply | None:
    """Where a column's grades come from, or None if the caller can't see that activity."""
    activity = next((each for each in course.activities if each.id == column.activity_id), None)
    if activity is None:
        return {"itemtype": "manual", "itemmodule": None, "iteminstance": None, "itemnumber": 0}
    if not caller.sees(course, activity):
        return None
    source = {"itemtype": "mod", "itemmodule": module_of(activity).name, "iteminstance": activity.id}
    return {**source, "itemnumber": column.part, "cmid": activity.module_id}


def _report(caller: Caller, course: Course, user: User, sources: dict[Column, Reply | None]) -> Reply:
    sees_hidden = caller.can("moodle/grade:viewhidden", course)
    columns = [column for column in course.columns if sees_hidden or not column.is_hidden(user.id)]
    total, out_of = course_total(columns, user.id)
    has_grades = any(column.points(user.id) is not None for column in columns)
    if not has_grades:
        # Nothing has been added up for this person, so they get the total's full range and no weights.
        out_of = sum(column.maximum for column in columns if column.weight)
    items = []
    for column in columns:
        if source := sources[column]:
            item = {**_item(column, user), **source}
            if has_grades:
                item |= _weight(column, user, out_of)
            items.append(item)
    whole = Column(course.id, "", out_of, marks={user.id: Mark(total if has_grades else None)})
    source = {"itemname": None, "itemtype": "course", "itemmodule": None, "iteminstance": CATEGORY, "itemnumber": None}
    return {
        "courseid": course.id,
        "courseidnumber": course.code,
        "userid": user.id,
        "userfullname": user.name,
        "useridnumber": user.number,
        "maxdepth": 2,
        "gradeitems": [*items, {**_item(whole, user), **source, "categoryid": None}],
    }


def _weight(column: Column, user: User, out_of: float) -> Reply:
    # An empty cell has weight 0 whatever its column is set to, so the setting shows only once there is a grade.
    empty = column.points(user.id) is None
    weight = 0 if empty or not out_of else column.weight * column.maximum / out_of
    status = {"status": "novalue"} if empty else {}
    return {"weightraw": number(weight), "weightformatted": f"{100 * weight:.2f} %", **status}


def _item(column: Column, user: User) -> Reply:
    mark = column.marks.get(user.id, Mark())
    points = mark.points
    return {
        "id": column.id,
        "itemname": column.label,
        "idnumber": None,
        "categoryid": CATEGORY,
        "outcomeid": None,
        "scaleid": None,
        "locked": column.locked,
        "graderaw": number(points),
        "gradedatesubmitted": None,
        "gradedategraded": mark.changed_at or None,
        "gradehiddenbydate": False,
        "gradeneedsupdate": False,
        "gradeishidden": column.is_hidden(user.id),
        "gradeislocked": column.is_locked(user.id),
        "gradeisoverridden": mark.overridden,
        "gradeformatted": "-" if points is None else f"{points:.2f}",
        "grademin": 0,
        "grademax": number(column.maximum),
        "rangeformatted": f"0&ndash;{column.maximum:g}",
        "percentageformatted": "-"
        if points is None or not column.maximum
        else f"{100 * points / column.maximum:.2f} %",
        "feedback": mark.feedback,
        "feedbackformat": 2,
    }
