"""Enlarges the demo course: a survey, readings and a question bank that grow with the class."""

from datetime import timedelta
from random import Random

from markdown_it import MarkdownIt

from lti_tool.core.database import now
from lti_tool.features.practice.bank.categories import Opening, categories_of, set_opening
from sample_lms.school.material import File, Folder, Page
from sample_lms.school.records import School
from sample_lms.school.surveys import Question, Survey
from sample_lms.synthetic.cohort import Cohort
from sample_lms.synthetic.lecture_notes import NOTES
from sample_lms.synthetic.survey_answers import GOING_WELL, TO_CHANGE

STUDENTS_A_PAGE = 5
_PARAGRAPHS = [paragraph for text in NOTES.values() for paragraph in text.split("\n\n")]


def add_class_survey(cohort: Cohort) -> None:
    """Two answers from every student. Each is two of the demo's joined, so that few are alike."""
    new_id, random = cohort.school.new_id, cohort.random("class survey")
    survey = Survey(id=new_id(), module_id=new_id(), title="End-of-term survey", section=4)
    survey.questions = [Question(new_id(), "What should we change?"), Question(new_id(), "Anything else?")]
    for student in cohort.course.students:
        answers = (" ".join(random.sample([*TO_CHANGE, *GOING_WELL], 2)) for _ in survey.questions)
        survey.respond(new_id(), student.id, *answers)
    cohort.course.activities.append(survey)


def open_categories(course_id: int) -> None:
    for category in categories_of(course_id):
        set_opening(category, Opening(category.id, now() - timedelta(weeks=1)))


def add_readings(cohort: Cohort) -> None:
    """Pages of twelve paragraphs, drawn from the demo's notes."""
    new_id, random, html = cohort.school.new_id, cohort.random("readings"), MarkdownIt().render
    for number in range(len(cohort.course.students) // STUDENTS_A_PAGE):
        text = html("\n\n".join(random.sample(_PARAGRAPHS, 12)))
        cohort.course.activities.append(
            Page(id=new_id(), module_id=new_id(), title=f"Reading {number + 1}", section=4, html=text)
        )


def add_handouts(school: School, count: int) -> None:
    """A folder of files, each of three of the demo's paragraphs."""
    random, new_id = Random(0), school.new_id
    files = [File(f"{each}.md", "\n\n".join(random.sample(_PARAGRAPHS, 3)).encode()) for each in range(count)]
    school.courses[0].activities.append(
        Folder(id=new_id(), module_id=new_id(), title="Handouts", section=4, files=files)
    )


def bank_on_the_notes(questions: int) -> bytes:
    """In the Aiken format. No two are alike, and none has a tag, so each is encoded to guess its concepts."""
    random = Random(0)
    sentences = [each for paragraph in _PARAGRAPHS for each in " ".join(paragraph.strip("# ").split()).split(". ")]

    def question(number: int) -> str:
        stem, right, wrong = random.sample(sentences, 3)
        return f"Case {number}: {stem}. Which of these follows?\nA. {right}\nB. {wrong}\nANSWER: A"

    return "\n\n".join(map(question, range(questions))).encode()
