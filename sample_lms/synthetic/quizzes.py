"""Four practice quizzes, a closed test whose results are out, and an exam whose results are not."""

import math
import time
from random import Random

from sample_lms.school.quizzes import MOST_TRIES, Attempt, Feedback, Question, Quiz, Response
from sample_lms.synthetic.cohort import DAY, Cohort
from sample_lms.synthetic.question_bank import ESSAY, EXAM, MISKEYED, TOPICS

_TOPIC_OF = {question: topic for topic, questions in TOPICS.items() for question in questions}
_DIFFICULTY = {question: 0.8 * place - 2 for questions in TOPICS.values() for place, question in enumerate(questions)}
_STRUGGLES = {"loops": -2.5, "recursion": -3.5}
"""Those of the first student, as whom the demo is entered."""


def add_quizzes(cohort: Cohort) -> None:
    now, random = int(time.time()), cohort.random("quizzes")

    def add(title: str, section: int, slots: list[list[Question]], description: str) -> Quiz:
        new_id = cohort.school.new_id
        quiz = Quiz(id=new_id(), module_id=new_id(), title=title, section=section, slots=slots, description=description)
        cohort.course.activities.append(quiz)
        return quiz

    def slots(*topics: str) -> list[list[Question]]:
        return [[question] for topic in topics for question in TOPICS[topic]]

    freely = "Answer the questions that you like, as often as you like."
    values = add("Practice: values and decisions", 1, slots("variables", "types", "conditions"), freely)
    loops = add("Practice: loops and lists", 2, [*slots("loops", "lists"), [MISKEYED]], freely)
    test = add("Mid-term test", 2, [TOPICS[topic][1:] for topic in list(TOPICS)[:5]], "Five questions drawn at random.")
    functions = add("Practice: functions and recursion", 3, [*slots("functions", "recursion"), [ESSAY]], freely)
    add("Practice: sorting and searching", 4, slots("searching", "sorting"), freely)
    exam = add("Final exam", 4, [[question] for question in EXAM], "Marks are released when the exam closes.")
    values.feedback, loops.feedback = Feedback.INTERACTIVE, Feedback.ADAPTIVE
    test.closes, test.max_attempts = now - 9 * DAY, 1
    exam.closes, exam.max_attempts, exam.password, exam.marks_while_open = now + 14 * DAY, 1, "invigilator", False

    # Each quiz, how many days ago it was taken, the share of the class who took it, and of its questions they answered.
    schedule = (
        (values, 24, 0.95, 0.8),
        (loops, 15, 0.9, 0.8),
        (test, 10, 1, 1),
        (functions, 4, 0.6, 0.7),
        (exam, 1, 0.2, 1),
    )
    for place, (user_id, ability) in enumerate(cohort.ability.items()):
        skill = {topic: 1.1 * ability + random.gauss(0, 0.6) for topic in TOPICS} if place else _STRUGGLES
        for quiz, days_ago, takers, answered in schedule:
            if place and random.random() > takers:
                continue
            responses = [Response(random.choice(slot)) for slot in quiz.slots]
            for response in responses:
                if random.random() < answered:
                    level = skill.get(_TOPIC_OF.get(response.question, ""), ability if place else 1)
                    _answer(response, level, 1 if quiz.feedback == Feedback.DEFERRED else MOST_TRIES, random)
            finished_at = now - days_ago * DAY - random.randrange(DAY)
            quiz.attempts.append(Attempt(cohort.school.new_id(), user_id, responses, finished_at, finished_at))


def _answer(response: Response, skill: float, tries: int, random: Random) -> None:
    question = response.question
    if not question.choices:
        response.tries = ["Without one, the calls would never end."]
        response.given = random.choice([None, 0.5, 1.0])
        return
    margin = -2 * skill - 0.5 if question == MISKEYED else skill - _DIFFICULTY.get(question, 0)
    key, *others = question.choices
    while len(response.tries) < tries and key not in response.tries:
        response.tries.append(key if random.random() < 1 / (1 + math.exp(-margin)) else random.choice(others))
