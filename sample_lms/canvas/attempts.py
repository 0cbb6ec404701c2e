"""Quiz attempts as Canvas marks them. It takes one answer to a question, so only the first try counts."""

from sample_lms.canvas.api import moment
from sample_lms.canvas.gradebook import quiz_type
from sample_lms.canvas.records import Reply
from sample_lms.canvas.site import site
from sample_lms.school.quizzes import Attempt, Question, Quiz, Response
from sample_lms.school.records import Activity


def question_id(quiz: Quiz, question: Question) -> int:
    """Each quiz has its own copy of a question."""
    return site().id_of("question", quiz.id, question)


def answer_id(question: Question, choice: str) -> int:
    return site().id_of("answer", question, choice)


def points(response: Response) -> float | None:
    """None while it waits for the teacher."""
    if response.given is not None:
        return float(response.given)
    if not response.question.choices:
        return None if response.tries else 0.0
    return float(response.tries[:1] == [response.question.choices[0]])


def total(attempt: Attempt) -> float:
    return sum(points(each) or 0.0 for each in attempt.responses)


def state(attempt: Attempt) -> str:
    if attempt.state != "finished":
        return "untaken"
    return "pending_review" if any(points(each) is None for each in attempt.responses) else "complete"


def finished(quiz: Quiz, user_id: int) -> list[tuple[int, Attempt]]:
    """The student's finished attempts, with their numbers."""
    return [(number, each) for number, each in enumerate(quiz.attempts_of(user_id), 1) if each.state == "finished"]


def quiz_submission_id(quiz: Quiz, user_id: int) -> int:
    """One for all of a student's attempts."""
    return site().id_of("quiz submission", quiz.id, user_id)


def _answer(quiz: Quiz, response: Response) -> Reply:
    question, earned = response.question, points(response)
    reply: Reply = {"question_id": question_id(quiz, question), "points": earned or 0, "text": ""}
    if not question.choices:
        text = f"<p>{response.tries[0]}</p>" if response.tries else ""
        return reply | {"correct": "undefined" if response.given is None else "defined", "text": text}
    if not response.tries:
        return reply | {"correct": False}
    # A teacher's change of the points leaves `correct` as it was.
    chosen = answer_id(question, response.tries[0])
    return reply | {"correct": response.tries[0] == question.choices[0], "answer_id": chosen, "text": str(chosen)}


def submission_fields(quiz: Quiz, user_id: int) -> Reply:
    """What a student's attempts put into their submission."""
    if not (done := finished(quiz, user_id)):
        return {}
    (number, last), kept = done[-1], max(total(each) for _, each in done)
    hidden = site().terms(quiz.id).post_manually
    return {
        "workflow_state": "pending_review" if state(last) == "pending_review" else "graded",
        "submission_type": "basic_lti_launch" if quiz_type(quiz) == "new" else "online_quiz",
        "attempt": number,
        "submitted_at": moment(last.finished_at),
        "graded_at": moment(last.changed_at),
        "posted_at": None if hidden else moment(last.changed_at),
        **dict.fromkeys(("score", "entered_score"), kept),
        **dict.fromkeys(("grade", "entered_grade"), f"{kept:g}"),
    }


def history(quiz: Activity | None, submission: Reply) -> list[Reply]:
    """Stored versions, in no promised order. Only a Classic quiz's hold answers."""
    if not isinstance(quiz, Quiz) or quiz_type(quiz) == "new":
        return []
    return [
        submission
        | {
            "id": quiz_submission_id(quiz, attempt.user_id),
            "attempt": number,
            "score": total(attempt),
            "workflow_state": state(attempt),
            "submitted_at": moment(attempt.finished_at),
            "graded_at": None,
            "submission_data": [_answer(quiz, each) for each in attempt.responses],
        }
        for number, attempt in reversed(finished(quiz, submission["user_id"]))
    ]
