"""Two anonymous surveys of the whole class, some weeks apart, and a named one that is divided by lab group."""

from random import Random

from sample_lms.school.records import GroupMode
from sample_lms.school.surveys import Question, Survey
from sample_lms.synthetic.cohort import Cohort
from sample_lms.synthetic.survey_answers import ABOUT_THE_LAB, EARLY_ANSWERS, GOING_WELL, TO_CHANGE

_RATINGS = ("Badly", "Not well", "OK", "Well", "Very well")
_AGREEMENT = ("Strongly agree", "Agree", "Neutral", "Disagree", "Strongly disagree")
_PACES = ("Too slow", "About right", "Too fast")
_RESOURCES = ("Lecture notes", "Recordings", "Practice quizzes", "The forum")
# How often each choice is made, in each question that has one answer: in week 2, and at mid-term.
_EARLY = ((1, 2, 6, 9, 3), (1, 3, 5, 8, 3), (2, 16, 3))
_MIDTERM = ((1, 3, 6, 8, 3), (7, 9, 3, 2, 1), (1, 8, 12))


def add_surveys(cohort: Cohort) -> None:
    new_id, random, students = cohort.school.new_id, cohort.random("surveys"), cohort.course.students

    def add(title: str, section: int, description: str, *questions: Question) -> Survey:
        survey = Survey(id=new_id(), module_id=new_id(), title=title, section=section, description=description)
        survey.questions = list(questions)
        cohort.course.activities.append(survey)
        return survey

    def add_class_survey(title: str, section: int) -> Survey:
        return add(
            title,
            section,
            "Tell us how the course is going. Your name is not recorded.",
            Question(new_id(), "What should we change?"),
            Question(new_id(), "What is working well?"),
            Question(new_id(), "Overall, how is the course going?", _RATINGS, weights=(1, 2, 3, 4, 5)),
            Question(new_id(), "The labs help me to understand the lectures.", _AGREEMENT),
            Question(new_id(), "How is the pace of the lectures?", _PACES),
            Question(new_id(), "Which of these do you use?", _RESOURCES, several=True),
            Question(new_id(), "How many hours a week do you spend on the course?", limits=(0, 40)),
        )

    early = add_class_survey("Week 2 survey", 1)
    early.closes = 1
    for student, answers in zip(random.sample(students, len(students)), EARLY_ANSWERS, strict=False):
        early.respond(new_id(), student.id, *answers, *_ratings(random, _EARLY, hours=7))

    midterm = add_class_survey("Mid-term survey", 2)
    # Closed, so that no response is held back by lot and the demo is the same every time.
    midterm.closes = 1
    respondents = random.sample(students, min(len(students), len(TO_CHANGE)) // 5 * 5)
    praise = iter(GOING_WELL)
    for place, (student, change) in enumerate(zip(respondents, TO_CHANGE, strict=False)):
        written = change, next(praise, "") if place % 2 else ""
        midterm.respond(new_id(), student.id, *written, *_ratings(random, _MIDTERM, hours=11))

    check_in = add(
        "Lab check-in", 3, "Your lab's assistant reads this.", Question(new_id(), "How did this week's lab go?")
    )
    check_in.anonymous, check_in.group_mode = False, GroupMode.SEPARATE
    for student, answer in zip(students, ABOUT_THE_LAB, strict=False):
        check_in.respond(new_id(), student.id, answer)


def _ratings(random: Random, odds: tuple[tuple[int, ...], ...], hours: int) -> list[str]:
    scales = zip((_RATINGS, _AGREEMENT, _PACES), odds, strict=True)
    chosen = [random.choices(choices, weights)[0] for choices, weights in scales]
    used = [each for each, chance in zip(_RESOURCES, (0.8, 0.5, 0.65, 0.25), strict=True) if random.random() < chance]
    return [*chosen, "\n".join(used), str(max(1, round(random.gauss(hours, 3))))]
