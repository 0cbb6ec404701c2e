"""A quiz's settings, access rules, overrides and review options."""

import time
from collections.abc import Sequence

from sample_lms.moodle.api import Caller, Reply, fields, function
from sample_lms.moodle.core import GROUP_MODES
from sample_lms.school.quizzes import KeptAttempt, Quiz
from sample_lms.school.records import Course

_DURING, _IMMEDIATELY, _WHILE_OPEN, _AFTER_CLOSE = 0x10000, 0x1000, 0x100, 0x10
_ALWAYS = _DURING | _IMMEDIATELY | _WHILE_OPEN | _AFTER_CLOSE


def _is_open(quiz: Quiz) -> bool:
    return quiz.opens <= time.time() and not 0 < quiz.closes < time.time()


@function("mod_quiz_get_quizzes_by_courses")
def get_quizzes_by_courses(caller: Caller, /, courseids: Sequence[int] = ()) -> Reply:
    found, warnings = caller.by_courses(Quiz, courseids)
    return {"quizzes": [_record(caller, course, quiz) for course, quiz in found], "warnings": warnings}


def _record(caller: Caller, course: Course, quiz: Quiz) -> Reply:
    record = {
        "id": quiz.id,
        "coursemodule": quiz.module_id,
        "course": course.id,
        "name": quiz.title,
        "intro": quiz.description,
        "introfiles": [],
        "section": quiz.section,
        "visible": quiz.visible,
        "groupmode": GROUP_MODES[quiz.group_mode],
        "lang": "",
        "timeopen": quiz.opens,
        "timeclose": quiz.closes,
        "attempts": quiz.max_attempts,
        "preferredbehaviour": quiz.feedback.value,
        "decimalpoints": 2,
        "questiondecimalpoints": -1,
        "sumgrades": len(quiz.slots),
        "grade": len(quiz.slots) * quiz.graded,
        "grademethod": list(KeptAttempt).index(quiz.kept_attempt) + 1,
        **fields(None, "enableaitools enabledaiactions"),
        "introformat": 1,
        **fields(0, "groupingid timelimit hasfeedback"),
    }
    # These are left out whenever the caller could not start the quiz, even for a teacher.
    if _is_open(quiz):
        marks = (_ALWAYS ^ _AFTER_CLOSE) * quiz.marks_while_open | _AFTER_CLOSE * quiz.marks_after_close
        details = "reviewcorrectness reviewspecificfeedback reviewgeneralfeedback reviewrightanswer"
        record |= {
            "reviewattempt": _ALWAYS if quiz.reviewable else _DURING,
            "reviewmaxmarks": _ALWAYS,
            "hasquestions": int(bool(quiz.slots)),
            "overduehandling": "autosubmit",
            **fields(marks, "reviewmarks reviewoverallfeedback"),
            **fields(marks * quiz.reviewable, details),
            **fields("free", "navmethod") | fields("-", "browsersecurity"),
            **fields(0, "attemptonlast questionsperpage delay1 delay2 showuserpicture showblocks graceperiod"),
            **fields(
                0, "completionattemptsexhausted completionpass canredoquestions allowofflineattempts autosaveperiod"
            ),
        }
    if caller.can("moodle/course:manageactivities", course):
        record |= {"password": quiz.password, "subnet": "", "precreateattempts": None}
        record |= fields(0, "shuffleanswers timecreated timemodified")
    return record


@function("mod_quiz_get_quiz_access_information")
def get_quiz_access_information(caller: Caller, /, quizid: int) -> Reply:
    course, quiz = caller.activity(Quiz, quizid)
    rules = {"openclosedate": True, "numattempts": quiz.max_attempts, "password": quiz.password}
    capabilities = ("attempt", "manage", "preview", "reviewmyattempts", "viewreports")
    return {
        **{f"can{name}": caller.can(f"mod/quiz:{name}", course) for name in capabilities},
        "activerulenames": [f"quizaccess_{name}" for name, active in rules.items() if active],
        "preventaccessreasons": [] if _is_open(quiz) else ["This quiz is currently not available."],
        **fields([], "accessrules warnings"),
    }


@function("mod_quiz_get_overrides")
def get_overrides(caller: Caller, /, quizid: int) -> Reply:
    course, quiz = caller.activity(Quiz, quizid)
    caller.require("mod/quiz:viewoverrides", course)
    names = ("userid", "groupid", "timeopen", "timeclose", "attempts", "password")
    listed = (dict(zip(names, vars(each).values(), strict=True)) for each in quiz.overrides)
    return {"overrides": [{"id": n, "quiz": quiz.id, "timelimit": None, **each} for n, each in enumerate(listed, 1)]}


@function("mod_quiz_get_combined_review_options")
def get_combined_review_options(caller: Caller, /, quizid: int, userid: int) -> Reply:
    course, quiz = caller.activity(Quiz, quizid)
    caller.require("mod/quiz:viewreports", course)
    own = (each.closes for each in quiz.overrides if each.user_id == userid and each.closes is not None)
    closed = 0 < next(own, quiz.closes) <= time.time()
    marks = bool(quiz.attempts_of(userid)) and (quiz.marks_after_close if closed else quiz.marks_while_open)
    shown = {"marks": 1 + marks, "overallfeedback": int(marks)}
    shown |= fields(int(marks and quiz.reviewable), "feedback generalfeedback rightanswer")
    listed = [{"name": name, "value": value} for name, value in shown.items()]
    return {"someoptions": listed, "alloptions": listed, "warnings": []}


@function("core_completion_get_activities_completion_status")
def get_activities_completion_status(caller: Caller, /, courseid: int, userid: int) -> Reply:
    """Only quizzes track completion here, and one attempt completes them."""
    course = caller.course(courseid)
    caller.require("report/progress:view", course)
    statuses = [
        {"cmid": quiz.module_id, "modname": "quiz", "instance": quiz.id, "state": int(bool(quiz.attempts_of(userid)))}
        for quiz in course.all(Quiz)
    ]
    return {"statuses": statuses, "warnings": []}
