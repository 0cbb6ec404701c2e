"""Classic Quizzes, which include surveys. A slot with several questions is a group that draws from a bank."""

from html import escape

from flask import Response, request

from sample_lms.canvas import attempts
from sample_lms.canvas.api import COURSE, Caller, endpoint, find, missing, moment, paged
from sample_lms.canvas.gradebook import assignment_id, quiz_type
from sample_lms.canvas.records import Reply
from sample_lms.canvas.site import site
from sample_lms.school.quizzes import Question, Quiz
from sample_lms.school.records import Activity
from sample_lms.school.surveys import Question as SurveyQuestion
from sample_lms.school.surveys import Survey

QUIZ = f"{COURSE}/quizzes/:quiz_id"


def classic(caller: Caller) -> list[Quiz | Survey]:
    listed = [each for each in caller.activities(Activity) if isinstance(each, Quiz | Survey)]
    return [each for each in listed if quiz_type(each) != "new"]


def _quiz(caller: Caller, quiz: Quiz | Survey) -> Reply:
    reply: Reply = {
        "id": quiz.id,
        "title": quiz.title,
        "description": quiz.description,
        "html_url": f"{site().url}/courses/{caller.course.id}/quizzes/{quiz.id}",
        "quiz_type": quiz_type(quiz),
        "assignment_id": assignment_id(quiz),
        "published": quiz.visible,
        "due_at": moment(quiz.closes),
        "lock_at": moment(quiz.closes),
        "anonymous_submissions": isinstance(quiz, Survey) and quiz.anonymous,
        "scoring_policy": "keep_highest",
        "allowed_attempts": 1,
        **dict.fromkeys(("unlock_at", "access_code", "ip_filter", "hide_results", "time_limit")),
        **dict.fromkeys(("one_time_results", "require_lockdown_browser", "locked_for_user"), False),
        "only_visible_to_overrides": quiz.restriction is not None,
    }
    if isinstance(quiz, Quiz):
        reply |= {
            "question_count": len(quiz.slots),
            "points_possible": float(len(quiz.slots)),
            "allowed_attempts": quiz.max_attempts or -1,
            "scoring_policy": f"keep_{quiz.kept_attempt}",
            "unlock_at": moment(quiz.opens),
            "access_code": (caller.can("manage_grades") and quiz.password) or None,
            "has_access_code": bool(quiz.password),
            "hide_results": None if quiz.reviewable and quiz.marks_while_open else "always",
            "show_correct_answers": quiz.reviewable,
        }
    dates = {name: reply[name] for name in ("due_at", "unlock_at", "lock_at")}
    reply["all_dates"] = [dates | {"base": True}]
    for each in quiz.overrides if isinstance(quiz, Quiz) else ():
        other = {"unlock_at": moment(each.opens), "lock_at": moment(each.closes), "due_at": moment(each.closes)}
        kind = {"set_type": "CourseSection" if each.group_id else "ADHOC", "set_id": each.group_id}
        reply["all_dates"].append({"id": site().id_of("override", each), **other, **kind})
    return reply | site().terms(quiz.id).overrides


@endpoint("GET", f"{COURSE}/quizzes")
def list_quizzes(caller: Caller) -> Response:
    return paged([_quiz(caller, each) for each in classic(caller)])


@endpoint("GET", f"{COURSE}/quizzes/:id")
def show_quiz(caller: Caller, quiz_id: int) -> Reply:
    return _quiz(caller, find(classic(caller), quiz_id))


def _wording(text: str, choices: tuple[str, ...]) -> Reply:
    kind = "multiple_choice_question" if choices else "essay_question"
    return {"question_name": "Question", "question_type": kind, "question_text": f"<p>{escape(text)}</p>"}


def _survey_question(question: SurveyQuestion, place: int) -> Reply:
    reply = {"id": question.id, "position": place, **_wording(question.text, question.choices)}
    if question.several or question.limits:
        reply["question_type"] = "multiple_answers_question" if question.several else "numerical_question"
    answers = [{"id": site().id_of("choice", question.id, each), "text": each} for each in question.choices]
    return reply | {"answers": answers}


def bank_id(quiz: Quiz, place: int) -> int:
    return site().id_of("bank", quiz.id, place)


def bank_question(question: Question) -> Reply:
    return {
        "id": site().id_of("bank question", question),
        "points_possible": 1.0,
        **_wording(question.text, question.choices),
        "answers": [
            {"id": attempts.answer_id(question, choice), "text": choice, "weight": 0.0 if rank else 100.0}
            for rank, choice in enumerate(question.choices)
        ],
    }


def _question(quiz: Quiz, place: int, question: Question) -> Reply:
    drawn, original = len(quiz.slots[place]) > 1, bank_question(question)
    return original | {
        "id": attempts.question_id(quiz, question),
        "quiz_id": quiz.id,
        "position": place + 1,
        "quiz_group_id": site().id_of("question group", quiz.id, place) if drawn else None,
        "assessment_question_id": original["id"],
    }


@endpoint("GET", f"{QUIZ}/questions", "manage_assignments")
def list_questions(caller: Caller, quiz_id: int) -> Response:
    """Questions from a bank are given only for an attempt that drew them."""
    quiz = find(classic(caller), quiz_id)
    if isinstance(quiz, Survey):
        common = {"quiz_id": quiz.id, "quiz_group_id": None, "points_possible": 0.0}
        return paged([common | _survey_question(each, place) for place, each in enumerate(quiz.questions, 1)])
    if not {"quiz_submission_id", "quiz_submission_attempt"} <= request.args.keys():
        return paged([_question(quiz, place, slot[0]) for place, slot in enumerate(quiz.slots) if len(slot) == 1])
    wanted = request.args.get("quiz_submission_id", type=int)
    own = [each for each in quiz.attempts if attempts.quiz_submission_id(quiz, each.user_id) == wanted]
    attempt = dict(enumerate(own, 1)).get(request.args.get("quiz_submission_attempt", 0, type=int)) or missing()
    return paged([_question(quiz, place, each.question) for place, each in enumerate(attempt.responses)])


def _groups(caller: Caller, quiz_id: int) -> list[Reply]:
    quiz = find(caller.course.all(Quiz), quiz_id)
    return [
        {
            "id": site().id_of("question group", quiz.id, place),
            "quiz_id": quiz.id,
            "position": place + 1,
            "pick_count": 1,
            "question_points": 1.0,
            "assessment_question_bank_id": bank_id(quiz, place),
        }
        for place, slot in enumerate(quiz.slots)
        if len(slot) > 1
    ]


@endpoint("GET", f"{QUIZ}/groups", "manage_assignments")
def list_question_groups(caller: Caller, quiz_id: int) -> Response:
    return paged(_groups(caller, quiz_id), lambda page: {"quiz_groups": page})


@endpoint("GET", f"{QUIZ}/groups/:id", "manage_assignments")
def show_question_group(caller: Caller, quiz_id: int, group_id: int) -> Reply:
    return next((each for each in _groups(caller, quiz_id) if each["id"] == group_id), None) or missing()
