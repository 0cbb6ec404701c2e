"""An anonymous survey of the whole class, and a named one that is divided by lab group."""

from sample_lms.school.records import GroupMode
from sample_lms.school.surveys import Question, Survey
from sample_lms.synthetic.cohort import Cohort
from sample_lms.synthetic.survey_answers import ABOUT_THE_LAB, GOING_WELL, TO_CHANGE

_RATINGS = ("Badly", "Not well", "OK", "Well", "Very well")


def add_surveys(cohort: Cohort) -> None:
    new_id, random, students = cohort.school.new_id, cohort.random("surveys"), cohort.course.students

    def add(title: str, section: int, description: str, *questions: Question) -> Survey:
        survey = Survey(id=new_id(), module_id=new_id(), title=title, section=section, description=description)
        survey.questions = list(questions)
        cohort.course.activities.append(survey)
        return survey

    midterm = add(
        "Mid-term survey",
        2,
        "Tell us how the course is going. Your name is not recorded.",
        Question(new_id(), "What should we change?"),
        Question(new_id(), "What is working well?"),
        Question(new_id(), "Overall, how is the course going?", _RATINGS),
    )
    # Whole batches of five, so that none is held back by lot and the demo is the same every time.
    respondents = random.sample(students, min(len(students), len(TO_CHANGE)) // 5 * 5)
    praise = iter(GOING_WELL)
    for place, (student, change) in enumerate(zip(respondents, TO_CHANGE, strict=False)):
        midterm.respond(new_id(), student.id, change, next(praise, "") if place % 2 else "", random.choice(_RATINGS))

    check_in = add(
        "Lab check-in", 3, "Your lab's assistant reads this.", Question(new_id(), "How did this week's lab go?")
    )
    check_in.anonymous, check_in.group_mode = False, GroupMode.SEPARATE
    for student, answer in zip(students, ABOUT_THE_LAB, strict=False):
        check_in.respond(new_id(), student.id, answer)
