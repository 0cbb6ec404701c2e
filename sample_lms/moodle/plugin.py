"""The functions of the optional plugin, local_courselens."""

import time
from html import escape
from zlib import crc32

from sample_lms.moodle.api import (
    Caller,
    MoodleError,
    Reply,
    function,
    invalid_parameter,
    missing_record,
    module_of,
    no_permission,
)
from sample_lms.moodle.grade_report import CATEGORY
from sample_lms.school.peer_work import WORK, PeerAssignment, Phase
from sample_lms.school.quizzes import Question, Quiz
from sample_lms.school.records import Activity, Course, GroupMode, User

_NATURAL = 13


def _has(caller: Caller, user: User, capability: str, course: Course, activity: Activity) -> bool:
    prohibited = (activity.module_id, user.id, capability) in caller.moodle.prohibited
    return caller.moodle.allows(user, capability, course) and not prohibited


@function("local_courselens_get_activity_rights")
def get_activity_rights(
    caller: Caller, /, courseid: int, userid: int, modnames: list[str], capabilities: list[str]
) -> list[Reply]:
    course = caller.course(courseid)
    caller.require("local/courselens:viewrights", course)
    user = caller.other_user(userid or caller.user.id)
    return [
        {
            "cmid": activity.module_id,
            "modname": name,
            "uservisible": Caller(caller.moodle, user, caller.language).sees(course, activity)
            and (activity.module_id, user.id, f"mod/{name}:view") not in caller.moodle.prohibited,
            "groupmode": list(GroupMode).index(activity.group_mode),
            "capabilities": [each for each in capabilities if _has(caller, user, each, course, activity)],
        }
        for activity in course.activities
        if (name := module_of(activity).name) in modnames
    ]


def _workshop(caller: Caller, workshop_id: int, capability: str, phase: Phase) -> tuple[Course, PeerAssignment]:
    course, workshop = caller.activity(PeerAssignment, workshop_id)
    caller.require(capability, course)
    caller.require("mod/workshop:overridegrades", course)
    if workshop.phase != phase:
        raise MoodleError("wrongphase", "The workshop is not in the phase for this.")
    return course, workshop


@function("local_courselens_close_workshop")
def close_workshop(caller: Caller, /, workshopid: int, userid: int) -> bool:
    course, workshop = _workshop(caller, workshopid, "local/courselens:closeworkshop", Phase.EVALUATION)
    if not _has(caller, caller.other_user(userid), "mod/workshop:switchphase", course, workshop):
        raise no_permission("Switch phase")
    workshop.recalculate()
    workshop.switch_phase(course, Phase.CLOSED)
    return True


@function("local_courselens_correct_workshop_grade")
def correct_workshop_grade(caller: Caller, /, workshopid: int, submissionid: int, gradeover: str) -> bool:
    course, workshop = _workshop(caller, workshopid, "local/courselens:correctgrade", Phase.CLOSED)
    if gradeover and not 0 <= float(gradeover) <= workshop.max_points:
        raise invalid_parameter()
    work = next((each for each in workshop.submissions if each.id == submissionid), None)
    if work is None:
        raise missing_record()
    column = next(each for each in course.columns_of(workshop) if each.part == WORK)
    mark = column.mark(work.author_id)
    if mark.overridden or column.is_locked(work.author_id):
        raise MoodleError("teachersgrade", "The grade is overridden or locked in the gradebook.")
    work.override = round(100 * float(gradeover) / workshop.max_points, 5) if gradeover else None
    work.overridden_by = caller.user.id
    if work.grade is None:
        work.grade = workshop.mean_of(work)
    percent = (work.grade or 0) if work.override is None else work.override
    mark.sent, mark.changed_at = round(percent * column.maximum / 100, 5), int(time.time())
    return True


@function("local_courselens_get_grade_setup")
def get_grade_setup(caller: Caller, /, courseid: int) -> Reply:
    course = caller.course(courseid)
    caller.require("local/courselens:viewgradesetup", course)
    modules = {activity.id: module_of(activity).name for activity in course.activities}
    out_of = sum(column.weight * column.maximum for column in course.columns)
    usual = {"gradetype": 1, "aggregationcoef": 0, "needsupdate": 0, "calculation": None}
    items: list[Reply] = [
        {
            **usual,
            "id": column.id,
            "categoryid": CATEGORY,
            "itemname": column.label,
            "itemtype": "mod" if column.activity_id else "manual",
            "itemmodule": modules.get(column.activity_id or 0),
            "iteminstance": column.activity_id,
            "itemnumber": column.part,
            "grademax": column.maximum,
            "aggregationcoef2": column.weight * column.maximum / (out_of or 1),
            "weightoverride": int(column.weight != 1),
        }
        for column in course.columns
    ]
    total: Reply = {**usual, **dict.fromkeys(("categoryid", "itemname", "itemmodule", "itemnumber"))}
    total |= {"id": course.id, "itemtype": "course", "iteminstance": CATEGORY, "grademax": out_of}
    total |= {"aggregationcoef2": 0, "weightoverride": 0}
    return {"items": [*items, total], "categories": [{"id": CATEGORY, "parent": None, "aggregation": _NATURAL}]}


def _questions(course: Course) -> dict[Question, int]:
    """Each with its id."""
    asked = (question for quiz in course.all(Quiz) for slot in quiz.slots for question in slot)
    return {question: crc32(question.text.encode()) + 1 for question in asked}


@function("local_courselens_get_question_sources")
def get_question_sources(caller: Caller, /, courseid: int) -> Reply:
    """The bank has a category for each quiz, with the questions that no earlier quiz asks."""
    course = caller.course(courseid)
    caller.require("local/courselens:readquestions", course)
    ids, filed, quizzes = _questions(course), set[int](), []
    categories: list[Reply] = [
        {"id": course.id, "parent": 0, "name": "top", "place": "Question bank", "url": "", "questionids": []}
    ]
    for quiz in course.all(Quiz):
        asked = list(dict.fromkeys(ids[question] for slot in quiz.slots for question in slot))
        quizzes.append({"id": quiz.id, "questionids": asked})
        own = {
            "id": quiz.module_id,
            "parent": course.id,
            "name": quiz.title,
            "url": f"{caller.moodle.url}/mod/quiz/view.php?id={quiz.module_id}",
        }
        categories.append({**categories[0], **own, "questionids": [each for each in asked if each not in filed]})
        filed.update(asked)
    return {"categories": categories, "quizzes": quizzes}


@function("local_courselens_export_questions")
def export_questions(caller: Caller, /, courseid: int, questionids: list[int]) -> list[Reply]:
    course = caller.course(courseid)
    caller.require("local/courselens:readquestions", course)
    return [{"id": key, "xml": _xml(each, key)} for each, key in _questions(course).items() if key in questionids]


def _xml(question: Question, question_id: int) -> str:
    def text(words: str) -> str:
        return f"<text><![CDATA[<p>{escape(words)}</p>]]></text>"

    answers = (
        f'<answer fraction="{0 if place else 100}" format="html">{text(choice)}</answer>'
        for place, choice in enumerate(question.choices)
    )
    return (
        f'<!-- question: {question_id}  -->\n<question type="{"multichoice" if question.choices else "essay"}">'
        f'<name><text>{escape(question.text[:40])}</text></name><questiontext format="html">{text(question.text)}'
        f"</questiontext><single>true</single>{''.join(answers)}</question>"
    )
